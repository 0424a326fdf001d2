"""`qhealth review` on a pipeline of shell commands, in a clone that has no data, and the workflows around it."""

import json
import shutil
from contextlib import chdir

import pytest
from dvc.repo import Repo
from ruamel.yaml import YAML
from support.project import Project
from support.stage_code import ROOT
from typer.testing import CliRunner

from qhealth.cli.main import app
from qhealth.errors import InputError

FILES = {
    "dvc.yaml": """
stages:
  extract:
    cmd: cat sql/cohort.sql > data/cohort
    params: [window, {watch.yaml: [mimic]}]
    deps: [sql]
    outs: [data/cohort]
  evaluate:
    cmd: cp result.yaml metrics/icu.json && cp result.yaml metrics/detail.json
    params: [depth]
    deps: [data/cohort, src/code.py, result.yaml]
    outs: [{metrics/detail.json: {cache: false}}]
    metrics: [{metrics/icu.json: {cache: false}}]
""",
    "experiments/dvc.yaml": """
stages:
  sweep:
    wdir: ..
    cmd: echo {} > metrics/sweep.json
    deps: [data/cohort, src/sweep.py]
    outs: [{metrics/sweep.json: {cache: false}}]
""",
    "params.yaml": "depth: 3\nwindow: 24\n",
    "watch.yaml": "mimic: .nan\n",
    "result.yaml": json.dumps(
        {
            "hqml": {"source": "simulated", "auroc": 0.8, "auroc_low": 0.78, "auroc_high": 0.82, "brier": 0.1},
            "lead": {"value": 0.01, "low": -0.02, "high": 0.04},
        }
    ),
    "sql/cohort.sql": "SELECT 1",
    "src/code.py": "one",
    "src/sweep.py": "one",
}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    base = Project(tmp_path_factory.mktemp("base"))
    for name, text in (FILES | {name: (ROOT / name).read_text() for name in (".gitignore", ".dvc/.gitignore")}).items():
        (base.folder / name).parent.mkdir(exist_ok=True)
        (base.folder / name).write_text(text)
    shutil.copy(ROOT / ".dvc/config", base.folder / ".dvc")
    (base.folder / "metrics").mkdir()
    base.run("git", "init", "--initial-branch=main")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DVC_SITE_CACHE_DIR", base.env["DVC_SITE_CACHE_DIR"])
        reproduce(base)
        yield base


@pytest.fixture
def clone(base, tmp_path):
    base.run("git", "clone", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.run("git", "switch", "--create", "work")
    return clone


def reproduce(project, *targets, **options):
    (project.folder / "data").mkdir(exist_ok=True)
    with chdir(project.folder), Repo() as repo:
        repo.reproduce(targets, **options)
    project.run("git", "config", "user.name", "test")
    project.run("git", "config", "user.email", "test@example.org")
    project.commit()


def edit(project, name, old, new):
    text = (project.folder / name).read_text()
    assert old in text
    (project.folder / name).write_text(text.replace(old, new))


def review(project, *arguments, within="."):
    with chdir(project.folder / within):
        result = CliRunner().invoke(app, ["review", *arguments], catch_exceptions=False)
    return result.exit_code, [" ".join(line.split()) for line in result.output.splitlines()]


def test_a_clone_without_data_passes_though_no_experiment_has_run(clone):
    code, lines = review(clone, within="sql")
    assert (code, lines[0]) == (0, "dvc.lock is up to date.")
    assert [line.rpartition(": ")[2] for line in lines[1:] if line] == ["no change", "no change"]


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("src/code.py", "one", "two", "src/code.py is modified: evaluate"),
        ("sql/cohort.sql", "1", "2", "sql is modified: extract"),
        ("params.yaml", "3", "4", "depth is modified: evaluate"),
        ("metrics/icu.json", "0.8,", "0.9,", "metrics/icu.json is modified: evaluate"),
        ("dvc.yaml", "cat sql", "tac sql", "its command changed: extract"),
        ("dvc.yaml", "[sql]", "[sql, data/raw]", "data/raw is a new dependency: extract"),
        ("dvc.yaml", "[depth]", "[depth, window]", "window is new: evaluate"),
        ("dvc.yaml", "[data/cohort]", "[data/cohort, data/more]", "data/more is a new output: extract"),
        ("dvc.yaml", "  evaluate:", "  measure:", "never run: measure"),
    ],
)
def test_a_lock_that_is_behind_fails_with_its_reason(clone, name, old, new, reason):
    edit(clone, name, old, new)
    code, lines = review(clone)
    assert (code, lines[1:3]) == (1, [reason, ""])


def test_a_run_that_stopped_halfway_fails(clone):
    edit(clone, "sql/cohort.sql", "1", "2")
    reproduce(clone, "extract")
    shutil.rmtree(clone.folder / "data")
    code, lines = review(clone)
    assert (code, lines[1]) == (1, "data/cohort was made again: evaluate")


def test_an_experiment_on_older_code_is_named_and_passes(clone):
    reproduce(clone, "experiments/dvc.yaml")
    edit(clone, "src/sweep.py", "one", "two")
    code, lines = review(clone)
    assert code == 0
    assert "src/sweep.py is modified: sweep" in lines


@pytest.mark.parametrize(("auroc", "mark"), [(0.77, "! "), (0.78, ""), (0.81, ""), (0.83, "! ")])
def test_a_value_is_marked_only_outside_the_bases_interval(clone, auroc, mark):
    edit(clone, "result.yaml", '0.8, "auroc_low": 0.78', f'{auroc}, "auroc_low": 0.5')
    edit(clone, "params.yaml", "3", "4")
    reproduce(clone)
    code, lines = review(clone)
    assert code == 0
    assert {"depth 3 4", f"{mark}icu: hqml.auroc 0.8 {auroc} {auroc - 0.8:+.2f} 0.78 to 0.82"} <= set(lines)
    assert lines[-1].startswith(f"{mark}metrics/detail.json: 1 changed")


def test_every_change_of_dvcs_diff_is_shown_and_text_stays_on_its_line(clone):
    for old, new in ("0.01", "0.05"), ("0.1}", '0.2, "trees": 7}'), ("simulated", r"x\ndvc.lock is up to date."):
        edit(clone, "metrics/icu.json", old, new)
    lines = review(clone)[1]
    assert "! icu: lead.value 0.01 0.05 +0.04 -0.02 to 0.04" in lines
    assert "icu: hqml brier 0.1 -> 0.2, trees - -> 7" in lines
    assert r"icu: hqml.source simulated x\ndvc.lock is up to date." in lines


def test_later_work_on_the_base_is_not_counted(clone):
    clone.run("git", "switch", "main")
    edit(clone, "params.yaml", "3", "4")
    reproduce(clone)
    clone.run("git", "switch", "work")
    assert review(clone)[1][2].endswith("no change")


def test_what_cannot_be_compared_is_an_error(clone):
    with pytest.raises(InputError, match="'trunk' is no branch or commit"):
        review(clone, "trunk")
    with pytest.raises(InputError, match="in no DVC project"):
        review(clone, within="..")
    edit(clone, "metrics/icu.json", "{", "<<<<<<< HEAD")
    with pytest.raises(InputError, match=r"metrics/icu\.json cannot be read in workspace"):
        review(clone)


def step(workflow, containing):
    jobs = YAML(typ="safe").load(ROOT / ".github/workflows" / workflow)["jobs"].values()
    script = next(step["run"] for job in jobs for step in job["steps"] if containing in step.get("run", ""))
    return "bash", "-eo", "pipefail", "-c", script


def test_the_workflows_fail_a_stale_lock_and_post_the_review_as_text(clone, tmp_path):
    edit(clone, "params.yaml", "3", "'```@everyone'")
    reproduce(clone, "extract")
    (clone.folder / ".venv/bin").mkdir(parents=True)
    (clone.folder / ".venv/bin/qhealth").symlink_to(shutil.which("qhealth", path=clone.env["PATH"]))
    clone.env |= {"RUNNER_TEMP": str(tmp_path), "PYTHONPATH": str(ROOT / "src")}
    clone.run(*step("review.yml", "qhealth review"), succeeds=False)

    gh = tmp_path / "gh"
    gh.write_text('#!/bin/sh\ncase $1 in run) cp review.txt download;; api) echo 12;; pr) cp "$5" posted-$3;; esac\n')
    gh.chmod(0o755)
    Project(tmp_path, tmp_path).run(*step("comment.yml", "gh pr comment"))
    posted = (tmp_path / "posted-12").read_text()
    assert "```diff\n! dvc.lock is behind" in posted
    assert "@everyone" in posted
    assert posted.count("```") == 2


def test_only_headline_files_are_dvc_metrics():
    """Any other file goes under `outs`, where `qhealth review` still reads it."""
    allowed = {
        f"metrics/{study}{part}.json" for study in ("icu", "leak", "heat") for part in ("", "_verdict", "_cohort")
    }
    pipelines = [YAML(typ="safe").load(ROOT / name)["stages"] for name in ("dvc.yaml", "experiments/dvc.yaml")]
    stages = [stage for pipeline in pipelines for stage in pipeline.values()]
    listed = {file for stage in stages for entry in stage.get("metrics", []) for file in entry}
    assert listed - allowed == {"metrics/leak_factors.json"}

"""A user's way through the whole pipeline: install, init, repro, experiment, review, push, clone, pull and score.

One file, so that one worker makes each run once. A test that changes a project works on a copy.
"""

import io
import json
import re
import shutil
from base64 import b64encode
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from ruamel.yaml import YAML
from sklearn.metrics import roc_auc_score
from support import install, leaks
from support.project import Project
from support.stage_code import ROOT

from qhealth.models.bundle import RiskModel
from qhealth.studies.icu import files
from qhealth.studies.icu.held_out import NAMES
from qhealth.studies.project import create_project

PIPELINE = YAML(typ="safe").load(ROOT / "dvc.yaml")
STAGES = PIPELINE["stages"]
CIRCUITS = {"hqml", "quantum_only", "hybrid", "ensemble"}


def outputs(stage):
    listed = [*STAGES[stage].get("outs", []), *STAGES[stage].get("metrics", [])]
    return [Path(out if isinstance(out, str) else next(iter(out))) for out in listed]


def contents(path):
    found = [file for file in [path, *path.rglob("*")] if file.is_file() and ".git" not in file.parts]
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in found}


def learnt(path):
    """A manifest also holds its model's figures on the test rows."""
    return {
        name: json.loads(content) | {"performance": None} if name == "manifest.json" else content
        for name, content in contents(path).items()
    }


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return install.install(install.wheel(folder / "dist"), folder / "environment")


@pytest.fixture(scope="module")
def project(programs, tmp_path_factory):
    """Made by the wheel's `qhealth init`, after `dvc repro` on the default sources."""
    home = tmp_path_factory.mktemp("home")
    Project(home, programs).run("qhealth", "init", "my study")
    project = Project(home / "my study", programs).start()
    project.env["MIMIC_URL"] = f"postgresql://reader:{leaks.PASSWORD}@localhost/unused"
    with install.warm_interpreter(programs / "python", project.env) as python:
        (project.folder / ".python").write_text(f"{python}\n")
        project.order = project.stages_run("repro")
        project.commit()
        yield project


@pytest.fixture(scope="module")
def deeper(project, tmp_path_factory):
    deeper = project.copy(tmp_path_factory.mktemp("deeper") / "project")
    deeper.order = deeper.stages_run("exp", "run", "--name=deeper", "-S", "model.depth=4", "icu_evaluate")
    return deeper


@pytest.fixture(scope="module")
def marked(project, tmp_path_factory):
    """The studies of patients, run as an experiment on a table with markers, then committed and pushed."""
    home = tmp_path_factory.mktemp("marked")
    marked = project.copy(home / "project")
    marked.add_remotes(home)
    marked.commit()
    cohort = pd.read_parquet(project.folder / files.COHORT)
    table = leaks.with_markers(cohort[["age", "gender", "heart_rate_mean", "sapsii", "died"]].head(600))
    # In the checkout, under a name that no rule foresees.
    table.to_csv(marked.folder / "Our cohort.CSV", index=False)
    (marked.folder / ".env").write_text(f"MIMIC_URL={marked.env['MIMIC_URL']}\n")
    marked.set(
        {
            "icu.source": "table",
            "icu.path": "Our cohort.CSV",
            "icu.table.patient_id": "record",
            "icu.table.severity_score": "sapsii",
            "icu.table.subgroups": ["ward", "assay"],
            "icu.refit": True,
            "leak.source": "table",
            "leak.path": "Our cohort.CSV",
            "leak.outcome": "died",
            "leak.factors": ["sapsii", "ward", "assay"],
            "leak.selection.min_factors": 3,
        }
    )
    # Outside DVC, which takes longer to rewrite its lock after each stage than the stage itself takes.
    for stage in (stage for stage in project.order if stage.startswith(("params", "icu", "leak"))):
        marked.run("rm", "-rf", *outputs(stage))
        marked.run(*STAGES[stage]["cmd"].split())
    marked.run("dvc", "commit", "--force", "dvc.yaml")
    assert marked.stages_run("repro", "--force", "--single-item", "report") == ["report"]
    marked.run("dvc", "exp", "run", "--name=ours")
    marked.run("dvc", "exp", "push", "origin", "ours", "--run-cache")
    marked.commit()
    marked.run("git", "push", "origin", "main")
    marked.run("dvc", "push", "--all-commits", "--run-cache")
    marked.secrets = leaks.Secrets()
    marked.secrets.learn(project)
    marked.secrets.learn(marked)
    return marked


def test_a_wheel_a_git_url_and_a_checkout_make_the_same_project(programs, tmp_path):
    from_git = install.install(install.git_url(tmp_path / "repository"), tmp_path / "environment")
    create_project(tmp_path / "checkout")
    expected = contents(tmp_path / "checkout")
    assert expected["dvc.yaml"] == (ROOT / "dvc.yaml").read_bytes()
    for name, folder in {"wheel": programs, "git": from_git}.items():
        Project(tmp_path).run(folder / "qhealth", "init", name)
        assert contents(tmp_path / name) == expected | {".python": f"{folder / 'python'}\n".encode()}


def test_the_installed_library_works_from_anywhere(programs, tmp_path):
    script = "import qhealth.sources.mimic.concepts as sql; from qhealth.quantum import QuantumLayer, FastEstimatorQNN;"
    printed = Project(tmp_path, programs).run("python", "-c", f"{script} print(*sql.SQL_FOLDER.glob('cohort.sql'))")
    assert Path(printed.strip()).is_relative_to(programs.parent)


def test_every_stage_runs_and_a_second_run_does_nothing(project):
    assert set(project.order) == set(STAGES)
    assert project.stages_run("repro") == []
    assert json.loads(project.run("dvc", "status", "--json", "dvc.yaml")) == {}


def test_every_model_learns_and_none_beats_the_true_risk(project):
    cohort = pd.read_parquet(project.folder / files.COHORT).set_index("stay_id")
    metrics = project.metrics("icu")
    assert list(metrics) == list(NAMES)
    for name, figures in metrics.items():
        test = pd.read_parquet(project.folder / files.TEST_RISKS / f"{name}.parquet")
        rows = cohort.loc[test["stay_id"]]
        assert_allclose(RiskModel.load(project.folder / files.MODELS / name).risk(rows), test["risk"], atol=1e-12)
        assert figures["source"] == "simulated"
        assert figures["auroc"] == pytest.approx(roc_auc_score(test["died"], test["risk"]), abs=1e-4)
        assert figures["auroc"] > 0.6, name
        assert figures["auroc_low"] < roc_auc_score(test["died"], rows["true_risk"])


def test_another_process_repeats_every_byte_even_if_training_meets_other_test_rows(project, tmp_path):
    shutil.copy(project.folder / "params.yaml", tmp_path)
    cohort = pd.read_parquet(project.folder / files.COHORT)
    is_test = pd.read_parquet(project.folder / files.SPLIT)["part"] == "test"
    cohort.loc[is_test, cohort.select_dtypes("float").columns] *= 3
    cohort.loc[is_test, "died"] = 1 - cohort["died"]

    with chdir(tmp_path):
        for stage in (stage for stage in project.order if stage.startswith(("params", "icu"))):
            learns = stage.startswith(("icu_preprocess", "icu_pretrain", "icu_train"))
            if learns:
                cohort.to_parquet(files.COHORT)
            import_module(STAGES[stage]["cmd"].replace("./stage ", "qhealth.studies.")).main()
            read = learnt if learns else contents
            for output in outputs(stage):
                scores_test_rows = learns and output.parent == files.TEST_RISKS
                assert (read(output) == read(project.folder / output)) != scores_test_rows, output
            # Later stages are to meet what they met under DVC.
            for output in [files.COHORT, *outputs(stage)] if learns else []:
                for name, content in contents(project.folder / output).items():
                    (output / name).write_bytes(content)


def test_depth_reruns_only_the_circuits(deeper):
    assert set(deeper.order) == {"params_check", "icu_evaluate", *(f"icu_train_{name}" for name in CIRCUITS)}
    changes = json.loads(deeper.run("dvc", "metrics", "diff", "--json"))
    assert changes["metrics/icu.json"]["hqml.angles"] == {"old": 48, "new": 64, "diff": 16}
    assert {key.split(".")[0] for key in changes["metrics/icu.json"]} == CIRCUITS
    assert sum(map(len, changes.values())) <= 15 * len(CIRCUITS)


@pytest.mark.parametrize("page", ["README.md", "docs/leak.md"])
def test_the_documented_commands_run(page, project, tmp_path):
    """Those of `make` and DVC are what the fixtures above run."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    lines = [line for line in blocks.splitlines() if re.match("(qhealth|printf) ", line)]
    assert "risk,imputed" in project.copy(tmp_path / "project").run("sh", "-ec", "\n".join(lines))


def test_the_diff_of_metrics_fits_a_screen(deeper):
    rerun = deeper.copy(deeper.folder.with_name("analysed"))
    rerun.run(*STAGES["icu_analyse"]["cmd"].split())
    assert max(map(len, rerun.run("dvc", "metrics", "diff").splitlines())) <= 160


def test_the_documented_table_of_experiments_fits_a_screen(deeper):
    guide = (ROOT / "docs/review.md").read_text()
    command = next(line for line in guide.splitlines() if line.startswith("dvc exp show"))
    table = pd.read_csv(io.StringIO(deeper.run("sh", "-c", f"{command} --csv")), index_col="Experiment")
    assert len(table.columns) <= 10
    assert table.loc["deeper", "model.depth"] == 4
    assert table.filter(like="hqml.auroc").loc["deeper"].item() == deeper.metrics("icu")["hqml"]["auroc"]


def test_every_plot_has_points_and_a_diff_shows_both_revisions(deeper):
    plots = json.loads(deeper.run("dvc", "plots", "diff", "--json"))
    assert [error for error in plots.get("errors", []) if not error["name"].startswith("metrics/experiments/")] == []
    points = {name: plot[0]["content"]["data"]["values"] for name, plot in plots["data"].items() if plot}
    assert len(points) >= len(PIPELINE["plots"])
    assert all({point["rev"] for point in values} == {"HEAD", "workspace"} for values in points.values())
    for curve in "roc", "precision_recall", "calibration":
        assert {point["model"] for point in points[f"metrics/plots/icu_{curve}.csv"]} == set(NAMES)


def test_review_fails_while_another_study_lags_and_shows_the_changes(deeper):
    review = deeper.run("qhealth", "review", succeeds=False)
    assert re.search("model.depth is modified: .*leak_train_quantum", review)
    assert ["model.depth", "3", "4"] in [line.split() for line in review.splitlines()]
    assert "angles 48 -> 64" in review


def test_a_fresh_clone_passes_review_without_data_and_scores_after_a_pull(marked, programs, tmp_path):
    home = marked.folder.parent
    Project(tmp_path).run("git", "clone", "--depth=2", (home / "origin").as_uri(), "clone")
    clone = Project(tmp_path / "clone", programs)
    assert clone.run("qhealth", "review", "HEAD^").startswith("dvc.lock is up to date.")

    clone.run("dvc", "pull", "--remote=storage", "--allow-missing")
    assert contents(clone.folder / "models") == {}
    assert contents(clone.folder / "report") == contents(marked.folder / "report") != {}
    clone.run("dvc", "remote", "add", "--local", "restricted", home / "restricted")
    clone.run("dvc", "pull")
    assert contents(clone.folder / "models") == contents(marked.folder / "models")

    elsewhere = Project(tmp_path, programs)
    test = pd.read_parquet(marked.folder / files.TEST_RISKS / "hqml.parquet")
    rows = pd.read_parquet(clone.folder / files.COHORT).set_index("stay_id").loc[test["stay_id"]]
    rows.to_csv(tmp_path / "rows.csv")
    elsewhere.run("qhealth", "score", clone.folder / files.MODELS / "hqml", "rows.csv", "-o", "scores.csv")
    assert_allclose(pd.read_csv(tmp_path / "scores.csv")["risk"], test["risk"], atol=1e-9)


def test_no_marker_patient_model_or_password_is_published(marked):
    home = marked.folder.parent
    assert marked.run("git", "ls-remote", "origin", "refs/exps/*").strip().endswith("/ours")
    assert any((home / "storage/runs").iterdir())
    assert marked.metrics("icu")["hqml"]["source"] == marked.metrics("leak")["logistic"]["source"] == "table"
    assert marked.secrets.found_in(leaks.published(marked, home / "storage")) == {}


def test_the_search_finds_each_kind_of_leak(marked, tmp_path):
    leaky = marked.copy(tmp_path / "project")
    leaky.run("dvc", "remote", "modify", "storage", "url", tmp_path / "storage")
    pipeline = leaky.folder / "dvc.yaml"
    pipeline.write_text(pipeline.read_text().replace("{remote: restricted}", "{cache: true}"))
    leaky.run("dvc", "push", "icu_train_hqml", "leak_train_classical")
    risks = pd.read_parquet(leaky.folder / files.TEST_RISKS / "logistic.parquet")
    risks["risk"].round(4).to_csv(leaky.folder / "metrics/points.csv")
    leaky.run("git", "add", "--force", "metrics", ".env")
    leaky.run("head", "-n2", "Our cohort.CSV")
    stay = b64encode(b"stay %d" % min(marked.secrets.ids))
    (leaky.folder / "report/index.html").write_bytes(b'<img src="data:image/svg+xml;base64,%s">' % stay)

    found = marked.secrets.found_in(leaks.published(leaky, tmp_path / "storage"))
    assert found["a patient's id"].endswith("report/index.html")
    assert found["a password"].startswith("git blob")
    assert found["each patient's data/icu/test_risks/logistic.parquet:risk"].startswith("git blob")
    assert found["a patient's value"].startswith("the output of")
    assert found.keys() >= {"a patient's text", "models/icu/hqml/manifest.json", "data/icu/test_risks/hqml.parquet"}

"""Both dvc.yaml files against the code that they run."""

import configparser
import subprocess
import sys

import pytest
from ruamel.yaml import YAML
from support.stage_code import PIPELINES, ROOT, code_of, code_under, module_file, params_of

DEFAULT, EXPERIMENTS = (YAML(typ="safe").load(pipeline)["stages"] for pipeline in PIPELINES)
STAGES = DEFAULT | EXPERIMENTS
STUDY_STAGES = [name for name in STAGES if name != "params_check"]


def module_of(stage):
    return "qhealth.studies." + STAGES[stage]["cmd"].removeprefix("./stage ")


def tracked_params(stage):
    return {key for key in STAGES[stage].get("params", []) if isinstance(key, str)}


def leaves(params, prefix=""):
    for key, value in params.items():
        yield from leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


@pytest.mark.parametrize("stage", STAGES)
def test_stage_depends_on_exactly_the_code_that_it_imports(stage):
    deps = [ROOT / dep for dep in STAGES[stage]["deps"] if dep.startswith("src/")]
    declared = {file for dep in deps for file in code_under(dep)}
    assert declared == set(code_of(module_of(stage))), "run `make deps`"


@pytest.mark.parametrize("stage", STAGES)
def test_stage_depends_on_the_sql_if_and_only_if_it_runs_it(stage):
    runs_sql = ROOT / "src/qhealth/sources/mimic/concepts.py" in code_of(module_of(stage))
    assert ("sql" in STAGES[stage]["deps"]) == runs_sql


@pytest.mark.parametrize("stage", STUDY_STAGES)
def test_stage_tracks_exactly_the_params_that_it_reads(stage):
    assert tracked_params(stage) == params_of(module_of(stage))


@pytest.mark.parametrize("stage", STUDY_STAGES)
def test_a_stage_imports_no_other_stage_and_the_pipeline_no_experiment(stage):
    code = set(code_of(module_of(stage)))
    assert code & {module_file(module_of(other)) for other in STAGES} == {module_file(module_of(stage))}
    assert any(path.parent.name == "experiments" for path in code) == (stage in EXPERIMENTS)


def test_every_param_has_a_stage():
    tracked = tuple(f"{key}." for stage in STUDY_STAGES for key in tracked_params(stage))
    params = YAML(typ="safe").load(ROOT / "params.yaml")
    assert [key for key in leaves(params) if not f"{key}.".startswith(tracked)] == []


@pytest.mark.parametrize("stage", EXPERIMENTS)
def test_an_experiment_is_named_after_its_module_and_declares_what_it_writes(stage):
    name, declared = stage.removeprefix("icu_"), EXPERIMENTS[stage]
    assert stage not in DEFAULT
    assert (declared["wdir"], declared["cmd"]) == ("..", f"./stage icu.experiments.{name}")
    if ROOT / "src/qhealth/studies/icu/experiments/output.py" in code_of(module_of(stage)):
        assert {f"metrics/experiments/{name}.json": {"cache": False}} in declared["outs"]
        plots = {path: options for plot in declared["plots"] for path, options in plot.items()}
        assert plots[f"metrics/experiments/{name}.csv"]["cache"] is False


def test_the_default_pipeline_needs_no_experiment():
    written = {
        next(iter(out)) if isinstance(out, dict) else out
        for stage in EXPERIMENTS.values()
        for kind in ("outs", "metrics", "plots")
        for out in stage.get(kind, [])
    }
    needed = {f"{dep}/" for stage in DEFAULT.values() for dep in stage["deps"]}
    assert [path for path in written if f"{path}/".startswith(tuple(needed))] == []


def test_patient_level_outputs_go_only_to_the_restricted_remote():
    outputs = [out if isinstance(out, dict) else {out: {}} for name in STAGES for out in STAGES[name].get("outs", [])]
    unrestricted = [
        path
        for output in outputs
        for path, options in output.items()
        if path.startswith(("data/icu", "data/leak", "models/icu", "models/leak"))
        and options.get("remote") != "restricted"
    ]
    assert unrestricted == ["data/icu/fingerprint.txt", "data/leak/fingerprint.txt"]


def test_dvc_sends_nothing_unasked():
    config = configparser.ConfigParser()
    config.read(ROOT / ".dvc/config")
    assert [config["core"]["analytics"], config["core"]["check_update"], config["exp"]["auto_push"]] == ["false"] * 3


@pytest.mark.parametrize("module", ["qhealth.studies.icu.train_xgboost", "qhealth.cli.main"])
def test_boosting_and_the_command_line_start_without_torch(module):
    subprocess.run([sys.executable, "-c", f"import sys, {module}; sys.exit('torch' in sys.modules)"], check=True)


def test_no_experiment_has_a_cached_output():
    """Until such a stage has run, plain `dvc pull` and `dvc checkout` fail."""
    outputs = [
        out for stage in EXPERIMENTS.values() for kind in ("outs", "metrics", "plots") for out in stage.get(kind, [])
    ]
    assert [out for out in outputs if isinstance(out, str) or next(iter(out.values())).get("cache", True)] == []


@pytest.mark.parametrize("stage", EXPERIMENTS)
def test_every_experiment_is_in_the_manual(stage):
    assert f"`{stage}`" in (ROOT / "docs/experiments.md").read_text(encoding="utf-8")

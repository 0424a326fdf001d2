"""The ICU study through DVC, as users run it, on a small simulated cohort."""

import io
import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from support.project import Project

from qhealth.studies.icu.evaluate import NAMES


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pipeline") / "project")
    project.run("dvc", "repro", "icu_evaluate")
    project.commit()
    return project


def test_a_second_run_does_nothing(project):
    assert project.stages_run("repro", "icu_evaluate") == set()
    assert json.loads(project.run("dvc", "status", "--with-deps", "--json", "icu_evaluate")) == {}


def test_every_model_learns_and_none_beats_the_true_risk(project):
    cohort = pd.read_parquet(project.folder / "data/icu/cohort.parquet").set_index("stay_id")
    metrics = project.metrics("icu")
    assert list(metrics) == list(NAMES)
    for name, figures in metrics.items():
        test = pd.read_parquet(project.folder / f"data/icu/test_risks/{name}.parquet")
        assert figures["source"] == "simulated"
        assert figures["auroc"] == pytest.approx(roc_auc_score(test["died"], test["risk"]), abs=1e-4)
        assert figures["auroc"] > 0.6, name
        assert figures["auroc_low"] < roc_auc_score(test["died"], cohort.loc[test["stay_id"], "true_risk"])


def test_the_command_line_gives_the_risks_that_were_evaluated(project):
    pd.read_parquet(project.folder / "data/icu/cohort.parquet").to_csv(project.folder / "data/rows.csv", index=False)
    scores = pd.read_csv(io.StringIO(project.run("qhealth", "score", "models/icu/hqml", "data/rows.csv")))
    test = pd.read_parquet(project.folder / "data/icu/test_risks/hqml.parquet")
    assert_allclose(scores.set_index("stay_id").loc[test["stay_id"], "risk"], test["risk"], atol=1e-9)


def test_the_curves_are_dvc_plots(project):
    targets = [f"metrics/plots/icu_{curve}.csv" for curve in ("roc", "precision_recall", "calibration")]
    plots = json.loads(project.run("dvc", "plots", "show", "--json", *targets))["data"]
    for target in targets:
        assert {point["model"] for point in plots[target][0]["content"]["data"]["values"]} == set(NAMES)


def test_a_forced_run_changes_nothing(project):
    assert len(project.stages_run("repro", "--force", "icu_evaluate")) == 7 + len(NAMES)
    assert project.run("git", "status", "--porcelain") == ""


def test_depth_reruns_only_the_circuits(project):
    assert project.metrics("icu")["hqml"]["angles"] == 48
    rerun = project.stages_run("exp", "run", "-S", "model.depth=4", "icu_evaluate")
    changes = json.loads(project.run("dvc", "metrics", "diff", "--json", "--targets", "metrics/icu.json"))
    project.run("git", "checkout", ".")
    assert rerun == {"params_check", "icu_train_hqml", "icu_train_quantum_only", "icu_evaluate"}
    assert changes["metrics/icu.json"]["hqml.angles"] == {"old": 48, "new": 64, "diff": 16}
    assert {key.split(".")[0] for key in changes["metrics/icu.json"]} == {"hqml", "quantum_only"}

"""Cross-validation, tuning and cost, in process, on a made-up cohort."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from support import patients
from support.project import SMALL, set_params
from support.stage_code import ROOT

from qhealth.studies.icu import files
from qhealth.studies.icu.experiments import cost, cross_validation, tuning
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.paper_models import PARTS, Settings, fit_and_score, prepare
from qhealth.studies.icu.experiments.wording import standing
from qhealth.studies.icu.held_out import PAPERS_MODELS
from qhealth.studies.sweep import SCHEDULER

TINY = SMALL | {
    "icu.training.max_epochs": 3,
    "icu.encoder.epochs": 2,
    "icu.encoder.latent": 4,
    "icu.quantum_only.components": 4,
    "icu.xgboost.trees": 5,
    "icu.random_forest.trees": 5,
    "icu.preprocess.mice_iterations": 1,
    "experiments.cross_validation.folds": 3,
    "experiments.cost.repeats": 1,
    "experiments.tuning": {
        "hqml": {"depth": [1], "latent": [8], "learning_rate": [0.02]},
        "quantum_only": {"depth": [1], "components": [4], "learning_rate": [0.01]},
        "xgboost": {"max_depth": [1, 6], "learning_rate": [0.03], "trees": [5]},
        "random_forest": {"trees": [5], "max_depth": [None, 1]},
        "logistic": {"c": [0.00001, 0.1, 1000.0]},
        "dnn": {"learning_rate": [0.000001]},
    },
}


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(SCHEDULER, raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    set_params(Path(shutil.copy(ROOT / "params.yaml", tmp_path)), TINY)
    table = patients.cohort(900, seed=0).assign(subject_id=lambda table: table["stay_id"])
    files.DATA.mkdir(parents=True)
    table.to_parquet(files.COHORT)
    inputs = patients.INPUTS
    files.CohortFacts(
        source="made_up", window_hours=24, inputs=inputs, series_inputs=(), severity_score=inputs[4]
    ).write(files.COHORT_FACTS)
    run_stages("split")
    return table


def run_stages(*stages):
    for stage in stages:
        import_module(f"qhealth.studies.icu.{stage}").main()


def written(name):
    folder = Path("metrics/experiments")
    return json.loads((folder / f"{name}.json").read_text()), pd.read_csv(folder / f"{name}.csv")


def spoil_test_rows(cohort):
    is_test = pd.read_parquet(files.SPLIT)["part"] == "test"
    cohort.loc[is_test, "heart_rate_mean"] *= 2
    cohort.loc[is_test, "died"] = 1 - cohort["died"]
    cohort.to_parquet(files.COHORT)


def test_experiments_fit_the_very_models_of_the_pipeline(cohort):
    run_stages("preprocess", "pretrain", *(f"train_{name}" for name in PAPERS_MODELS))
    settings, tables = Settings.from_params(), {part: files.read_part(part) for part in PARTS}
    prepared = prepare(tables, files.CohortFacts.read(files.COHORT_FACTS), settings)
    for name in PAPERS_MODELS:
        expected = pd.read_parquet(files.TEST_RISKS / f"{name}.parquet")["risk"]
        assert_allclose(fit_and_score(name, prepared, settings).test_risk, expected, atol=1e-9, err_msg=name)


def test_cross_validation_learns_preprocessing_in_each_fold_and_ignores_the_test_patients(cohort, monkeypatch):
    folds = []
    monkeypatch.setattr(
        cross_validation, "prepare", lambda tables, *rest: folds.append(prepare(tables, *rest)) or folds[-1]
    )
    cross_validation.main()
    metrics, points = written("cross_validation")

    # Age, the first feature, is centred on the fold's own training rows and on no others.
    assert len(folds) == 3
    for fold in folds:
        train, validation, test = (abs(rows.features[:, 0].mean()) for rows in fold["logistic"])
        assert train < 1e-6 < min(validation, test)
    aurocs = [
        roc_auc_score(fold["logistic"].test.outcome, fit_and_score("logistic", fold, Settings.from_params()).test_risk)
        for fold in folds
    ]
    assert metrics["logistic"]["auroc"] == pytest.approx(np.mean(aurocs), abs=1e-4)
    assert metrics["logistic"]["auroc_sd"] == pytest.approx(np.std(aurocs, ddof=1), abs=1e-4)
    lead = metrics["hqml"]["auroc"] - metrics["xgboost"]["auroc"]
    assert metrics["hqml_vs_xgboost"]["difference"] == pytest.approx(lead, abs=2e-4)
    assert (metrics["patients"], list(points["model"])) == (720, list(PAPERS_MODELS))

    spoil_test_rows(cohort)
    cross_validation.main()
    assert written("cross_validation")[0] == metrics


def test_tuning_chooses_on_validation_rows_alone(cohort):
    tuning.main()
    before, points = written("tuning")
    assert [before[name]["candidates"] for name in PAPERS_MODELS] == [2, 2, 2, 2, 3, 2, 1]
    assert before["dnn"]["chosen"] == {"learning_rate": "0.01"}
    assert list(points["series"]) == ["default", "tuned"] * len(PAPERS_MODELS)
    gains = [
        before[name]["tuned"]["validation_auroc"] - before[name]["default"]["validation_auroc"]
        for name in PAPERS_MODELS
    ]
    assert min(gains) == 0 < max(gains)

    spoil_test_rows(cohort)
    tuning.main()
    after, _ = written("tuning")
    assert [after[name]["chosen"] for name in PAPERS_MODELS] == [before[name]["chosen"] for name in PAPERS_MODELS]
    assert after["logistic"]["tuned"]["auroc"] < 0.5 < before["logistic"]["tuned"]["auroc"]


def test_every_key_of_every_grid_changes_its_model(cohort):
    settings, tables = Settings.from_params(), {part: files.read_part(part) for part in PARTS}
    prepared = prepare(tables, files.CohortFacts.read(files.COHORT_FACTS), settings)
    others = {"depth": 1, "latent": 8, "components": 8, "learning_rate": 0.2, "max_depth": 1, "trees": 1, "c": 0.001}
    for name, grid in TINY["experiments.tuning"].items():
        default = fit_and_score(name, prepared, settings).test_risk
        for key in grid:
            changed = fit_and_score(name, prepared, tuning.applied(name, {key: others[key]}, settings)).test_risk
            assert not np.allclose(changed, default), (name, key)


def test_cost_reports_the_clock_with_the_machine(cohort, monkeypatch):
    ticks = iter(np.arange(0, 1000, 0.25))
    monkeypatch.setattr(cost, "perf_counter", lambda: next(ticks))
    cost.main()
    metrics, points = written("cost")
    assert list(points["model"]) == ["preprocessing", *PAPERS_MODELS]
    assert (metrics["hqml"]["training_seconds"], metrics["hqml"]["scoring_ms_per_1000"]) == (0.25, 250)
    assert set(points["machine"]) == {metrics["machine"]}
    assert metrics["machine"] in metrics["verdict"]


@pytest.mark.parametrize(
    ("lead", "words"), [(0.02, "is above"), (-0.02, "is below"), (0.005, "is not shown to differ from")]
)
def test_the_verdict_follows_the_interval(lead, words):
    assert words in standing("HQML", "XGBoost", lead, lead - 0.01, lead + 0.01)


def test_points_get_the_columns_that_plots_need(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"title": "Depth", "source": "made_up", "x": "depth", "y": "auroc", "verdict": "Flat."}
    points = pd.DataFrame({"extra": [1], "auroc": [0.812345], "depth": [3]})
    write_experiment("depth", **labels, points=points, metrics={"best": {"depth": 3}})
    assert written("depth")[0] == labels | {"best": {"depth": 3}}
    assert Path("metrics/experiments/depth.csv").read_text().splitlines() == [
        "depth,auroc,low,high,series,extra,source",
        "3,0.8123,0.8123,0.8123,depth,1,made_up",
    ]
    with pytest.raises(ValueError, match="cannot be named verdict"):
        write_experiment("depth", **labels, points=points, metrics={"verdict": 1})


def test_a_cohort_without_a_severity_score_has_no_model_of_it(cohort):
    facts = files.CohortFacts.read(files.COHORT_FACTS).model_copy(update={"severity_score": None})
    facts.write(files.COHORT_FACTS)
    cross_validation.main()
    assert list(written("cross_validation")[1]["model"]) == [name for name in PAPERS_MODELS if name != "saps2"]

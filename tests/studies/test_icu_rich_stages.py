"""The refit and the comparison, in process, on a made-up cohort that has no series summaries."""

import json
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from support.patients import INPUTS, cohort
from support.project import SMALL, set_params
from support.stage_code import ROOT

from qhealth.errors import InputError
from qhealth.evaluation.calibration import calibration_metrics
from qhealth.features.folds import fold_parts
from qhealth.features.normal_scores import NormalScores
from qhealth.models.bundle import RiskModel
from qhealth.models.calibration import Platt
from qhealth.models.estimator import Rows
from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.studies import params
from qhealth.studies.icu import files, refit, split
from qhealth.studies.icu.experiments import compare
from qhealth.studies.icu.rich_models import RichSettings

ONE_MORE = {
    "folds": 2,
    "hybrid": [{"learning_rate": 1e-9}],
    "tabm": [{"max_epochs": 1}],
    "xgboost_rich": [{"max_depth": 2}],
    "random_boosting": [{"leaves": 4}],
    "logistic_rich": [{"c": 1}],
}


@pytest.fixture
def change(tmp_path, monkeypatch):
    """A function that sets params, in a folder that has the cohort and its split."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(joblib, "Parallel", lambda **_: lambda jobs: (run(*given) for run, given, _ in jobs))
    path = Path(shutil.copy(ROOT / "params.yaml", tmp_path))
    set_params(path, SMALL | {"experiments.compare": ONE_MORE, "icu.refitting.folds": 2})
    files.DATA.mkdir(parents=True)
    cohort(2000, seed=3).assign(subject_id=lambda table: table["stay_id"]).to_parquet(files.COHORT)
    facts = {
        "source": "made up",
        "window_hours": 24,
        "inputs": INPUTS,
        "series_inputs": (),
        "severity_score": INPUTS[0],
    }
    files.CohortFacts(**facts).write(files.COHORT_FACTS)
    split.main()
    return lambda changes: set_params(path, changes)


def test_nothing_is_refitted_unasked(change):
    refit.main()
    assert [path.name for path in files.REFITTED.iterdir()] == ["EMPTY.txt"]


def test_refitted_models_are_calibrated_on_new_patients_though_the_trees_memorise_their_rows(change):
    change({"icu.refit": True, "icu.refitting.models": ["ensemble", "logistic_rich", "xgboost_rich"]})
    change({"icu.xgboost_rich.split_subsample": 1.0, "icu.xgboost_rich.column_subsample": 1.0})
    change({"icu.xgboost_rich.max_depth": 8, "icu.xgboost_rich.min_child_weight": 0, "icu.xgboost_rich.l2": 0})
    refit.main()
    assert not files.MODELS.exists()
    assert not Path("metrics").exists()
    seen, new = pd.read_parquet(files.COHORT), cohort(8000, seed=4)
    risks = {path.name: RiskModel.load(path).risk for path in files.REFITTED.iterdir()}
    assert set(risks) == {"ensemble", "logistic_rich", "xgboost_rich"}
    for risk in risks.values():
        assert calibration_metrics(new["died"].to_numpy(), risk(new))["calibration_slope"] == pytest.approx(1, abs=0.25)
        assert risk(new).mean() == pytest.approx(seen["died"].mean(), abs=0.02)

    line, trees = (RiskModel.load(files.REFITTED / name) for name in ("logistic_rich", "xgboost_rich"))
    died = seen["died"].to_numpy()
    rows = Rows.weighted(NormalScores.fit(seen, INPUTS).transform(seen), died)
    on_all_rows = fit_logistic(rows, LogisticSettings(c=RichSettings.from_params().logistic_rich.c / 2))
    assert_allclose(line.estimator.slopes, on_all_rows.slopes, atol=1e-9)
    assert trees.description.calibration.slope < 0.9 * Platt.fit(trees.estimator.logits(rows.features), died).slope


def test_the_comparison_pairs_the_models_and_passes_over_a_useless_candidate(change):
    compare.main()
    result = json.loads(Path("metrics/experiments/compare.json").read_text())
    assert result["hybrid"]["chosen"] == result["hybrid_classical"]["chosen"] == "0 0"
    table = pd.read_parquet(files.COHORT)
    for name in ("ensemble", *compare.FITTED):
        assert 0.7 < result[name]["auroc"] < roc_auc_score(table["died"], table["true_risk"])
    for a, b in compare.PAIRS:
        pair = result[f"{a}_vs_{b}"]
        assert pair["difference"] == pytest.approx(result[a]["auroc"] - result[b]["auroc"], abs=2e-4)
        assert pair["difference_low"] < pair["difference"] < pair["difference_high"]


def test_a_folds_test_rows_have_no_say_in_its_model(change):
    table, parts = pd.read_parquet(files.COHORT), pd.read_parquet(files.SPLIT)["part"]
    task, facts = ("logistic_rich", parts, [RichSettings.from_params()]), files.CohortFacts.read(files.COHORT_FACTS)
    before = compare.tune(task, (table, facts))
    table.loc[parts == "test", ["died", "age"]] = [1, 120]
    assert_array_equal(compare.tune(task, (table, facts)).validation, before.validation)


def test_a_folds_test_rows_have_no_say_in_its_stack_or_calibration(change, monkeypatch):
    table = pd.read_parquet(files.COHORT)
    parts, risks, judge = fold_parts(table["subject_id"], table["died"], 2, 0.2, seed=0), [], compare._judge

    def tune(task, _):
        log_odds = logit(table["true_risk"]) + np.random.default_rng(len(task[0])).normal(size=len(table))
        return compare.Tuned(0, 0, *(log_odds[task[1] == part].to_numpy() for part in ("validation", "test")))

    monkeypatch.setattr(compare, "fold_parts", lambda *_: parts)
    monkeypatch.setattr(compare, "run_tasks", lambda _, __, tasks, shared: [tune(task, shared) for task in tasks])
    monkeypatch.setattr(compare, "_judge", lambda *given: risks.append(pd.DataFrame(given[1])) or judge(*given))
    compare.main()
    spoilt = parts[0] == "test"
    table.assign(died=table["died"].mask(spoilt, table["died"][::-1].to_numpy())).to_parquet(files.COHORT)
    compare.main()
    # They are the other fold's validation rows, and so do move its risks.
    assert_array_equal((risks[0] == risks[1]).all(axis=1), spoilt)


def test_an_unfair_or_misspelt_grid_is_refused(change):
    change({"experiments.compare.hybrid": []})
    with pytest.raises(InputError, match="as many candidates each"):
        params.main()
    change({"experiments.compare.hybrid": [{"hiden": 3}]})
    with pytest.raises(InputError, match=r"experiments\.compare\.hybrid cannot set hiden"):
        compare.main()

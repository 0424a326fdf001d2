"""Cross-validation's folds, and what is concluded from their scores."""

import numpy as np
import pandas as pd
import pytest

from qhealth.models.leak_settings import CLASSICAL, QnnSettings, SelectionSettings
from qhealth.schema import Column
from qhealth.sources.leak_choice import MARGINS
from qhealth.sources.leak_published import reconstruct
from qhealth.studies.leak import fold
from qhealth.studies.leak.cross_validate import _folds
from qhealth.studies.leak.files import CohortFacts
from qhealth.studies.leak.params import DecisionSettings, ValidationSettings
from qhealth.studies.leak.verdict import compare, summarise

COHORT = reconstruct(0.5, np.random.default_rng(0))
FACTORS = tuple(Column(name=name, kind="flag") for name in MARGINS)
FACTS = CohortFacts(source="table", outcome="leak", factors=FACTORS, overlap=None)


@pytest.mark.parametrize("overlap", [None, 0.5])
def test_each_repeat_tests_every_patient_once_in_a_fold_that_did_not_train_on_them(overlap):
    facts, validation = (
        FACTS.model_copy(update={"overlap": overlap}),
        ValidationSettings(repeats=2, folds=4, specificity=0.8),
    )
    folds = list(_folds(COHORT, facts, validation, seed=0))
    for train, test, _ in folds:
        assert sorted([*train.index, *test.index]) == list(COHORT.index)
        assert test["leak"].sum() == 7
    first, second = (pd.concat(test for _, test, _ in part).sort_index() for part in (folds[:4], folds[4:]))
    assert first.index.equals(COHORT.index)
    assert first.equals(second) == (overlap is None)


def test_a_folds_test_rows_have_no_say_in_its_factors_or_threshold(monkeypatch):
    monkeypatch.setattr(fold, "CLASSICAL", ["lda"])
    monkeypatch.setattr(fold, "PAPER_QNNS", {})
    qnn = QnnSettings(gate_error=0, shots=None, number_span=0.25, evaluations=1, calibration_weight=1)
    limits, decision = SelectionSettings(min_factors=2, max_factors=2), DecisionSettings(calibration="platt", beta=2)
    procedure = fold.Procedure(FACTS, limits, 1, qnn, 2, decision, specificity=0.9)
    usual = procedure.scores(COHORT, COHORT, 0)
    misleading = COHORT.assign(**dict.fromkeys(MARGINS.keys() - set(usual["factors"][0]), COHORT["leak"]))
    pd.testing.assert_frame_equal(procedure.scores(COHORT, misleading, 0), usual)

    uninformative = procedure.scores(COHORT, COHORT.assign(**dict.fromkeys(MARGINS, 0.0)), 0)
    assert uninformative["threshold"].equals(usual["threshold"])
    assert list(uninformative["matched_sensitivity"]) == pytest.approx([0.1, 0.1])


def test_a_quantum_models_lead_is_over_logistic_regression_and_its_verdict_over_all():
    rng = np.random.default_rng(0)
    levels = dict.fromkeys(CLASSICAL, 0.6) | {"mlp": 0.7, "good": 0.8, "middling": 0.65, "poor": 0.5}
    scores = pd.DataFrame({"model": list(levels) * 20, "auroc": np.tile(list(levels.values()), 20)})
    scores["auroc"] += rng.normal(0, 0.005, len(scores))
    others = dict.fromkeys(["matched_sensitivity", "sensitivity", "specificity", "brier"], 0.5)
    models = compare(scores.assign(**others), folds=5)
    assert models["middling"]["auroc_lead"]["value"] == pytest.approx(0.05, abs=0.005)
    assert [models[name]["auroc_verdict"] for name in ("good", "middling", "poor")] == ["helps", "worse", "worse"]
    summary = summarise(models, events=28, test_events=5)
    assert summary["verdict"] == "good beat every classical model"
    assert (summary["auroc"]["quantum_models_better"], summary["auroc"]["quantum_models_worse"]) == (1, 2)

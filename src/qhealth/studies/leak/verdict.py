"""Does a quantum model help? The answer from cross-validation, and what so few patients could have shown."""

from typing import Any

import numpy as np
import pandas as pd

from qhealth.evaluation.folds import fold_mean, verdict
from qhealth.evaluation.mcnemar import best_case_power, detectable_gain, events_needed, mcnemar
from qhealth.models.leak_settings import CLASSICAL
from qhealth.sources.leak_choice import LEAKS, PATIENTS

# Named beforehand, so that no difference is against whichever rival happened to do best or worst.
REFERENCE = "logistic"
RECONSTRUCTED = (
    "These cohorts are reconstructed from the paper's counts. They are not the real patients, and can neither confirm "
    "nor refute a result on those."
)

_MEASURES = ("auroc", "matched_sensitivity", "sensitivity", "specificity", "brier")
_COMPARED = ("auroc", "matched_sensitivity")
# The paper's sensitivities of 83.3% and 66.7% are 5 and 4 of the 6 leaks in its test set.
_TEST_LEAKS, _QUANTUM_FOUND, _CLASSICAL_FOUND = 6, 5, 4


def compare(scores: pd.DataFrame, folds: int) -> dict[str, dict[str, Any]]:
    """Each model's means over the folds. A quantum model also has its lead over the reference, and a verdict."""
    by_model = {str(name): rows for name, rows in scores.groupby("model", sort=False)}
    models: dict[str, dict[str, Any]] = {name: {} for name in by_model}
    for measure in _MEASURES:
        values = {name: rows[measure].to_numpy() for name, rows in by_model.items()}
        rivals = [values[name] for name in CLASSICAL]
        for name, figures in models.items():
            mean = fold_mean(values[name], folds)
            figures |= {
                measure: mean.value,
                f"{measure}_low": max(mean.low, 0.0),
                f"{measure}_high": min(mean.high, 1.0),
            }
            if measure in _COMPARED and name not in CLASSICAL:
                lead = fold_mean(values[name] - values[REFERENCE], folds)
                figures[f"{measure}_lead"] = lead._asdict()
                figures[f"{measure}_verdict"] = verdict(values[name], rivals, folds, len(models) - len(rivals))
    return models


def summarise(models: dict[str, dict[str, Any]], events: int, test_events: int) -> dict[str, Any]:
    quantum = {name: figures for name, figures in models.items() if name not in CLASSICAL}
    helping = [name for name, figures in quantum.items() if figures["auroc_verdict"] == "helps"]
    summary: dict[str, Any] = {
        "verdict": f"{', '.join(helping)} beat every classical model" if helping else "no evidence that quantum helps"
    }
    for measure in _COMPARED:
        verdicts = [figures[f"{measure}_verdict"] for figures in quantum.values()]
        summary[measure] = {
            "best_classical": max(models[name][measure] for name in CLASSICAL),
            "best_quantum": max(figures[measure] for figures in quantum.values()),
            "quantum_models_better": verdicts.count("helps"),
            "quantum_models_worse": verdicts.count("worse"),
            "detectable_lead": np.median([figures[f"{measure}_lead"]["detectable"] for figures in quantum.values()]),
        }
    gains = {"test_set": detectable_gain(test_events), "whole_cohort": detectable_gain(events)}
    summary["detectable_sensitivity_gain"] = {rows: "none" if gain is None else gain for rows, gain in gains.items()}
    return summary


def paper_claim() -> dict[str, float]:
    """The one other way for 5 and 4 of 6 to overlap, two leaks against one, gives the same p."""
    leaks, gain = np.arange(_TEST_LEAKS), (_QUANTUM_FOUND - _CLASSICAL_FOUND) / _TEST_LEAKS
    return {
        "p": mcnemar(leaks < _QUANTUM_FOUND, leaks < _CLASSICAL_FOUND),
        "power_with_all_leaks": best_case_power(LEAKS, gain),
        "leaks_needed": events_needed(gain),
        "test_patients_needed": -(-events_needed(gain) * PATIENTS // LEAKS),
    }

"""How good the decisions at a threshold are, and how closely the risks fit."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from qhealth.evaluation.association import two_by_two
from qhealth.evaluation.disclosure import is_small
from qhealth.evaluation.means import UNDEFINED, among, flattened, proportion
from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients, Ranking


def table_metrics(outcome: Outcomes, risk: Floats, threshold: float) -> dict[str, float]:
    """The leak paper's Table 1, with NPV and average precision. If everyone is flagged there is no NPV."""
    (found, false_alarms), (missed, cleared) = two_by_two(risk >= threshold, outcome).tolist()
    auroc, auprc = Ranking(outcome, risk).areas()
    brier = float(np.mean((risk - outcome) ** 2))
    return {
        "threshold": threshold,
        "auroc": auroc,
        "auprc": auprc,
        "accuracy": (found + cleared) / len(outcome),
        "sensitivity": found / (found + missed),
        "specificity": cleared / (cleared + false_alarms),
        "f1": 2 * found / (2 * found + false_alarms + missed),
        "brier": brier,
        "log_loss": float(-np.log(np.where(outcome == 1, risk, 1 - risk).clip(1e-9)).mean()),
        "efron_r2": 1 - brier / float(outcome.var()),
    } | ({"npv": cleared / (cleared + missed)} if cleared + missed else {})


def decision_intervals(outcome: Outcomes, flagged: NDArray[np.bool_]) -> dict[str, float]:
    """Exact 95% intervals. A bootstrap would give six of six an interval of no width."""
    intervals: dict[str, float] = {}
    for name, right in ("sensitivity", flagged[outcome == 1]), ("specificity", ~flagged[outcome == 0]):
        low, high = binomtest(int(right.sum()), len(right)).proportion_ci()
        intervals |= {f"{name}_low": low, f"{name}_high": high}
    return intervals


def threshold_metrics(outcome: Outcomes, risk: Floats, threshold: float, patients: Patients = None) -> dict[str, float]:
    """Flag risks at or above the threshold. A rate among no rows, or only a handful, is NaN."""
    flagged, event = risk >= threshold, outcome == 1
    bases = {"sensitivity": event, "specificity": ~event, "ppv": flagged, "npv": ~flagged, "f1": event | flagged}
    rates = {
        name: UNDEFINED if is_small(rows.sum()) else proportion((flagged == event)[rows], among(patients, rows))
        for name, rows in bases.items()
    }
    # F1 rises with the share of true alarms among alarms and events, so it takes that share's interval.
    rates["f1"] = Estimate(*(2 * share / (1 + share) for share in rates["f1"]))
    return flattened(rates)

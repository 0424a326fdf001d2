"""Whether risks depart from the outcomes by more than chance, on rows that the model did not learn from."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import chi2

from qhealth.evaluation.calibration import calibration_metrics, intercept_for, log_odds
from qhealth.evaluation.curves import risk_groups
from qhealth.evaluation.means import around, flattened, mean, standard_error
from qhealth.evaluation.ranking import Floats, Outcomes, Patients


class HosmerLemeshow(NamedTuple):
    statistic: float
    groups: int
    p: float


def hosmer_lemeshow(outcome: Outcomes, risk: Floats, patients: Patients = None) -> HosmerLemeshow:
    """On held-out rows each group is a degree of freedom. The textbook's two fewer are for the rows of the fit."""
    # Grouped by expected events: groups that followed the observed ones would flatter the fit.
    members = np.column_stack(risk_groups(risk, risk) or [np.ones(len(risk), dtype=bool)])
    expected, residuals = risk @ members, (outcome - risk)[:, None] * members
    covariance = np.diag(expected * (1 - expected / members.sum(axis=0)))
    if patients is not None:
        by_patient = pd.DataFrame(residuals).groupby(patients).sum().to_numpy()
        covariance += by_patient.T @ by_patient - residuals.T @ residuals
    excess = residuals.sum(axis=0)
    statistic = float(excess @ np.linalg.pinv(covariance) @ excess)
    return HosmerLemeshow(statistic, len(excess), chi2.sf(statistic, len(excess)))


def calibration_estimates(outcome: Outcomes, risk: Floats, patients: Patients = None) -> dict[str, float]:
    """The Brier score, and the calibration intercept and slope with sandwich intervals."""
    metrics, logits = calibration_metrics(outcome, risk), log_odds(risk)
    intercept, slope = metrics["calibration_intercept"], metrics["calibration_slope"]

    def error_of_last(design: Floats, fitted: Floats) -> float:
        information = design.T @ (design * (fitted * (1 - fitted))[:, None]) / len(design)
        return standard_error(design @ np.linalg.pinv(information)[-1] * (outcome - fitted), patients)

    line = np.column_stack([np.ones(len(risk)), logits])
    on_line = expit(slope * logits + intercept_for(outcome, slope * logits))
    return flattened(
        {
            "brier": mean((risk - outcome) ** 2, patients),
            "calibration_intercept": around(intercept, error_of_last(line[:, :1], expit(logits + intercept))),
            "calibration_slope": around(slope, error_of_last(line, on_line)),
        }
    )

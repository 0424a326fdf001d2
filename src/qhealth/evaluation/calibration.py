"""Whether risks can be taken at face value."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from qhealth.evaluation.ranking import Floats, Outcomes


def calibration_metrics(outcome: Outcomes, risk: Floats) -> dict[str, float]:
    """A calibrated model has a slope of 1, and an intercept (fitted with the slope held at 1) of 0."""
    logits = log_odds(risk)
    # The slight penalty keeps the slope finite where the risks separate the outcomes.
    line = LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-10).fit(logits[:, None], outcome)
    return {
        "brier": float(np.mean((risk - outcome) ** 2)),
        "calibration_intercept": intercept_for(outcome, logits),
        "calibration_slope": line.coef_.item(),
        "mean_risk": float(risk.mean()),
    }


def log_odds(risk: Floats) -> Floats:
    return np.asarray(logit(risk.clip(1e-12, 1 - 1e-12)))


def intercept_for(outcome: Outcomes, logits: Floats) -> float:
    """The shift of the log-odds that makes the mean risk equal the event rate."""
    reach = np.abs(logits).max() + 30
    return float(brentq(lambda shift: expit(logits + shift).mean() - outcome.mean(), -reach, reach))

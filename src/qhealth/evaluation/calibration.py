"""Whether risks can be taken at face value."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from qhealth.evaluation.ranking import Floats, Outcomes


def calibration_metrics(outcome: Outcomes, risk: Floats) -> dict[str, float]:
    """A calibrated model has a slope of 1, and an intercept (fitted with the slope held at 1) of 0."""
    logits = logit(risk.clip(1e-12, 1 - 1e-12))
    # The slight penalty keeps the slope finite where the risks separate the outcomes.
    line = LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-10).fit(logits[:, None], outcome)
    return {
        "brier": float(np.mean((risk - outcome) ** 2)),
        "calibration_intercept": brentq(lambda shift: expit(logits + shift).mean() - outcome.mean(), -60, 60),
        "calibration_slope": line.coef_.item(),
        "mean_risk": float(risk.mean()),
    }

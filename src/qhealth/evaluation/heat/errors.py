"""How far predicted counts are from the target."""

import numpy as np
from scipy.special import xlogy

from qhealth.features.heat.reduction import Floats
from qhealth.models.heat.interval import MIN_MEAN


def deviances(events: Floats, predicted: Floats) -> Floats:
    """Each row's Poisson deviance."""
    mean = np.maximum(predicted, MIN_MEAN)
    return np.asarray(2 * (xlogy(events, events / mean) - events + mean))


def count_metrics(events: Floats, predicted: Floats, tolerance: float) -> dict[str, float]:
    """`r2` and `d2` are the shares of the squared error and the deviance of the rows' own mean that are explained.

    Both are absent if the target never varies.
    """
    residual = predicted - events
    metrics = {"mae": np.abs(residual).mean()}
    if np.ptp(events):
        metrics["r2"] = 1 - np.mean(residual**2) / events.var()
        metrics["d2"] = 1 - deviances(events, predicted).sum() / deviances(events, events.mean()[None]).sum()
    return metrics | {
        "bias": residual.mean(),
        "within_tolerance": float(np.mean(np.abs(residual) <= tolerance)),
        "negative_share": float(np.mean(predicted < 0)),
    }

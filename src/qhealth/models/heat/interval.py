"""Negative binomial prediction intervals."""

import numpy as np
from scipy.special import betainc, gammaln

from qhealth.features.heat.reduction import Floats

LEVEL = 0.9
# The deviance and the likelihood need a positive mean, which zero and the squared-error models do not always give.
MIN_MEAN = 1e-3
_SIZES = np.geomspace(0.05, 1000, 60)
_HALF_CHI_SQUARE = 1.92


def fit_dispersion(events: Floats, predicted: Floats) -> float:
    """The size, by which a count's variance is mean + mean² / size.

    It is the low end of the 95% profile-likelihood interval, so that few rows give a wide interval, not a lucky one.
    """
    mean = np.maximum(predicted, MIN_MEAN)

    def log_likelihood(size: float) -> float:
        terms = gammaln(events + size) - gammaln(size) + size * np.log(size) - (size + events) * np.log(size + mean)
        return float(terms.sum())

    fits = np.array([log_likelihood(size) for size in _SIZES])
    return float(_SIZES[fits >= fits.max() - _HALF_CHI_SQUARE].min())


def prediction_interval(predicted: Floats, size: float) -> tuple[Floats, Floats]:
    """Whole numbers between which the count falls, ends included, with a probability of at least `LEVEL`."""
    mean = np.maximum(predicted, MIN_MEAN)
    return _quantile((1 - LEVEL) / 2, mean, size), _quantile((1 + LEVEL) / 2, mean, size)


def _quantile(level: float, mean: Floats, size: float) -> Floats:
    """By bisection, since importing scipy.stats takes longer than scoring a state."""
    # Cantelli's inequality bounds any quantile up to 0.96 by five standard deviations.
    low, high = np.zeros(len(mean)), np.ceil(mean + 5 * np.sqrt(mean + mean**2 / size))
    while len(rows := np.flatnonzero(low < high)):
        middle = (low[rows] + high[rows]) // 2
        enough = betainc(size, middle + 1, size / (size + mean[rows])) >= level
        low[rows], high[rows] = np.where(enough, low[rows], middle + 1), np.where(enough, middle, high[rows])
    return low

"""Where values lie among others. A tie counts as half."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]


def shares_below(values: Reals, others: Reals) -> NDArray[np.float64]:
    """For each value, the share of the others that lie below it."""
    return _halves_below(values, others) / (2 * len(others))


def auroc(outcome: NDArray[np.int64], scores: Reals) -> float:
    """scikit-learn's figure, which there takes longer than a small cohort's epoch."""
    # Sorted values are found sooner.
    events, others = np.sort(scores[outcome == 1]), scores[outcome == 0]
    return float(_halves_below(events, others).mean() / (2 * len(others)))


def _halves_below(values: Reals, others: Reals) -> NDArray[np.intp]:
    ordered = np.sort(others)
    return np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")

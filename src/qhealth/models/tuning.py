"""Choosing among ways to fit a small model, by cross-validation within its training rows."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn import config_context
from sklearn.model_selection import StratifiedKFold

from qhealth.errors import InputError
from qhealth.models.estimator import Estimator, Rows

Fit = Callable[[Rows], Estimator]


def tuned(grid: Sequence[Fit], train: Rows, folds: int, seed: int) -> Estimator:
    """The fit with the least held-out log loss, made again on all the rows."""
    if (rarer := np.bincount(train.outcome, minlength=2).min()) < folds:
        raise InputError(f"Tuning in {folds} folds needs as many training patients of each outcome; one has {rarer}.")
    losses = np.zeros(len(grid))
    # On so few rows, scikit-learn's checks take longer than its fits.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for inside, held in StratifiedKFold(folds, shuffle=True, random_state=seed).split(train.outcome, train.outcome):
            rows = Rows.weighted(train.features[inside], train.outcome[inside])
            logits = np.array([fit(rows).logits(train.features[held]) for fit in grid])
            losses += (np.logaddexp(0, logits) - train.outcome[held] * logits).sum(axis=1)
        # NumPy takes NaN for the least of all.
        return grid[int(np.where(np.isnan(losses), np.inf, losses).round(6).argmin())](train)

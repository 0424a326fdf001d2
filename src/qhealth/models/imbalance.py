"""Ways to stop the many survivors from drowning out the few deaths, and the loss that the classifiers share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qhealth.features.ranks import Reals
from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.settings import Imbalance

# The exponent that Lin et al. recommend, with class weights beside it.
_FOCUS = 2.0
_NEIGHBOURS = 5


def rebalanced(features: Features, outcome: NDArray[np.int64], imbalance: Imbalance, seed: int) -> Rows:
    """Training rows under this strategy. SMOTE adds rows and undersampling drops some, until the outcomes are even."""
    if imbalance == "none" or imbalance == "class_weights":
        return Rows.weighted(features, outcome, imbalance)
    if imbalance == "focal_loss":
        return replace(Rows.weighted(features, outcome, "class_weights"), focus=_FOCUS)

    from imblearn.over_sampling import SMOTE  # It takes a second to import, and the default does without it.
    from imblearn.under_sampling import RandomUnderSampler

    if imbalance == "smote":
        sampler = SMOTE(random_state=seed, k_neighbors=min(_NEIGHBOURS, int(np.bincount(outcome).min()) - 1))
    else:
        sampler = RandomUnderSampler(random_state=seed)
    return Rows.weighted(*sampler.fit_resample(features, outcome))


def loss_slopes(logits: Reals, outcome: Reals, focus: float) -> Reals:
    """The slope, by each row's log-odds, of -(1 - p)^focus log(p), where p is the chance given to its outcome.

    That is focal loss, and cross-entropy at a focus of 0.
    """
    error: Reals = 0.5 * np.tanh(0.5 * logits) + (0.5 - outcome)
    if not focus:
        return error
    miss, surprise = np.abs(error), np.logaddexp(0, (1 - 2 * outcome) * logits)
    return np.asarray(miss**focus * (error + focus * np.sign(error) * (1 - miss) * surprise))


def focal_objective(train: Rows) -> Callable[[Floats, Any], tuple[Floats, Floats]] | None:
    """XGBoost's `obj` for these rows, or None where its own cross-entropy serves."""
    outcome, step = train.outcome.astype(float), 1e-4

    def slopes_and_curvatures(logits: Floats, _: Any) -> tuple[Floats, Floats]:
        below, above = (loss_slopes(logits.astype(float) + shift, outcome, train.focus) for shift in (-step, step))
        # Focal loss is concave far on the wrong side, where a Newton step would go uphill.
        return train.weight * (above + below) / 2, train.weight * np.maximum((above - below) / (2 * step), 1e-6)

    return slopes_and_curvatures if train.focus else None

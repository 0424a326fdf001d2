"""From features to the inputs of a ZZ feature map."""

import numpy as np

from qhealth.models.estimator import Features, Floats


def phase_range(train: Features, number_span: float) -> Floats:
    """Rows of each feature's lowest value, its highest, and the input that the highest becomes.

    A flag enters as 0 or 1, as in the paper. A number gets less room, or the map's pair phases would wrap within it.
    """
    low, high = train.min(axis=0), train.max(axis=0)
    two_valued = ((train == low) | (train == high)).all(axis=0)
    return np.array([low, high, np.where(two_valued, 1, number_span)], dtype=float)


def to_phases(features: Features, phases: Floats) -> Floats:
    """A value beyond the training range counts as its end, since past it the phase would come round again."""
    low, high, span = phases
    return np.asarray((features.clip(low, high) - low) / np.where(high > low, high - low, 1) * span)

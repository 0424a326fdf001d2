"""Random draws, one for each element of an array."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

type Array = NDArray[Any]
# Named arrays with one element for each simulated ICU stay.
type Stays = dict[str, Array]

HOUR = 60
DAY = 24 * HOUR


def logistic(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def happens(rng: Generator, log_odds: Array) -> Array:
    return np.asarray(rng.random(log_odds.shape) < logistic(log_odds))


def choose(rng: Generator, shares: Mapping[str, float], n: int) -> Array:
    weights = np.array(list(shares.values()))
    return rng.choice(np.array(list(shares)), n, p=weights / weights.sum())


def excess(values: Array, threshold: float = 0) -> Array:
    return np.asarray(np.maximum(values - threshold, 0))

"""McNemar's exact test of two models' decisions on the same patients, and its power."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import binom

# The fewest disagreements, all one way, with a two-sided p below 0.05.
_FEWEST_DISAGREEMENTS = 6
POWER = 0.8


def mcnemar(first_right: NDArray[np.bool_], second_right: NDArray[np.bool_]) -> float:
    """The two-sided p."""
    wins, losses = (first_right & ~second_right).sum(), (second_right & ~first_right).sum()
    return min(1.0, 2 * float(binom.cdf(min(wins, losses), wins + losses, 0.5)))


def best_case_power(events: int, gain: float) -> float:
    """The chance of detecting a gain in sensitivity, if the better model also finds every event that the other does."""
    return float(binom.sf(_FEWEST_DISAGREEMENTS - 1, events, gain))


def detectable_gain(events: int) -> float | None:
    """The smallest gain in sensitivity whose best-case power is 80%. With too few events there is none."""
    if events < _FEWEST_DISAGREEMENTS:
        return None
    return float(brentq(lambda gain: best_case_power(events, gain) - POWER, 0, 1))


def events_needed(gain: float) -> int:
    """The fewest events that give this gain a best-case power of 80%."""
    events = _FEWEST_DISAGREEMENTS
    while best_case_power(events, gain) < POWER:
        events += 1
    return events

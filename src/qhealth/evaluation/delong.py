"""DeLong's test for two AUROCs measured on the same patients."""

from math import erfc, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from qhealth.evaluation.ranking import Floats, Outcomes


class Comparison(NamedTuple):
    difference: float
    difference_low: float
    difference_high: float
    p: float


def delong(outcome: Outcomes, first: Floats, second: Floats) -> Comparison:
    """The first AUROC minus the second, with a 95% interval and a two-sided p."""
    event = outcome == 1
    of_events = _share_below(first[event], first[~event]) - _share_below(second[event], second[~event])
    of_others = _share_below(first[~event], first[event]) - _share_below(second[~event], second[event])
    difference = float(of_events.mean())
    error = sqrt(of_events.var(ddof=1) / len(of_events) + of_others.var(ddof=1) / len(of_others))
    p = erfc(abs(difference) / error / sqrt(2)) if error else float(difference == 0)
    margin = NormalDist().inv_cdf(0.975) * error
    return Comparison(difference, difference - margin, difference + margin, p)


def _share_below(risks: Floats, others: Floats) -> Floats:
    """For each risk, the share of the others below it. A tie counts as half."""
    ordered = np.sort(others)
    return (np.searchsorted(ordered, risks, "left") + np.searchsorted(ordered, risks, "right")) / (2 * len(others))

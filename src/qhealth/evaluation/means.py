"""Intervals and tests for means and proportions over rows, several of which may be one patient's."""

from collections.abc import Mapping
from math import erfc, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients

Mask = NDArray[np.bool_]

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)
UNDEFINED = Estimate(np.nan, np.nan, np.nan)


class Comparison(NamedTuple):
    difference: float
    difference_low: float
    difference_high: float
    p: float


def among(patients: Patients, rows: Mask) -> Patients:
    return None if patients is None else patients[rows]


def standard_error(values: Floats, patients: Patients = None, strata: Outcomes | None = None) -> float:
    """Of the mean, or of the sum of the strata's means. A patient's rows may be correlated in any way."""
    strata = np.zeros(len(values), dtype=np.int64) if strata is None else strata
    sizes = np.bincount(strata)[strata]
    influence = (values - np.bincount(strata, values)[strata] / sizes) / np.sqrt(sizes * np.maximum(sizes - 1, 1))
    if patients is not None:
        return float(np.linalg.norm(np.bincount(np.unique(patients, return_inverse=True)[1], influence)))
    return float(np.linalg.norm(influence))


def around(value: float, error: float, z: float = Z) -> Estimate:
    return Estimate(value, value - z * error, value + z * error)


def against_zero(difference: float, error: float) -> Comparison:
    """A 95% interval and a two-sided p."""
    p = erfc(abs(difference) / error / sqrt(2)) if error else float(difference == 0)
    return Comparison(*around(difference, error), p)


def mean(values: Floats, patients: Patients = None, z: float = Z) -> Estimate:
    return around(float(values.mean()), standard_error(values, patients), z)


def proportion(hits: Mask, patients: Patients = None, z: float = Z) -> Estimate:
    """Wilson's interval. Where patients have several rows, it is for as many independent rows as they are worth."""
    if not len(hits):
        return UNDEFINED
    share, size = float(hits.mean()), float(len(hits))
    if patients is not None:
        error = standard_error(hits.astype(float), patients)
        size = min(size, share * (1 - share) / error**2 + 1) if error else len(np.unique(patients))
    centre, margin = share + z**2 / (2 * size), z * sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2)
    return Estimate(share, (centre - margin) / (1 + z**2 / size), (centre + margin) / (1 + z**2 / size))


def flattened(estimates: Mapping[str, Estimate | Comparison]) -> dict[str, float]:
    """`x`, `x_low` and `x_high` for each name, and `x_p` for a comparison."""
    return {
        name + suffix: value
        for name, estimate in estimates.items()
        for suffix, value in zip(("", "_low", "_high", "_p"), estimate, strict=False)
    }

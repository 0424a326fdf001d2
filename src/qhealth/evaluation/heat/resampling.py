"""Intervals for figures over area-weeks.

An area errs alike from week to week, and a heatwave strikes all areas at once. So each resample draws whole areas and,
independently, whole blocks of weeks: Owen's pigeonhole bootstrap, which errs toward wide intervals.
"""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import xlogy

from qhealth.evaluation.heat.errors import deviances
from qhealth.features.heat.reduction import Floats

BLOCK_WEEKS = 4


class Resamples:
    """Each figure is an array: its value on the rows themselves, then on each resample. It may be undefined."""

    def __init__(self, rows: pd.DataFrame, count: int, rng: np.random.Generator) -> None:
        """`rows` has `area` and `week_start`."""
        area = pd.factorize(rows["area"])[0]
        block = pd.factorize(rows["week_start"], sort=True)[0] // BLOCK_WEEKS
        self._shape = area.max() + 1, block.max() + 1
        self._cells = np.ravel_multi_index((area, block), self._shape)
        self._of_area, self._of_block = (
            np.vstack([np.ones(n), rng.multinomial(n, np.full(n, 1 / n), count)]) for n in self._shape
        )
        self._rows = self.sum(np.ones(len(rows)))

    def sum(self, values: Floats) -> Floats:
        cells = np.bincount(self._cells, values, math.prod(self._shape)).reshape(self._shape)
        return np.asarray(((self._of_area @ cells) * self._of_block).sum(axis=1))

    def mean(self, values: Floats) -> Floats:
        return ratio(self.sum(values), self._rows)

    def d2(self, events: Floats, predicted: Floats) -> Floats:
        """Poisson deviance explained, against each resample's own mean."""
        null = 2 * (self.sum(xlogy(events, events)) - xlogy(self.sum(events), self.mean(events)))
        # Of counts that never vary, the null deviance is rounding error.
        return 1 - ratio(self.sum(deviances(events, predicted)), null * bool(np.ptp(events)))


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """NaN where the denominator is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))


def with_intervals(figures: Mapping[str, Floats]) -> dict[str, float]:
    """Each figure of `Resamples`, with `_low` and `_high` at 95%. What is undefined is absent."""
    metrics = {}
    for name, values in figures.items():
        defined = np.isfinite(values)
        if defined[0]:
            metrics[name] = values[0]
        if defined[0] and defined.mean() > 0.975:
            metrics[f"{name}_low"], metrics[f"{name}_high"] = np.quantile(values[1:][defined[1:]], [0.025, 0.975])
    return metrics

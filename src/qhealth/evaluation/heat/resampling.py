"""Intervals for figures over area-weeks.

An area errs alike from week to week, and a heatwave strikes all areas at once. So each resample draws whole areas and,
independently, whole blocks of weeks: Owen's pigeonhole bootstrap, which errs toward wide intervals.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from qhealth.features.heat.reduction import Floats

BLOCK_WEEKS = 4


def resampled_sums(
    rows: pd.DataFrame, terms: Iterable[Floats], resamples: int, rng: np.random.Generator
) -> list[Floats]:
    """Each term's sum over the rows themselves, then over each resample. `rows` has `area` and `week_start`."""
    area = pd.factorize(rows["area"])[0]
    block = pd.factorize(rows["week_start"], sort=True)[0] // BLOCK_WEEKS
    n_areas, n_blocks = area.max() + 1, block.max() + 1
    cells = (np.bincount(area * n_blocks + block, term, n_areas * n_blocks).reshape(n_areas, -1) for term in terms)
    of_area, of_block = (
        np.vstack([np.ones(n), rng.multinomial(n, np.full(n, 1 / n), resamples)]) for n in (n_areas, n_blocks)
    )
    return [((of_area @ cell) * of_block).sum(axis=1) for cell in cells]


def with_intervals(figures: Mapping[str, Floats]) -> dict[str, float]:
    """Each figure of `resampled_sums`, with `_low` and `_high` at 95%. What is undefined is absent."""
    metrics = {}
    for name, values in figures.items():
        defined = np.isfinite(values)
        if defined[0]:
            metrics[name] = values[0]
        if defined[0] and defined.mean() > 0.975:
            metrics[f"{name}_low"], metrics[f"{name}_high"] = np.quantile(values[1:][defined[1:]], [0.025, 0.975])
    return metrics

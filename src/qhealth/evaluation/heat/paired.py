"""Comparing two models on the same area-weeks, which are far from independent."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from qhealth.evaluation.heat.errors import deviances
from qhealth.features.heat.reduction import Floats

BLOCK_WEEKS = 4


def compare(
    rows: pd.DataFrame, first: Floats, second: Floats, resamples: int, rng: np.random.Generator
) -> dict[str, float]:
    """The first model against the second, with 95% intervals. `rows` has `area`, `week_start` and `events`.

    An area errs alike from week to week, and a heatwave strikes all areas at once. So each resample draws whole areas
    and, independently, whole blocks of weeks: Owen's pigeonhole bootstrap, which errs toward wide intervals.
    A figure that is undefined, such as a ratio to a deviance explained that is not positive, is absent.
    """
    events = rows["events"].to_numpy()
    area = pd.factorize(rows["area"])[0]
    block = pd.factorize(rows["week_start"], sort=True)[0] // BLOCK_WEEKS
    terms = [np.ones(len(events)), events, xlogy(events, events)]
    terms += [deviances(events, first), deviances(events, second), np.abs(first - events), np.abs(second - events)]
    n_areas, n_blocks = area.max() + 1, block.max() + 1
    cells = [np.bincount(area * n_blocks + block, term, n_areas * n_blocks).reshape(n_areas, -1) for term in terms]

    # The first row of weights is the sample itself.
    of_area, of_block = (
        np.vstack([np.ones(n), rng.multinomial(n, np.full(n, 1 / n), resamples)]) for n in (n_areas, n_blocks)
    )
    count, total, entropy, *sums = (((of_area @ cell) * of_block).sum(axis=1) for cell in cells)
    with np.errstate(divide="ignore", invalid="ignore"):
        null = 2 * (entropy - xlogy(total, total / count))
        d2_first, d2_second = 1 - sums[0] / null, 1 - sums[1] / null
        figures = {
            "d2_difference": d2_first - d2_second,
            "d2_ratio": np.where(d2_second > 0, d2_first / d2_second, np.nan),
            "mae_difference": (sums[2] - sums[3]) / count,
            "mae_ratio": sums[2] / sums[3],
        }
    metrics = {}
    for name, values in figures.items():
        defined = np.isfinite(values)
        if defined[0]:
            metrics[name] = values[0]
        if defined[0] and defined.mean() > 0.975:
            metrics[f"{name}_low"], metrics[f"{name}_high"] = np.quantile(values[1:][defined[1:]], [0.025, 0.975])
    return metrics

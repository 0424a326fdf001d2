"""Comparing two models on the same area-weeks, which are far from independent."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from qhealth.evaluation.heat.errors import deviances
from qhealth.evaluation.heat.resampling import resampled_sums, with_intervals
from qhealth.features.heat.reduction import Floats


def compare(
    rows: pd.DataFrame, first: Floats, second: Floats, resamples: int, rng: np.random.Generator
) -> dict[str, float]:
    """The first model against the second, with 95% intervals. `rows` has `area`, `week_start` and `events`.

    A figure that is undefined, such as a ratio to a deviance explained that is not positive, is absent.
    """
    events = rows["events"].to_numpy()
    terms = [np.ones(len(events)), events, xlogy(events, events)]
    terms += [deviances(events, first), deviances(events, second), np.abs(first - events), np.abs(second - events)]
    count, total, entropy, *sums = resampled_sums(rows, terms, resamples, rng)
    with np.errstate(divide="ignore", invalid="ignore"):
        null = 2 * (entropy - xlogy(total, total / count))
        d2_first, d2_second = 1 - sums[0] / null, 1 - sums[1] / null
        figures = {
            "d2_difference": d2_first - d2_second,
            "d2_ratio": np.where(d2_second > 0, d2_first / d2_second, np.nan),
            "mae_difference": (sums[2] - sums[3]) / count,
            "mae_ratio": sums[2] / sums[3],
        }
    return with_intervals(figures)

"""Comparing two models on the same area-weeks, which are far from independent."""

import numpy as np

from qhealth.evaluation.heat.resampling import Resamples, ratio, with_intervals
from qhealth.features.heat.reduction import Floats


def compare(events: Floats, first: Floats, second: Floats, resamples: Resamples) -> dict[str, float]:
    """The first model against the second, with 95% intervals.

    A figure that is undefined, such as a ratio to a deviance explained that is not positive, is absent.
    """
    d2 = [resamples.d2(events, predicted) for predicted in (first, second)]
    mae = [resamples.mean(np.abs(predicted - events)) for predicted in (first, second)]
    return with_intervals(
        {
            "d2_difference": d2[0] - d2[1],
            "d2_ratio": ratio(*d2),
            "mae_difference": mae[0] - mae[1],
            "mae_ratio": ratio(*mae),
        }
    )

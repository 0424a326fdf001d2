"""How one model's forecasts, as users get them, compare with counts."""

import numpy as np
import pandas as pd

from qhealth.evaluation.heat.resampling import Resamples, ratio, with_intervals
from qhealth.models.manifest import Performance


def count_performance(rows: pd.DataFrame, forecast: pd.DataFrame, resamples: int = 1000, seed: int = 42) -> Performance:
    """`rows` has `area`, `week_start` and `events`, and `forecast` is `CountModel.forecast` of them."""
    events, expected = rows["events"].to_numpy(float), forecast["expected_events"].to_numpy()
    covered = (forecast["events_low"].to_numpy() <= events) & (events <= forecast["events_high"].to_numpy())
    drawn = Resamples(rows, resamples, np.random.default_rng(seed))
    figures = {
        "d2": drawn.d2(events, expected),
        "mae": drawn.mean(np.abs(expected - events)),
        "observed_to_expected": ratio(drawn.sum(events), drawn.sum(expected)),
        "interval_coverage": drawn.mean(covered.astype(float)),
    }
    return Performance(rows=len(events), events=round(events.sum()), figures=with_intervals(figures))

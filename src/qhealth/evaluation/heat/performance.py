"""How one model's forecasts, as users get them, compare with counts."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from qhealth.evaluation.heat.errors import deviances
from qhealth.evaluation.heat.resampling import resampled_sums, with_intervals
from qhealth.models.manifest import Performance


def count_performance(rows: pd.DataFrame, forecast: pd.DataFrame, resamples: int = 1000, seed: int = 42) -> Performance:
    """`rows` has `area`, `week_start` and `events`, and `forecast` is `CountModel.forecast` of them."""
    events, expected = rows["events"].to_numpy(float), forecast["expected_events"].to_numpy()
    covered = (forecast["events_low"].to_numpy() <= events) & (events <= forecast["events_high"].to_numpy())
    terms = [np.ones(len(events)), events, xlogy(events, events), expected, deviances(events, expected)]
    terms += [np.abs(expected - events), covered.astype(float)]
    count, total, entropy, forecast_total, deviance, error, hits = resampled_sums(
        rows, terms, resamples, np.random.default_rng(seed)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = {
            "d2": 1 - deviance / (2 * (entropy - xlogy(total, total / count))) if np.ptp(events) else count * np.nan,
            "mae": error / count,
            "observed_to_expected": total / forecast_total,
            "interval_coverage": hits / count,
        }
    return Performance(rows=len(events), events=round(events.sum()), figures=with_intervals(figures))

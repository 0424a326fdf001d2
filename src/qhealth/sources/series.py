"""Summaries of a time series that the ICU paper lacks: where it began and ended, and how often it was measured."""

import pandas as pd

from qhealth.schema import Column

# Of what is charted around the clock, and of what is tested now and then.
CHARTED = ("first", "last", "recent", "trend", "count")
TESTED = ("first", "last", "change", "count")
# `recent` covers this last share of the window.
RECENT_SHARE = 0.25


def summary_column(measured: Column, summary: str) -> Column:
    """The column NAME_SUMMARY, with the unit and the possible range that follow from the readings'."""
    low, high = measured.limits
    span = high - low
    unit, least, most = {
        **dict.fromkeys(("sd", "std"), (measured.unit, 0, high)),
        "change": (measured.unit, -span, span),
        # Two readings are at least a minute apart.
        "trend": (f"{measured.unit} an hour".strip(), -60 * span, 60 * span),
        "count": ("readings", 0, None),
        "hours_ago": ("hours", 0, None),
    }.get(summary, (measured.unit, low, high))
    return Column(name=f"{measured.name}_{summary}", unit=unit, low=least, high=most)


def by_minute(readings: pd.DataFrame) -> pd.DataFrame:
    """Rows of `stay_id`, `minute` and `value`, in order, with the values of one minute averaged."""
    return readings.groupby(["stay_id", "minute"])["value"].mean().reset_index()


def ratio(above: pd.DataFrame, below: pd.DataFrame) -> pd.DataFrame:
    """Each value of one series over the other's latest, where it has one."""
    pairs = pd.merge_asof(above.sort_values("minute"), below.sort_values("minute"), on="minute", by="stay_id").dropna()
    return by_minute(pairs.assign(value=pairs["value_x"] / pairs["value_y"]))


def summarise_series(moments: pd.DataFrame, stays: pd.Index, window_hours: int) -> pd.DataFrame:
    """Every summary, for each stay, of what `by_minute` gave."""
    moments = moments.set_index("stay_id")
    value, hour = moments["value"], moments["minute"] / 60 - window_hours
    values, hours = value.groupby(level=0), hour.groupby(level=0)
    offset = hour - hours.transform("mean")
    summaries = pd.DataFrame(
        {
            "first": values.first(),
            "last": values.last(),
            "mean": values.mean(),
            "min": values.min(),
            "max": values.max(),
            "recent": value[hour >= -RECENT_SHARE * window_hours].groupby(level=0).mean(),
            "change": (values.last() - values.first())[values.size() > 1],
            "trend": ((offset * value).groupby(level=0).sum() / (offset**2).groupby(level=0).sum())[values.size() > 1],
            "hours_ago": hours.last().abs(),
        },
        index=stays,
    )
    return summaries.assign(count=values.size().reindex(stays, fill_value=0).astype(float))

"""Counts that were observed by area, by the day or by the week."""

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.daily import MONDAY, Grid, Weather, day_numbers


def first_weekday(observed: pd.DataFrame) -> int:
    """Weeks start on Monday, unless weekly counts start on another day."""
    starts = observed["date"][observed["days"] == 7]
    if starts.dt.day_of_week.nunique() > 1:
        names = " and ".join(sorted(starts.dt.day_name().unique()))
        raise InputError(f"The weekly counts start on {names}. All their weeks must start on the same day.")
    return int(starts.iloc[0].day_of_week) if len(starts) else MONDAY


def observed_events(weather: Weather, observed: pd.DataFrame) -> Grid:
    """Events on the weather's grid, with NaN on each day without a count. A week's count is spread over its days."""
    events = np.full(weather.tmax.shape, np.nan)
    days = observed.loc[observed.index.repeat(observed["days"])]
    row = weather.areas.get_indexer(pd.Index(days["area"]))
    day = day_numbers(days["date"], weather.days[0]) + days.groupby(level=0).cumcount().to_numpy()
    inside = (row >= 0) & (day >= 0) & (day < len(weather.days))
    events[row[inside], day[inside]] = (days["events"] / days["days"]).to_numpy()[inside]
    return events

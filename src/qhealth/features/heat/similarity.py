"""How far each region's climate is from another country's."""

import numpy as np
import pandas as pd

from qhealth.features.heat.daily import Weather
from qhealth.features.heat.people import residents
from qhealth.features.heat.records import Records


def climate_distances(home: Records, away: Records) -> pd.Series:
    """For each home region, nearest first, in °C: the root mean square gap in monthly mean maxima and minima.

    Areas weigh by their people. Only years with weather in both countries count, if there are any.
    """
    home_years, away_years = (set(records.weather.known_days.year) for records in (home, away))
    shared = home_years & away_years
    regions = _by_region(home, shared or home_years, whole_country=False)
    target = _by_region(away, shared or away_years, whole_country=True)
    if target.empty:
        return pd.Series(dtype=float)
    return (regions - target.iloc[0]).pow(2).mean(axis=1).pow(0.5).dropna().sort_values(kind="stable")


def _by_region(records: Records, years: set[int], whole_country: bool) -> pd.DataFrame:
    means = pd.concat(_monthly_means(batch, years) for batch in records.weather.in_batches())
    parts = residents(records.population, [max(years)])
    parts = parts[parts["area"].isin(means.index)]
    values = pd.DataFrame(means.loc[parts["area"]]).set_axis(parts.index)
    region = pd.Series("", parts.index) if whole_country else parts["region"]
    people = values.notna().mul(parts["pop_total"], axis=0).groupby(region).sum()
    return values.mul(parts["pop_total"], axis=0).groupby(region).sum() / people


def _monthly_means(weather: Weather, years: set[int]) -> pd.DataFrame:
    """A row for each area: its twelve mean maxima, then its twelve mean minima."""
    months = np.eye(12)[weather.days.month - 1] * weather.days.year.isin(years)[:, None]
    grids = [weather.grid(name) for name in ("tmax_c", "tmin_c")]
    sums = np.hstack([np.nan_to_num(grid) @ months for grid in grids])
    days = np.hstack([~np.isnan(grid) @ months for grid in grids])
    return pd.DataFrame(sums / np.where(days, days, np.nan), weather.areas)

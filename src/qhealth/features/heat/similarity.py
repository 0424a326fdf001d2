"""How far each region's climate is from another country's."""

import pandas as pd

from qhealth.features.heat.people import residents
from qhealth.sources.heat.tables import HeatTables


def climate_distances(home: HeatTables, away: HeatTables) -> pd.Series:
    """For each home region, nearest first, in °C: the root mean square gap in monthly mean maxima and minima.

    Areas weigh by their people. Only years with weather in both countries count, if there are any.
    """
    home_years, away_years = (set(tables.climate["date"].dt.year.unique()) for tables in (home, away))
    shared = home_years & away_years
    regions = _monthly_means(home, shared or home_years, whole_country=False)
    target = _monthly_means(away, shared or away_years, whole_country=True)
    if target.empty:
        return pd.Series(dtype=float)
    return (regions - target.iloc[0]).pow(2).mean(axis=1).pow(0.5).dropna().sort_values(kind="stable")


def _monthly_means(tables: HeatTables, years: set[int], whole_country: bool) -> pd.DataFrame:
    dates = tables.climate["date"].dt
    month = dates.month.where(dates.year.isin(years)).rename("month")
    means = tables.climate.groupby(["area", month])[["tmax_c", "tmin_c"]].mean().unstack()
    parts = residents(tables.population, [max(years)])
    parts = parts[parts["area"].isin(means.index)]
    values = pd.DataFrame(means.loc[parts["area"]]).set_axis(parts.index)
    region = pd.Series("", parts.index) if whole_country else parts["region"]
    people = values.notna().mul(parts["pop_total"], axis=0).groupby(region).sum()
    return values.mul(parts["pop_total"], axis=0).groupby(region).sum() / people

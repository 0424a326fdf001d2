"""From days to weeks: the climate and seasonal features of each area-week."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.features.heat.daily import Grid, Weather, exposure, in_season, season_gaussian
from qhealth.features.heat.settings import WeatherSettings
from qhealth.sources.heat.humidity import saturation_pressure
from qhealth.sources.heat.tables import FIRST_ICD10_YEAR

HISTORY_DAYS = 28


def weather_weeks(
    weather: Weather, normals: pd.DataFrame, settings: WeatherSettings, events: Grid | None = None
) -> pd.DataFrame:
    """A row for each area and week that has weather in the season, sorted so. `events` has NaN on days not counted.

    A row describes `days` days. Where a week has any counted day these are its counted days alone, so that features,
    events and the people's time at risk always cover the same days.
    """
    batches = (
        _weeks(batch, normals, settings, None if events is None else events[weather.areas.get_indexer(batch.areas)])
        for batch in weather.in_batches()
    )
    return pd.concat(batches, ignore_index=True)


def _weeks(weather: Weather, normals: pd.DataFrame, settings: WeatherSettings, events: Grid | None) -> pd.DataFrame:
    shape = len(weather.areas), len(weather.days) // 7, 7
    known = ~np.isnan(weather.tmax)
    events = np.full(known.shape, np.nan) if events is None else events
    usable = (known & in_season(weather.days, settings.season)).reshape(shape)
    counted = usable & ~np.isnan(events).reshape(shape)
    covered = np.where(counted.any(axis=2, keepdims=True), counted, usable)
    area, week = np.nonzero(covered.any(axis=2))
    covered = covered[area, week]

    def days_of(grid: NDArray[Any]) -> Grid:
        return np.where(covered, np.broadcast_to(grid, known.shape).reshape(shape)[area, week].astype(float), np.nan)

    tmax, tmin, tmean, vp, rh = (
        days_of(weather.grid(name)) for name in ("tmax_c", "tmin_c", "tmean_c", "vp_pa", "rh_pct")
    )
    tmean = np.where(np.isnan(tmean), (tmax + tmin) / 2, tmean)
    saturated = saturation_pressure(tmean)
    vp = np.where(np.isnan(vp), rh / 100 * saturated, vp)
    # The night cools the air to about its dew point.
    estimated = np.isnan(vp) & ~np.isnan(tmin)
    vp = np.where(estimated, saturation_pressure(tmin), vp)

    heat = exposure(weather, normals, settings)
    today, days = days_of(heat.today), covered.sum(axis=1)
    days_before = np.pad(known, ((0, 0), (HISTORY_DAYS + 1, 0))).cumsum(axis=1)
    # A week belongs to the year of its middle day. For weeks from Monday these are ISO 8601's, week 53 included.
    middle = weather.days[3::7][week]
    return pd.DataFrame(
        {
            "area": weather.areas[area],
            "week_start": weather.days[::7][week],
            "year": np.asarray(middle.year, dtype=np.int64),
            "week": (np.asarray(middle.day_of_year, dtype=np.int64) - 1) // 7 + 1,
            "days": days,
            "new_coding": (middle.year >= FIRST_ICD10_YEAR).astype(int),
            "t_max": np.fmax.reduce(tmax, axis=1),
            "t_mean": _mean(tmean),
            "t_min": np.fmin.reduce(tmin, axis=1),
            "vp": _mean(vp),
            "vp_sat": _mean(saturated),
            "rh": _mean(np.minimum(100 * vp / saturated, 100)),
            "heatwave_indicator": np.fmax.reduce(days_of(heat.in_heatwave), axis=1).astype(int),
            "days_p95": np.nansum(days_of(heat.hot), axis=1).astype(int),
            "season_gaussian": _mean(days_of(season_gaussian(weather.days, settings.season))),
            "hw_kernel": _mean(days_of(heat.kernel)),
            "t_max_anomaly": np.fmax.reduce(today, axis=1),
            "t_week_anomaly": _mean(today),
            "t_recent_anomaly": _mean(days_of(heat.recent)),
            "humidity_estimated": estimated.any(axis=1).astype(int),
            "history_days": days_before[area, 7 * week + HISTORY_DAYS] - days_before[area, 7 * week],
            # Rounding undoes the error of a weekly count that was spread over seven days.
            "events": np.where(counted[area, week].any(axis=1), np.nansum(days_of(events), axis=1).round(6), np.nan),
        }
    )


def _mean(days: Grid) -> Grid:
    known = (~np.isnan(days)).sum(axis=1)
    return np.asarray(np.nansum(days, axis=1) / np.where(known, known, np.nan))

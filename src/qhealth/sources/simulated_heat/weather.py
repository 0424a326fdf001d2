"""Daily weather: a seasonal cycle, slow warming, and anomalies that last for days and cover many areas at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.sources.heat.humidity import saturation_pressure

Array = NDArray[np.float64]

_WARMEST_DAY = 203
_WARMING_A_YEAR = 0.04
_CORRELATION_KM = 600
_KM_A_DEGREE = 111


@dataclass(frozen=True)
class Weather:
    """Each array has a row a day and a column an area."""

    dates: pd.DatetimeIndex
    tmax_c: Array
    tmin_c: Array
    vp_pa: Array


def draw_weather(rng: np.random.Generator, areas: pd.DataFrame, years: range) -> Weather:
    dates = pd.date_range(f"{years[0]}-01-01", f"{years[-1]}-12-31")
    place = {name: areas[name].to_numpy() for name in areas.select_dtypes("number")}
    summer = (1 + np.cos(2 * np.pi * (dates.day_of_year.to_numpy()[:, None] - _WARMEST_DAY) / 365.25)) / 2
    warming = _WARMING_A_YEAR * (dates.year.to_numpy()[:, None] - 2017)
    normal = place["january_tmax"] + (place["july_tmax"] - place["january_tmax"]) * summer + warming

    mixing = _spatial_mixing(place["latitude"], place["longitude"])
    # Passing systems make the heatwaves, and the slow part the hot and cool summers.
    anomaly = 0.93 * _field(rng, mixing, len(dates), 0.75) + 0.37 * _field(rng, mixing, len(dates), 0.985)
    anomaly *= place["summer_swings"] * (1.35 - 0.35 * summer)
    moisture = _field(rng, mixing, len(dates), 0.6)

    # Damp air holds the night's warmth, and nights follow hot spells less than days do.
    daily_range = place["daily_range"] * (0.8 + 0.2 * summer) + 0.3 * anomaly - 1.3 * moisture
    tmax = np.minimum(normal + anomaly, 53)
    tmin = tmax - np.maximum(daily_range, 1)
    dew_point = tmin - np.maximum(place["dryness"] * summer * (1 - 0.3 * moisture), 0)
    return Weather(dates, tmax, tmin, saturation_pressure(dew_point))


def _spatial_mixing(latitude: Array, longitude: Array) -> Array:
    east = (longitude[:, None] - longitude) * np.cos(np.radians(40))
    distance = _KM_A_DEGREE * np.hypot(latitude[:, None] - latitude, east)
    return np.linalg.cholesky(0.97 * np.exp(-distance / _CORRELATION_KM) + 0.03 * np.eye(len(latitude))).T


def _field(rng: np.random.Generator, mixing: Array, days: int, persistence: float) -> Array:
    """Standard normal values, each correlated with yesterday's by `persistence` and with those of areas nearby."""
    field = rng.standard_normal((days, len(mixing))) @ mixing
    field[1:] *= np.sqrt(1 - persistence**2)
    for day in range(1, days):
        field[day] += persistence * field[day - 1]
    return field

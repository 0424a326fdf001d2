"""Admissions for heat illness, from exposure and vulnerability.

The law follows what epidemiology reports: risk climbs steeply with humid heat, carries over a few days, and is higher
for the old and for outdoor workers, while people adapt in part to their own summers. It has no Gaussian season and no
heatwave kernel, so the study's target synthesis only approximates it, as it does the real world.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.sources.heat.tables import FIRST_ICD10_YEAR
from qhealth.sources.simulated_heat.people import YEARS, People
from qhealth.sources.simulated_heat.weather import Array, Weather

# At the temperature that an area is used to, which gives about 2 admissions a summer per 100,000 people.
_DAILY_RATE = 1.0e-7
_LOG_RISK_A_DEGREE = 0.22
_ADAPTATION = 0.7
_LAG_WEIGHTS = (0.55, 0.25, 0.13, 0.07)
_RISK_FROM_65, _RISK_UNDER_18, _RISK_OF_MEN, _RISK_OUTDOORS = 3.0, 0.3, 2.0, 4.0
_ICD10_CAPTURE = 1.45


def draw_admissions(
    rng: np.random.Generator, areas: pd.DataFrame, weather: Weather, people: People
) -> NDArray[np.int64]:
    """A row a day and a column an area."""
    year = weather.dates.year.to_numpy()
    row = year - YEARS[0]
    regions, members = np.unique(areas["region"].to_numpy(), return_inverse=True)
    # What no table shows: air conditioning and housing, a region's habits of coding, and the luck of a year.
    unseen = rng.normal(0, 0.2, len(areas)) + rng.normal(0, 0.15, len(regions))[members]
    unseen = unseen + rng.normal(0, 0.1, (len(YEARS), len(regions)))[:, members]
    yearly = _DAILY_RATE * people.total * _vulnerability(people) * np.exp(unseen)
    capture = np.where(year >= FIRST_ICD10_YEAR, _ICD10_CAPTURE, 1)[:, None]
    expected: Array = yearly[row] * capture * np.exp(_LOG_RISK_A_DEGREE * _excess_heat(weather))
    return rng.poisson(expected)


def _excess_heat(weather: Weather) -> Array:
    """The felt temperature of the last days, above what the area is used to."""
    # Steadman's apparent temperature in still shade, of an afternoon that a warm night has not relieved.
    felt = 0.75 * weather.tmax_c + 0.25 * weather.tmin_c + 0.0033 * weather.vp_pa - 4
    padded = np.pad(felt, ((len(_LAG_WEIGHTS) - 1, 0), (0, 0)), mode="edge")
    recent = np.lib.stride_tricks.sliding_window_view(padded, len(_LAG_WEIGHTS), axis=0) @ np.flip(_LAG_WEIGHTS)
    summer = felt[np.isin(weather.dates.month, (6, 7, 8))].mean(axis=0)
    excess: Array = recent - (_ADAPTATION * summer + (1 - _ADAPTATION) * 27)
    return excess


def _vulnerability(people: People) -> Array:
    by_age = 1 + ((_RISK_FROM_65 - 1) * people.from_65 + (_RISK_UNDER_18 - 1) * people.under_18) / people.total
    by_sex = (1 + (_RISK_OF_MEN - 1) * people.male / people.total) / 1.5
    by_work = 1 + (_RISK_OUTDOORS - 1) * people.workers[..., :2].sum(axis=2) / people.total
    vulnerability: Array = by_age * by_sex * by_work / 1.35
    return vulnerability

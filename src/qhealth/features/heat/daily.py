"""Daily weather on a grid of areas by days, and what each day means in its own area's climate."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.features.heat.settings import Season, WeatherSettings
from qhealth.sources.heat.tables import CLIMATE

Grid = NDArray[np.floating[Any]]

MONDAY = 0
# About two summers. One alone would make its own hottest days the heatwaves, however mild they were.
MIN_BASELINE_DAYS = 280
_WARM_MONTHS, _WARM_DAYS_A_YEAR = range(5, 10), 153
_AREAS_AT_ONCE, _ROWS_AT_ONCE = 128, 1_000_000
# Today's weight in a running mean, beside 1 for a full history: it only tells where the history is missing.
_WEIGHT_WITHOUT_HISTORY = 0.01


@dataclass(frozen=True)
class Weather:
    """Each grid is (areas, days), with NaN for a gap. The days run without a break, in whole weeks."""

    areas: pd.Index
    days: pd.DatetimeIndex
    grids: dict[str, Grid]

    @classmethod
    def from_table(cls, climate: pd.DataFrame, first_weekday: int = MONDAY) -> Self:
        days = pd.DatetimeIndex([])
        if len(climate):
            first, last = climate["date"].min(), climate["date"].max()
            start = first - pd.Timedelta(days=(first.day_of_week - first_weekday) % 7)
            days = pd.date_range(start, periods=((last - start).days // 7 + 1) * 7)
        areas = pd.Index(climate["area"].unique(), dtype="str", name="area")
        given = [name for name in CLIMATE.value_names if climate[name].notna().any()]
        grids = {name: np.full((len(areas), len(days)), np.nan, np.float32) for name in given}
        for row in range(0, len(climate), _ROWS_AT_ONCE):
            part = climate[row : row + _ROWS_AT_ONCE]
            cells = areas.get_indexer(pd.Index(part["area"])) * len(days) + day_numbers(part["date"], days[0])
            for name, grid in grids.items():
                grid.ravel()[cells] = part[name].to_numpy()
        return cls(areas, days, grids)

    def grid(self, name: str) -> Grid:
        """A variable that no day has takes no memory."""
        return self.grids.get(name, np.broadcast_to(np.float32(np.nan), (len(self.areas), len(self.days))))

    @property
    def tmax(self) -> Grid:
        return self.grid("tmax_c")

    @property
    def known_days(self) -> pd.DatetimeIndex:
        """Those on which some area has a maximum."""
        return self.days[np.flatnonzero(~np.isnan(self.tmax).all(axis=0))]

    def of(self, areas: pd.Index) -> Self:
        if areas.equals(self.areas):
            return self
        rows = self.areas.get_indexer(areas)
        return type(self)(self.areas[rows], self.days, {name: grid[rows] for name, grid in self.grids.items()})

    def in_batches(self) -> Iterator[Self]:
        """A few areas at a time, which bounds the memory of the work on them."""
        for start in range(0, len(self.areas), _AREAS_AT_ONCE):
            yield self.of(self.areas[start : start + _AREAS_AT_ONCE])


class Exposure(NamedTuple):
    """Grids of each day's heat. Anomalies are in standard deviations of the area's May-to-September maxima."""

    hot: NDArray[np.bool_]
    in_heatwave: NDArray[np.bool_]
    kernel: Grid
    today: Grid
    yesterday: Grid
    recent: Grid


def day_numbers(dates: pd.Series, start: pd.Timestamp) -> NDArray[np.int64]:
    return np.asarray(dates.to_numpy().astype("datetime64[D]") - np.datetime64(start.date()), dtype=np.int64)


def in_season(days: pd.DatetimeIndex, season: Season) -> NDArray[np.bool_]:
    return np.asarray((days.month >= season.first_month) & (days.month <= season.last_month))


def season_gaussian(days: pd.DatetimeIndex, season: Season) -> Grid:
    """Equation 3. Days are numbered as in a common year, so that the peak keeps its date in leap years."""
    day = np.asarray(days.day_of_year) - (days.is_leap_year & (days.month > 2))
    return np.asarray(np.exp(-0.5 * ((day - season.peak_day) / season.spread_days) ** 2))


def fit_normals(weather: Weather, years: Collection[int], percentile: float) -> pd.DataFrame:
    """Each area's `hot_above`, `warm_mean` and `warm_sd` in those years. An area with too few days has no row."""
    baseline = weather.days.year.isin(years)
    warm = weather.days.month.isin(_WARM_MONTHS)[baseline]
    normals = {}
    for area, series in zip(weather.areas, weather.tmax, strict=True):
        maxima = series[baseline].astype(float)
        known = ~np.isnan(maxima)
        summer = maxima[known & warm]
        if len(summer) >= MIN_BASELINE_DAYS and summer.std() > 0:
            # The percentile is of the whole year. A record of summers alone has left out days that were not hot.
            days_in_full = max(known.sum(), len(summer) * 365.25 / _WARM_DAYS_A_YEAR)
            share_above = (1 - percentile / 100) * days_in_full / known.sum()
            normals[area] = np.quantile(maxima[known], 1 - share_above), summer.mean(), summer.std()
    table = pd.DataFrame(list(normals.values()), columns=["hot_above", "warm_mean", "warm_sd"], dtype=float)
    return table.set_axis(pd.Index(list(normals), dtype="str", name="area"))


def exposure(weather: Weather, normals: pd.DataFrame, settings: WeatherSettings) -> Exposure:
    """Nothing here looks ahead: a heatwave starts on the day that completes its run."""
    hot_above, mean, sd = normals.loc[weather.areas, ["hot_above", "warm_mean", "warm_sd"]].to_numpy().T[..., None]
    hot = weather.tmax > hot_above
    day = np.arange(len(weather.days))
    run = day - np.maximum.accumulate(np.where(hot, -1, day), axis=1)
    kernel = _fading_sum(run == settings.heatwave.min_days, np.exp(-settings.heatwave.decay_per_day))

    today = (weather.tmax - mean) / sd
    before = np.pad(today[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)
    keep = 0.5 ** (1 / settings.acclimatisation_half_life_days)
    total, weight = ((1 - keep) * _fading_sum(grid, keep) for grid in (np.nan_to_num(before), ~np.isnan(before)))
    recent = (total + _WEIGHT_WITHOUT_HISTORY * today) / (weight + _WEIGHT_WITHOUT_HISTORY)
    yesterday = np.where(np.isnan(before), today, before)
    return Exposure(hot, run >= settings.heatwave.min_days, kernel, today, yesterday, recent)


def _fading_sum(grid: NDArray[Any], keep: float) -> Grid:
    """Each day's value plus `keep` times the day before's sum. Each pass doubles the days that a sum reaches back."""
    total, reach = grid.astype(float), 1
    while reach < total.shape[1] and keep**reach > 1e-12:
        total[:, reach:] += keep**reach * total[:, :-reach]
        reach *= 2
    return total

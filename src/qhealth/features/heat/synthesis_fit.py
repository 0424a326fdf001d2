"""Fitting the synthesis to one area's observed daily counts, and testing it on years that the fit did not see."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize, minimize_scalar
from scipy.stats import nbinom

from qhealth.features.heat.daily import Grid, Weather, exposure, fit_normals, season_gaussian
from qhealth.features.heat.observed import observed_events
from qhealth.features.heat.settings import SynthesisSettings, WeatherSettings
from qhealth.features.heat.synthesis import intensity
from qhealth.sources.heat.tables import HeatTables

# today, yesterday, recent, then the logarithms of the kernel's height, its decay and the half-life.
_START = (0.0, 0.0, 0.0, 0.0, -1.0, 2.0)
_BOUNDS = ((-5, 5), (-5, 5), (-5, 5), (-6, 4), (-3, 2), (0, 4.5))


@dataclass(frozen=True)
class Constants:
    weather: WeatherSettings
    synthesis: SynthesisSettings

    def with_values(self, values: Grid) -> Self:
        today, yesterday, recent, height, decay, half_life = map(float, (*values[:3], *np.exp(values[3:])))
        heatwave = self.weather.heatwave.model_copy(update={"decay_per_day": decay})
        return type(self)(
            self.weather.model_copy(update={"heatwave": heatwave, "acclimatisation_half_life_days": half_life}),
            self.synthesis.model_copy(
                update={"today": today, "yesterday": yesterday, "recent": recent, "heatwave_height": height}
            ),
        )


@dataclass(frozen=True)
class Series:
    """One area's weather, and its events on the same days, with NaN where there is no count."""

    weather: Weather
    events: Grid

    @classmethod
    def of(cls, tables: HeatTables) -> Self:
        weather = Weather.from_table(tables.climate)
        (events,) = observed_events(weather, tables.observed)
        return cls(weather, events)

    def fit(self, years: Collection[int], fixed: Constants) -> tuple[Constants, Grid]:
        """The likeliest constants for those years, and each day's expected share of its own year's total, in events.

        The season, the heatwave's definition and the vulnerability stay as in `fixed`. No other value there is used.
        """
        normals = fit_normals(self.weather, years, fixed.weather.heatwave.percentile)
        season = season_gaussian(self.weather.days, fixed.weather.season)
        counted = ~np.isnan(self.events + self.weather.tmax[0])
        calendar_year = np.asarray(self.weather.days.year)[counted]
        year, events = np.unique(calendar_year, return_inverse=True)[1], self.events[counted]
        seen = np.isin(calendar_year, list(years))

        def expected(constants: Constants) -> Grid:
            heat = exposure(self.weather, normals, constants.weather)
            rate = intensity(heat, season, 0.0, constants.synthesis)[0, counted]
            return np.asarray(rate * (np.bincount(year, events) / np.bincount(year, rate))[year])

        def surprise(values: Grid) -> float:
            return float(-np.average(np.log(expected(fixed.with_values(values))[seen]), weights=events[seen]))

        best = fixed.with_values(minimize(surprise, _START, method="L-BFGS-B", bounds=_BOUNDS).x)
        mean = expected(best)
        size = minimize_scalar(
            lambda size: -nbinom.logpmf(events[seen], size, size / (size + mean[seen])).sum(), bounds=(0.05, 200)
        ).x
        daily = np.full(len(counted), np.nan)
        daily[counted] = mean
        return Constants(best.weather, best.synthesis.model_copy(update={"dispersion": float(size)})), daily

    def years(self) -> list[int]:
        return sorted(set(self.weather.days.year[~np.isnan(self.events)]))

    def held_out_weeks(self, fixed: Constants) -> pd.DataFrame:
        """Each week's `observed` and `expected` events, the latter with constants fitted on all the other years."""
        expected = np.full(len(self.events), np.nan)
        for year in self.years():
            days = self.weather.days.year == year
            expected[days] = self.fit(set(self.years()) - {year}, fixed)[1][days]
        daily = pd.DataFrame({"observed": self.events, "expected": expected}, index=self.weather.days[::7].repeat(7))
        return daily.dropna().groupby(level=0).sum()

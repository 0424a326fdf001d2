"""All that is known of one country, in the form that the study works on."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from qhealth.features.heat.daily import Weather
from qhealth.features.heat.observed import first_weekday
from qhealth.sources.heat.tables import Country, HeatTables


@dataclass(frozen=True)
class Records:
    """The tidy tables, with the climate on a grid, where it takes under half the memory."""

    country: Country
    weather: Weather
    population: pd.DataFrame
    employment: pd.DataFrame
    events: pd.DataFrame
    observed: pd.DataFrame

    @classmethod
    def of(cls, tables: HeatTables) -> Self:
        weather = Weather.from_table(tables.climate, first_weekday(tables.observed))
        return cls(tables.country, weather, tables.population, tables.employment, tables.events, tables.observed)

    def in_regions(self, regions: pd.Index) -> Self:
        """Without the areas of other regions. An area in no known region stays, so that it gets listed."""
        areas = self.population["area"]
        others = set(areas) - set(areas[self.population["region"].isin(regions)])
        weather = self.weather.of(self.weather.areas[~self.weather.areas.isin(others)])
        return replace(self, weather=weather, population=self.population[~areas.isin(others)])

"""The tidy tables that every publisher's files are read into, and that users may supply themselves."""

from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from qhealth.schema import Column

Country = Literal["us", "catalonia"]
COUNTRIES: tuple[Country, ...] = ("us", "catalonia")
Outcome = Literal["hospitalizations", "emergency", "deaths"]

# Hospitals in both countries coded the summer of 2015 in ICD-9, and that of 2016 in ICD-10.
FIRST_ICD10_YEAR = 2016
# The months whose events a country's yearly total counts, unless a table says otherwise.
COUNTED_MONTHS: dict[Country, tuple[int, int]] = {"us": (5, 9), "catalonia": (1, 12)}

MAX_COUNT = 1e9

_KEY_TYPES = {"area": "str", "region": "str", "year": "int64", "date": "datetime64[s]"}


@dataclass(frozen=True)
class Layout:
    """No two rows share their `keys`. A file may lack the `optional` columns; a table in memory has them all."""

    name: str
    keys: tuple[str, ...]
    values: tuple[Column, ...]
    optional: tuple[Column, ...] = ()
    other_types: tuple[tuple[str, str], ...] = ()

    @property
    def value_names(self) -> list[str]:
        return [column.name for column in (*self.values, *self.optional)]

    @property
    def types(self) -> dict[str, str]:
        usual = {key: _KEY_TYPES[key] for key in self.keys} | dict.fromkeys(self.value_names, "float64")
        return usual | dict(self.other_types)

    def typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """This layout's columns in their order and types, with NaN in those that `table` lacks."""
        return table.reindex(columns=list(self.types)).astype(self.types)

    def empty(self) -> pd.DataFrame:
        return self.typed(pd.DataFrame({self.keys[0]: pd.Series(dtype="str")}))


def _celsius(name: str) -> Column:
    return Column(name=name, unit="°C", low=-70, high=60)


def _counts(unit: str, *names: str) -> tuple[Column, ...]:
    return tuple(Column(name=name, unit=unit, low=0, high=MAX_COUNT) for name in names)


SEXES = ("pop_male", "pop_female")
AGES = ("pop_age_0_17", "pop_age_18_64", "pop_age_65_plus")
SECTORS = ("sector_agriculture", "sector_construction", "sector_industry", "sector_services")

CLIMATE = Layout(
    "climate",
    ("area", "date"),
    (_celsius("tmax_c"), _celsius("tmin_c")),
    (
        _celsius("tmean_c"),
        Column(name="vp_pa", unit="Pa", low=0, high=10_000),
        Column(name="rh_pct", unit="%", low=0, high=100),
    ),
    # Twenty years of every US county are 23 million rows.
    (("area", "category"), *((name, "float32") for name in ("tmax_c", "tmin_c", "tmean_c", "vp_pa", "rh_pct"))),
)
# An area that straddles regions has a row for its part in each.
POPULATION = Layout("population", ("area", "region", "year"), _counts("people", "pop_total", *SEXES, *AGES))
EMPLOYMENT = Layout("employment", ("area", "year"), _counts("workers", *SECTORS))
# A total counts from the first day of `first_month` to the last day of `last_month`.
EVENTS = Layout(
    "events",
    ("region", "year"),
    _counts("events", "events"),
    (Column(name="first_month", low=1, high=12), Column(name="last_month", low=1, high=12)),
    (("first_month", "int64"), ("last_month", "int64")),
)
# A count covers `days` days, 1 or 7, from `date` on.
OBSERVED = Layout(
    "observed",
    ("area", "date"),
    _counts("events", "events"),
    (Column(name="days", low=1, high=7),),
    (("days", "int64"),),
)

LAYOUTS = (CLIMATE, POPULATION, EMPLOYMENT, EVENTS, OBSERVED)


def drop_inverted(days: pd.DataFrame) -> None:
    """In place. Where a publisher's minimum is above its maximum, there is no telling which is wrong."""
    if (inverted := days["tmin_c"] > days["tmax_c"]).any():
        days.loc[inverted, ["tmax_c", "tmin_c"]] = float("nan")


@dataclass(frozen=True)
class HeatTables:
    """One country's tables, each sorted by its keys, and empty if no file gave it.

    `area` is a county's five-digit FIPS code or a comarca's two digits, and `region` a state's or a province's two.
    NaN is a value that is suppressed or unknown, never a zero. `notes` say what was missing, estimated or set aside.
    """

    country: Country
    climate: pd.DataFrame
    population: pd.DataFrame
    employment: pd.DataFrame
    events: pd.DataFrame
    observed: pd.DataFrame
    simulated: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def empty(cls, country: Country) -> Self:
        return cls(country, CLIMATE.empty(), POPULATION.empty(), EMPLOYMENT.empty(), EVENTS.empty(), OBSERVED.empty())

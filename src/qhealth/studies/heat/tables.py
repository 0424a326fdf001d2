"""The tidy tables on disk, between the stage that loads them and the one that harmonises them."""

import pandas as pd

from qhealth.schema import Record
from qhealth.sources.heat.tables import LAYOUTS, Country, HeatTables
from qhealth.studies.heat.files import TABLES

FACTS = TABLES / "facts.json"


class TableFacts(Record):
    source: str


def write_tables(tables: HeatTables) -> None:
    TABLES.mkdir(parents=True, exist_ok=True)
    for layout in LAYOUTS:
        getattr(tables, layout.name).to_parquet(TABLES / f"{tables.country}_{layout.name}.parquet", index=False)


def read_tables(country: Country) -> HeatTables:
    tables = (layout.typed(pd.read_parquet(TABLES / f"{country}_{layout.name}.parquet")) for layout in LAYOUTS)
    climate, population, employment, events, observed = tables
    return HeatTables(country, climate, population, employment, events, observed)

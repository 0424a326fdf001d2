"""The tables that the stages leave on disk for each other."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from qhealth.schema import Record
from qhealth.sources.heat.tables import LAYOUTS, Country, HeatTables
from qhealth.studies.heat.files import ROWS, TABLES
from qhealth.writing import new_file

FACTS = TABLES / "facts.json"
HELD_OUT = "test", "transfer"


class TableFacts(Record):
    source: str


def write_table(file: Path, table: pd.DataFrame) -> None:
    """An index is kept if it has a name."""
    with new_file(file) as draft:
        table.to_parquet(draft, index=table.index.name is not None)


def write_tables(tables: HeatTables) -> None:
    for layout in LAYOUTS:
        write_table(TABLES / f"{tables.country}_{layout.name}.parquet", getattr(tables, layout.name))


def read_tables(country: Country) -> HeatTables:
    tables = (layout.typed(_read(TABLES / f"{country}_{layout.name}.parquet")) for layout in LAYOUTS)
    climate, population, employment, events, observed = tables
    return HeatTables(country, climate, population, employment, events, observed)


def read_rows(*parts: str) -> pd.DataFrame:
    """The area-weeks of those parts."""
    return _read(ROWS, [("part", "in", parts)])


def _read(path: Path, filters: list[tuple[str, str, tuple[str, ...]]] | None = None) -> pd.DataFrame:
    """Arrow gives up each column as it is converted. `pd.read_parquet` would hold the table three times over."""
    table: pd.DataFrame = pyarrow.parquet.read_table(path, filters=filters).to_pandas(
        split_blocks=True, self_destruct=True
    )
    pa.default_memory_pool().release_unused()
    return table

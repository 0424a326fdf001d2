"""Write simulated events as MIMIC-IV's tables, in Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from qhealth.sources.mimic.tables import COLUMNS_READ, Table
from qhealth.sources.simulated_icu.draws import DAY, Array, Stays
from qhealth.writing import new_file

# Columns as arrays or single values. `row` says whose each event is, and times are minutes from that ICU entry.
type Events = dict[str, Any]

_ARROW_TYPES = {
    "INTEGER": pa.int32(),
    "DOUBLE PRECISION": pa.float64(),
    "TIMESTAMP": pa.timestamp("us"),
    "DATE": pa.date32(),
    "TEXT": pa.string(),
}
# Small, so that a reader of some patients can skip the groups of the others.
_ROW_GROUP = 1 << 15


def labels(options: Sequence[str], picks: Array) -> pa.Array:
    """`options[pick]` for each pick; far quicker than converting an array of NumPy strings."""
    return pa.array(options).take(picks.astype(np.int64))


def identifiers(stays: Stays) -> Stays:
    rows = np.arange(len(stays["person"]))
    return {"subject_id": 10_000_000 + stays["person"], "hadm_id": 20_000_000 + rows, "stay_id": 30_000_000 + rows}


def file_of(folder: Path, table: Table) -> Path:
    return folder / table.module / f"{table.name}.parquet"


def record(folder: Path, stays: Stays, name: str, batches: Iterable[Events]) -> None:
    """Write one table, leaving out the events of stays that never happened. A column that a batch lacks is missing."""
    table = next(table for table in COLUMNS_READ if table.name == name)
    keys = ("subject_id", "hadm_id") if table.module == "icu" else ()
    columns = dict.fromkeys((*keys, *COLUMNS_READ[table]))
    schema = pa.schema({column: _ARROW_TYPES[table.type_of(column)] for column in columns})
    path = file_of(folder, table)
    # Ids rise and times are near each other, so their differences are small and quick to write.
    whole_numbers = [column for column in columns if table.type_of(column) in ("INTEGER", "TIMESTAMP")]
    layout = {
        "use_dictionary": [column for column in columns if table.type_of(column) == "TEXT"],
        "column_encoding": dict.fromkeys(whole_numbers, "DELTA_BINARY_PACKED"),
        "write_statistics": whole_numbers,
    }
    with new_file(path) as draft, pyarrow.parquet.ParquetWriter(draft, schema, **layout) as writer:
        for events in _row_groups(batches):
            batch = pa.table([_column(stays, table, events, field) for field in schema], schema=schema)
            writer.write_table(batch.filter(stays["happened"][events["row"]]))


def _row_groups(batches: Iterable[Events]) -> Iterator[Events]:
    for events in batches:
        for start in range(0, len(events["row"]), _ROW_GROUP):
            part = slice(start, start + _ROW_GROUP)
            yield {name: values if np.isscalar(values) else values[part] for name, values in events.items()}


def _column(stays: Stays, table: Table, events: Events, field: pa.Field) -> pa.Array:
    rows = events["row"]
    values = events.get(field.name)
    if values is None and field.name in ("subject_id", "hadm_id", "stay_id"):
        values = stays[field.name][rows]
    if values is None:
        return pa.nulls(len(rows), field.type)
    if table.type_of(field.name) in ("TIMESTAMP", "DATE"):
        minutes = np.rint(stays["intime"][rows] + values)
        ticks = minutes // DAY if field.type == pa.date32() else minutes * 60_000_000
        return pa.array(ticks, from_pandas=True).cast(f"int{field.type.bit_width}", safe=False).cast(field.type)
    if np.isscalar(values):
        return pa.repeat(pa.scalar(values, field.type), len(rows))
    return (values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)).cast(field.type)

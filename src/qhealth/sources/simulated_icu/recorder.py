"""Write simulated events as MIMIC-IV's tables, in Parquet."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from qhealth.sources.mimic.tables import COLUMNS_READ, Table
from qhealth.sources.simulated_icu.draws import DAY, Array, Stays

# Columns as arrays or single values. `row` says whose each event is, and times are minutes from that ICU entry.
Events: TypeAlias = dict[str, Any]

_ARROW_TYPES = {
    "INTEGER": pa.int32(),
    "DOUBLE PRECISION": pa.float64(),
    "TIMESTAMP": pa.timestamp("us"),
    "DATE": pa.date32(),
    "TEXT": pa.string(),
}


def labels(options: Sequence[str], picks: Array) -> pa.Array:
    """`options[pick]` for each pick; far quicker than converting an array of NumPy strings."""
    return pa.array(options).take(picks.astype(np.int64))


def identifiers(stays: Stays) -> Stays:
    rows = np.arange(len(stays["person"]))
    return {"subject_id": 10_000_000 + stays["person"], "hadm_id": 20_000_000 + rows, "stay_id": 30_000_000 + rows}


def record(folder: Path, stays: Stays, name: str, batches: Iterable[Events]) -> None:
    """Write one table, leaving out the events of stays that never happened. A column that a batch lacks is missing."""
    table = next(table for table in COLUMNS_READ if table.name == name)
    keys = ("subject_id", "hadm_id") if table.module == "icu" else ()
    columns = dict.fromkeys((*keys, *COLUMNS_READ[table]))
    schema = pa.schema({column: _ARROW_TYPES[table.type_of(column)] for column in columns})
    path = folder / table.module / f"{name}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    with pyarrow.parquet.ParquetWriter(path, schema, write_statistics=False) as writer:
        for events in batches:
            batch = pa.table([_column(stays, table, events, field) for field in schema], schema=schema)
            writer.write_table(batch.filter(stays["happened"][events["row"]]))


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

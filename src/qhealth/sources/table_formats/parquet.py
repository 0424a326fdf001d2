"""Parquet, whose columns keep their types."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from qhealth.sources.table_formats.origin import Origin


def read_parquet(origin: Origin, cells_at_once: float) -> Iterator[pd.DataFrame]:
    with pyarrow.parquet.ParquetFile(origin.source, pre_buffer=False, buffer_size=1 << 16) as file:
        rows, schema = file.metadata.num_rows, file.schema_arrow
        origin.check_shape(rows, len(schema))
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        origin.check_unpacked(sum(group.total_byte_size for group in groups))
        whole = rows * len(schema) <= cells_at_once
        first = 0
        for part in [file.read()] if whole else file.iter_batches(max(1, int(cells_at_once) // len(schema))):
            # As floats, which a gap would make of them, long ids would lose their last digits.
            gapped = {column.type: pd.Int64Dtype() for column in part.columns if _has_gaps_in_integers(column)}
            cells = part.to_pandas(ignore_metadata=True, types_mapper=gapped.get)
            for name, values in _counted_indexes(schema).items():
                cells.insert(0, name, values[first : first + len(part)], allow_duplicates=True)
            cells.index += first + 1
            first += len(part)
            yield cells


def _has_gaps_in_integers(column: pa.Array) -> bool:
    return bool(column.type == pa.int64() and column.null_count)


def _counted_indexes(schema: pa.Schema) -> dict[str, range]:
    """pandas stores an index of consecutive ids as its ends alone."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    return {
        index["name"]: range(index["start"], index["stop"], index["step"])
        for index in indexes
        if isinstance(index, dict) and index["name"]
    }

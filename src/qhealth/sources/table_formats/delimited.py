"""UTF-8 text separated by commas, semicolons, tabs or bars, with every cell as text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from qhealth.errors import InputError
from qhealth.sources.table_formats.header import Header
from qhealth.sources.table_formats.origin import Origin

_FURTHER_LINE = r"[\r\n]\s*\S"


def read_text(origin: Origin, header: Header, rows_at_once: float) -> Iterator[pd.DataFrame]:
    """A row of the wrong length is skipped if it is blank, and else refused."""
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.replace(header.delimiter, "").strip():
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    try:
        with origin.open() as stream:
            reader = pyarrow.csv.open_csv(stream, **csv_options(header, header.row, {}, judge))
            next_row = header.row + 1
            for columns in _gathered(reader, rows_at_once):
                count = len(columns[0])
                rows: pd.Index = pd.RangeIndex(next_row, next_row + count + len(skipped))
                if skipped:
                    rows = rows.difference(skipped)[:count]
                next_row = rows[-1] + 1 if count else next_row
                skipped[:] = [number for number in skipped if number >= next_row]
                cells, filled = stripped_cells(origin, header, header.names, columns, rows)
                if len(columns) == 1:
                    # With one column, an empty line among the values is a row whose value is missing.
                    filled = np.logical_or.accumulate(filled[::-1])[::-1]
                yield cells if filled.all() else cells[filled]
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        raise InputError(
            f"{origin.path}, row {ragged[0].number}: {ragged[0].actual_columns} cells, but the header in row "
            f"{header.row} has {len(header.names)}. Is the file cut short, or a {header.delimiter!r} inside a value "
            "not in quotes?"
        ) from error


def csv_options(
    header: Header,
    skip_rows: int,
    types: Mapping[Any, pa.DataType],
    judge: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
    **conversion: Any,
) -> dict[str, Any]:
    """For Arrow's reader. Columns are named by their positions, and are text unless they are in `types`."""
    text = {str(position): pa.large_string() for position in range(len(header.names))}
    return {
        # One thread, or the reader does not know the numbers of ragged rows.
        "read_options": pyarrow.csv.ReadOptions(skip_rows=skip_rows, column_names=list(text), use_threads=False),
        "parse_options": pyarrow.csv.ParseOptions(
            delimiter=header.delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=judge
        ),
        "convert_options": pyarrow.csv.ConvertOptions(column_types={**text, **types}, **conversion),
        # Arrow's own pool takes more memory for many small arrays, and longer to get it.
        "memory_pool": pa.system_memory_pool(),
    }


def stripped_cells(
    origin: Origin, header: Header, names: Sequence[str], columns: list[pa.ChunkedArray], rows: pd.Index
) -> tuple[pd.DataFrame, np.ndarray]:
    """The cells with no spaces around them, and which rows have anything in them."""
    filled = np.zeros(len(rows), dtype=bool)
    # In place, which frees each column once it is stripped: twenty years of every county's weather are 2 GB of text.
    for position, name in enumerate(names):
        if _may_have_spaces(columns[position]):
            _refuse_swallowed_rows(origin, header, columns[position].to_pandas().set_axis(rows).rename(name))
            columns[position] = pc.utf8_trim_whitespace(columns[position], memory_pool=pa.system_memory_pool())
        if not filled.all():
            filled |= pc.binary_length(columns[position]).to_numpy() > 0
    cells = pd.DataFrame(
        {at: pd.array(column, "str", copy=False) for at, column in enumerate(columns)}, rows, copy=False
    )
    cells.columns = pd.Index(list(names), dtype="str")
    return cells, filled


def _gathered(reader: pa.RecordBatchReader, rows_at_once: float) -> Iterator[list[pa.ChunkedArray]]:
    """The columns of each part in turn. The last part may have no rows."""
    batches: list[pa.RecordBatch] = []

    def taken() -> list[pa.ChunkedArray]:
        columns: list[pa.ChunkedArray] = pa.Table.from_batches(batches, reader.schema).columns
        batches.clear()
        return columns

    rows = 0
    for batch in reader:
        if rows >= rows_at_once:
            yield taken()
            rows = 0
        batches.append(batch)
        rows += len(batch)
    yield taken()


def _may_have_spaces(column: pa.ChunkedArray) -> bool:
    # As signed bytes, whatever is not ASCII is below the space too.
    content = np.frombuffer(b"".join(chunk.buffers()[2] or b"" for chunk in column.chunks), np.int8)
    return bool(content.min(initial=127) <= ord(" "))


def _refuse_swallowed_rows(origin: Origin, header: Header, column: pd.Series) -> None:
    """A stray quote makes one cell of the rows that follow it, which shows as a row's worth of delimiters a line."""
    for row, cell in column[column.str.contains(_FURTHER_LINE)].items():
        if cell.count(header.delimiter) >= (len(header.names) - 1) * len(re.findall(_FURTHER_LINE, cell)):
            raise InputError(
                f'{origin.path}, row {row}, column {column.name}: a quotation mark (") opens here and takes in the '
                "rows below. Remove it, or the line breaks in that cell."
            )

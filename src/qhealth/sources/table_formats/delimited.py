"""UTF-8 text separated by commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from qhealth.errors import InputError
from qhealth.sources.table_formats.names import ROWS_TO_FIND_HEADER_IN, count_known, key
from qhealth.sources.table_formats.origin import MAX_FILE_BYTES, MEGABYTE, Origin

_FURTHER_LINE = r"[\r\n]\s*\S"
_DELIMITERS = ",;\t|"
_VISIBLE_ASCII = bytes(range(33, 127))


class Header(NamedTuple):
    row: int
    delimiter: str
    names: list[str]


def find_header(origin: Origin, names: Sequence[str]) -> Header:
    """The row and delimiter that reveal the most names, which passes over any title above the header."""
    start = origin.read(MEGABYTE)
    whole_lines = start.splitlines(keepends=True)[: -1 if len(start) == MEGABYTE else None]
    lines = [line.decode("utf-8-sig") for line in whole_lines[:ROWS_TO_FIND_HEADER_IN]]
    if start and not lines:
        raise InputError(f"{origin.path} starts with a line of over 1 MB, which is the limit for a row.")
    if not "".join(lines).strip():
        raise InputError(f"{origin.path} is empty.")
    keys, readings = set(map(key, names)), []
    for delimiter in _DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        # With the wrong delimiter, a wide row is one cell, and longer than the reader takes.
        with suppress(csv.Error):
            for cells in reader:
                readings.append(Header(reader.line_num, delimiter, cells))
    if not readings:
        raise InputError(f"{origin.path} has no header: its first line is too long to be a column's name.")
    return max(readings, key=lambda at: (count_known(at.names, keys), len(at.names) > 1, -at.row))


def read_delimited(origin: Origin, header: Header, cells_at_once: float) -> Iterator[pd.DataFrame]:
    width = len(header.names)
    origin.check_shape(0, width)
    positions = [str(position) for position in range(width)]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    if not _has_rows(origin, header):
        yield pd.DataFrame(columns=header.names, dtype="str")
        return
    with origin.open() as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            # One thread, or the reader does not know the numbers of ragged rows.
            pyarrow.csv.ReadOptions(skip_rows=header.row, column_names=positions, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.large_string())),
        )
        next_row = header.row + 1
        # The one column's empty lines count as rows unless they end the file, so it is read whole.
        for columns in _gathered(origin, reader, cells_at_once if width > 1 else np.inf):
            _refuse_ragged_rows(origin, header, ragged)
            count = len(columns[0])
            numbers: pd.Index = pd.RangeIndex(next_row, next_row + count + len(ragged))
            if ragged:
                numbers = numbers.difference([row.number for row in ragged])[:count]
            next_row = numbers[-1] + 1 if count else next_row
            ragged[:] = [row for row in ragged if row.number >= next_row]
            yield _filled_rows(origin, header, columns, numbers)


def characters(column: pa.ChunkedArray) -> Iterator[bytes]:
    """The text of all the cells, run together. A search of it is far quicker than one of each cell."""
    return (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)


def _has_rows(origin: Origin, header: Header) -> bool:
    return len(origin.read(2 * MEGABYTE).splitlines()) > header.row


def _gathered(origin: Origin, reader: pa.RecordBatchReader, cells_at_once: float) -> Iterator[list[pa.ChunkedArray]]:
    """The columns of each part in turn. The last part may have no rows."""
    batches: list[pa.RecordBatch] = []
    width, rows, given, unpacked = len(reader.schema), 0, 0, 0

    def taken() -> list[pa.ChunkedArray]:
        columns: list[pa.ChunkedArray] = pa.Table.from_batches(batches, reader.schema).columns
        batches.clear()
        return columns

    for batch in reader:
        if (rows - given) * width >= cells_at_once:
            yield taken()
            given = rows
        batches.append(batch)
        rows += len(batch)
        origin.check_shape(rows, width)
        # A compressed file's own size says little. Arrow adds 8 bytes to each cell's text.
        unpacked += batch.nbytes - 8 * width * len(batch)
        origin.check_size(unpacked, MAX_FILE_BYTES, "an unpacked table", "Split it.")
    yield taken()


def _refuse_ragged_rows(origin: Origin, header: Header, ragged: list[pyarrow.csv.InvalidRow]) -> None:
    for row in ragged:
        if row.text.replace(header.delimiter, "").strip():
            raise InputError(
                f"{origin.path}, row {row.number}: {row.actual_columns} cells, but the header in row {header.row} has "
                f"{row.expected_columns}. Is the file cut short, or a {header.delimiter!r} inside a value not in "
                "quotes?"
            )


def _filled_rows(origin: Origin, header: Header, columns: list[pa.ChunkedArray], numbers: pd.Index) -> pd.DataFrame:
    filled = np.zeros(len(numbers), dtype=bool)
    # In place, which frees each column once it is stripped: twenty years of every county's weather are 2 GB of text.
    for position, name in enumerate(header.names):
        if any(text.translate(None, _VISIBLE_ASCII) for text in characters(columns[position])):
            _refuse_swallowed_rows(origin, header, columns[position].to_pandas().set_axis(numbers).rename(name))
            columns[position] = pc.utf8_trim_whitespace(columns[position])
        if not filled.all():
            filled |= pc.binary_length(columns[position]).to_numpy() > 0
    if len(columns) == 1:
        # With one column, an empty line among the values is a row whose value is missing.
        filled = np.logical_or.accumulate(filled[::-1])[::-1]
    cells: pd.DataFrame = pa.table(columns, names=list(map(str, range(len(columns))))).to_pandas()
    cells.index, cells.columns = numbers, pd.Index(header.names)
    return cells if filled.all() else cells[filled]


def _refuse_swallowed_rows(origin: Origin, header: Header, column: pd.Series) -> None:
    """A stray quote makes one cell of the rows that follow it, which shows as a row's worth of delimiters a line."""
    for row, cell in column[column.str.contains(_FURTHER_LINE)].items():
        if cell.count(header.delimiter) >= (len(header.names) - 1) * len(re.findall(_FURTHER_LINE, cell)):
            raise InputError(
                f'{origin.path}, row {row}, column {column.name}: a quotation mark (") opens here and takes in the '
                "rows below. Remove it, or the line breaks in that cell."
            )

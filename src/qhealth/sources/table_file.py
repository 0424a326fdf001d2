"""The one reader of users' tables: it finds the header and the columns, and leaves each cell as it was typed."""

import csv
import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from qhealth.errors import InputError

_FURTHER_LINE = r"[\r\n]\s*\S"
_DELIMITERS = ",;\t|"
_ROWS_TO_FIND_HEADER_IN = 50


@dataclass(frozen=True)
class TableFile:
    """`cells` is indexed by row number as a spreadsheet shows it. Parquet columns keep their types; others are text."""

    path: Path
    cells: pd.DataFrame
    delimiter: str = ","

    def error(self, bad: pd.Series, cause: str) -> InputError:
        """Name the first cell that `bad`, a mask named after its column, marks."""
        row, others = bad.index[bad][0], int(bad.sum()) - 1
        cell = self.cells[str(bad.name)][row]
        shown = "an empty cell" if pd.isna(cell) or cell == "" else repr(str(cell)[:40])
        more = f" The same goes for {others:,} more in that column." if others else ""
        return InputError(f"{self.path}, row {row}, column {bad.name}: {shown} {cause}.{more}")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> TableFile:
    """Read Parquet, or delimited UTF-8 text that may be compressed. Empty rows are dropped.

    The named columns are found whatever their letter case and spacing, and take the names given here.
    """
    try:
        if path.suffix.lower() == ".parquet":
            cells, delimiter = pd.read_parquet(path), ","
            cells = cells.reset_index(drop=cells.index.names == [None])
            cells.index += 1
        else:
            cells, delimiter = _read_text(path, [*required, *optional])
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as Parquet.") from error
    except (OSError, pa.ArrowException, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error
    cells.columns = pd.Index(_match_names(path, [str(name) for name in cells.columns], required, optional))
    return TableFile(path, cells.loc[:, cells.columns != ""], delimiter)


def _key(name: str) -> str:
    return re.sub(r"[\s_\-]+", "_", name.strip().casefold())


def _find_header(path: Path, names: Sequence[str]) -> tuple[int, str, list[str]]:
    """The row and delimiter that reveal the most names, which passes over any title above the header."""
    with pa.input_stream(path) as stream:
        start = stream.read(1 << 20).splitlines(keepends=True)[:_ROWS_TO_FIND_HEADER_IN]
    lines = [line.decode("utf-8-sig") for line in start]
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty.")
    keys = {_key(name) for name in names}
    readers = {delimiter: csv.reader(lines, delimiter=delimiter, skipinitialspace=True) for delimiter in _DELIMITERS}
    readings = ((reader.line_num, delimiter, cells) for delimiter, reader in readers.items() for cells in reader)
    return max(readings, key=lambda at: (len(keys.intersection(map(_key, at[2]))), len(at[2]) > 1, -at[0]))


def _read_text(path: Path, names: Sequence[str]) -> tuple[pd.DataFrame, str]:
    header_row, delimiter, header = _find_header(path, names)
    positions = [str(position) for position in range(len(header))]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        path,
        # One thread, or the reader does not know the numbers of ragged rows.
        pyarrow.csv.ReadOptions(skip_rows=header_row, column_names=positions, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
    )
    for row in ragged:
        if row.text.replace(delimiter, "").strip():
            raise InputError(
                f"{path}, row {row.number}: {row.actual_columns} cells, but the header in row {header_row} has "
                f"{row.expected_columns}. Is the file cut short, or a {delimiter!r} inside a value not in quotes?"
            )
    numbers = pd.RangeIndex(header_row + 1, header_row + 1 + len(table) + len(ragged))
    index = numbers.difference([row.number for row in ragged]) if ragged else numbers
    # A column at a time, each freed once it is stripped: twenty years of every county's weather are 2 GB of text.
    columns = dict(zip(positions, table.columns, strict=True))
    del table
    for position, name in zip(positions, header, strict=True):
        column = columns[position].to_pandas().set_axis(index).rename(name)
        _refuse_swallowed_rows(path, column, delimiter, len(header))
        columns[position] = column.str.strip()
    cells = pd.DataFrame(columns, copy=False)
    cells.columns = pd.Index(header)
    filled = (cells != "").any(axis=1)
    if len(header) == 1:
        # With one column, an empty line among the values is a row whose value is missing.
        filled = filled[::-1].cummax()[::-1]
    return cells if filled.all() else cells[filled], delimiter


def _refuse_swallowed_rows(path: Path, column: pd.Series, delimiter: str, width: int) -> None:
    """A stray quote makes one cell of the rows that follow it, which shows as a row's worth of delimiters a line."""
    for row, cell in column[column.str.contains(_FURTHER_LINE)].items():
        if cell.count(delimiter) >= (width - 1) * len(re.findall(_FURTHER_LINE, cell)):
            raise InputError(
                f'{path}, row {row}, column {column.name}: a quotation mark (") opens here and takes in the rows '
                "below. Remove it, or the line breaks in that cell."
            )


def _match_names(path: Path, found: list[str], required: Sequence[str], optional: Sequence[str]) -> list[str]:
    wanted = {_key(name): name for name in (*required, *optional)}
    names = [wanted.get(_key(name), name.strip()) for name in found]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path} has more than one column named {repeated[0]}. Keep one.")
    if absent := [name for name in required if name not in names]:
        unused = {_key(name): name for name in names if name not in wanted.values()}
        hints = (
            f"{name} (misspelt as {unused[close[0]]!r}?)"
            if (close := difflib.get_close_matches(_key(name), unused, n=1, cutoff=0.8))
            else name
            for name in absent[:8]
        )
        more = f" and {len(absent) - 8} more" if len(absent) > 8 else ""
        raise InputError(f"{path} has no column for {', '.join(hints)}{more}.")
    return names

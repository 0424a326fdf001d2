"""The one reader of users' tables: it finds the header and the columns, and leaves each cell as it was typed."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from qhealth.errors import InputError
from qhealth.sources.table_formats.delimited import find_header, read_delimited
from qhealth.sources.table_formats.names import key, match_names, resembling
from qhealth.sources.table_formats.origin import Origin
from qhealth.sources.table_formats.parquet import read_parquet
from qhealth.sources.table_formats.records import read_json
from qhealth.sources.table_formats.workbook import read_workbook

CELLS_AT_ONCE = 4_000_000
# Standard input has no name to tell its format by.
_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))')
_ID_COLUMN = re.compile(r"(?i:id|mrn|patient|(record|patient|subject|stay)id|.*[ _.\-]id)|.*[a-z]I[dD]")


@dataclass(frozen=True)
class TableFile:
    """`cells` is indexed by row number as a spreadsheet shows it. Only text files have nothing but text in them."""

    path: Path
    cells: pd.DataFrame
    delimiter: str = ","

    def error(self, bad: pd.Series, cause: str) -> InputError:
        """Name the first cell that `bad`, a mask named after its column, marks."""
        row, others = bad.index[bad][0], int(bad.sum()) - 1
        cell = self.cells[str(bad.name)][row]
        shown = "an empty cell" if pd.isna(cell) or str(cell) == "" else repr(str(cell)[:40])
        more = f" The same goes for {others:,} more in that column." if others else ""
        return InputError(f"{self.path}, row {row}, column {bad.name}: {shown} {cause}.{more}")


def is_id_column(name: str) -> bool:
    return bool(_ID_COLUMN.fullmatch(name))


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> TableFile:
    """Read delimited UTF-8 text that may be compressed, Parquet, JSON or Excel. The path `-` is standard input.

    The named columns are found whatever their letter case and spacing, and take the names given here.
    """
    (file,) = _read(path, required, optional, math.inf)
    return file


def read_parts(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[TableFile]:
    """The same rows in one or more parts, so that a large text or Parquet file need not fit in memory."""
    return _read(path, required, optional, CELLS_AT_ONCE)


def one_row(origin: str, values: Sequence[tuple[str, str]], names: Sequence[str], optional: Sequence[str]) -> TableFile:
    """A row from names and values. What is left out of `names` is empty, unless a strange name may mean it."""
    known, given = set(map(key, [*names, *optional])), {key(name) for name, _ in values}
    left_out = [name for name in names if key(name) not in given]
    for name, _ in values:
        if left_out and key(name) not in known and not is_id_column(name.strip()):
            hint = f" Is it a misspelt {meant}?" if (meant := resembling(name, left_out)) else ""
            raise InputError(f"{origin}: the model has no input named {name!r}.{hint} `qhealth describe` lists them.")
    header = match_names(Path(origin), [name for name, _ in values], [], [*optional, *names])
    row = dict.fromkeys(names, "") | {name: value.strip() for name, (_, value) in zip(header, values, strict=True)}
    return TableFile(Path(origin), pd.DataFrame(row, index=[1], dtype="str"))


def _read(path: Path, required: Sequence[str], optional: Sequence[str], cells_at_once: float) -> Iterator[TableFile]:
    try:
        origin = Origin.of(path)
        path = origin.path
        parts, delimiter = _parts(origin, required, optional, cells_at_once)
        for cells in parts:
            cells.columns = pd.Index(match_names(path, map(str, cells.columns), required, optional))
            yield TableFile(path, cells.loc[:, cells.columns != ""], delimiter)
    except InputError:
        raise
    except (OSError, ValueError, RecursionError, pa.ArrowException) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as Excel or Parquet.") from error
        raise InputError(f"{path} cannot be read as a table: {error}") from error


def _parts(
    origin: Origin, required: Sequence[str], optional: Sequence[str], cells_at_once: float
) -> tuple[Iterable[pd.DataFrame], str]:
    start, names = origin.read(1024), [*required, *optional]
    if start.startswith(_OLD_EXCEL):
        raise InputError(f"{origin.path} is an .xls file or has a password. Save it as a plain .xlsx workbook, or CSV.")
    if start.startswith(_PARQUET):
        return read_parquet(origin, cells_at_once), ","
    if start.startswith(_ZIP):
        return [read_workbook(origin, names)], ","
    if _JSON.match(start):
        return [read_json(origin, names)], ","
    header = find_header(origin, names)
    # Before the rows, so that a file of something else is refused at once, and for the right reason.
    match_names(origin.path, header.names, required, optional)
    return read_delimited(origin, header, cells_at_once), header.delimiter

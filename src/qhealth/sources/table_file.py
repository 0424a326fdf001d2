"""The one reader of users' tables: it finds the header and the columns, and leaves each cell as it was typed."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from qhealth.errors import InputError
from qhealth.sources.table_formats.delimited import read_text
from qhealth.sources.table_formats.delimited_floats import certain_mark, read_floats
from qhealth.sources.table_formats.header import Header, find_header
from qhealth.sources.table_formats.lines import survey
from qhealth.sources.table_formats.names import key, match_names, resembling
from qhealth.sources.table_formats.origin import Origin
from qhealth.sources.table_formats.records import read_json

CELLS_AT_ONCE = 4_000_000
# Standard input has no name to tell its format by.
_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*(\{|\[|\]\s*$))')
_ID_COLUMN = re.compile(r"(?i:id|mrn|patient|(record|patient|subject|stay)id|.*[ _.\-]id)|.*[a-z]I[dD]")


class Converted(NamedTuple):
    """Of a text file whose numbers were read straight into floats."""

    decimal_mark: str
    # Reads a row's cell again, for a message to quote it as it was typed.
    text_at: Callable[[int, str], object]


@dataclass(frozen=True)
class TableFile:
    """`cells` is indexed by row number as a spreadsheet shows it. A text file's are text, unless `converted`."""

    path: Path
    cells: pd.DataFrame
    delimiter: str = ","
    converted: Converted | None = None

    def error(self, bad: pd.Series, cause: str) -> InputError:
        """Name the first cell that `bad`, a mask named after its column, marks."""
        row, others = bad.index[bad][0], int(bad.sum()) - 1
        cell: Any = self.converted.text_at(row, str(bad.name)) if self.converted else self.cells[str(bad.name)][row]
        shown = "an empty cell" if pd.isna(cell) or str(cell) == "" else repr(str(cell)[:40])
        more = f" The same goes for {others:,} more in that column." if others else ""
        return InputError(f"{self.path}, row {row}, column {bad.name}: {shown} {cause}.{more}")


def is_id_column(name: str) -> bool:
    return bool(_ID_COLUMN.fullmatch(name))


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), numbers: Sequence[str] = ()
) -> TableFile:
    """Read delimited UTF-8 text that may be compressed, Parquet, JSON or Excel. The path `-` is standard input.

    The named columns are found whatever their letter case and spacing, and take the names given here.
    `numbers` are all those that one `parse_columns` will read as numbers, if their text is of no other use. Naming
    them changes no result, and about halves the time and the memory.
    """
    (file,) = _read(path, required, optional, numbers, math.inf)
    return file


def read_parts(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), numbers: Sequence[str] = ()
) -> Iterator[TableFile]:
    """The same rows in one or more parts, so that a large text or Parquet file need not fit in memory."""
    return _read(path, required, optional, numbers, CELLS_AT_ONCE)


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


def _read(
    path: Path, required: Sequence[str], optional: Sequence[str], numbers: Sequence[str], cells_at_once: float
) -> Iterator[TableFile]:
    try:
        origin = Origin.of(path)
        path, names = origin.path, [*required, *optional]
        if (typed := _typed_parts(origin, names, cells_at_once)) is not None:
            for cells in typed:
                cells.columns = pd.Index(match_names(path, map(str, cells.columns), required, optional))
                yield TableFile(path, _named(cells))
            return
        header = find_header(origin, names)
        # Before the rows, so that a file of something else is refused at once, and for the right reason.
        header = header._replace(names=match_names(path, header.names, required, optional))
        for cells, converted in _delimited_parts(origin, header, numbers, cells_at_once):
            yield TableFile(path, _named(cells), header.delimiter, converted)
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(
            f"{path} does not fit in this machine's memory. Remove unused columns, or split it."
        ) from error
    except (OSError, ValueError, RecursionError, pa.ArrowException) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as Excel or Parquet.") from error
        raise InputError(f"{path} cannot be read as a table: {error}") from error


def _named(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.drop(columns="") if "" in cells else cells


def _delimited_parts(
    origin: Origin, header: Header, numbers: Sequence[str], cells_at_once: float
) -> Iterator[tuple[pd.DataFrame, Converted | None]]:
    width, last_row = len(header.names), 0
    if not (cuts := survey(origin, header)):
        yield pd.DataFrame(columns=header.names, dtype="str"), None
        return

    def text_at(row: int, name: str) -> object:
        return next(part[name][row] for part in read_text(origin, header, CELLS_AT_ONCE / width) if row in part.index)

    # The one column's empty lines count as rows unless they end the file, so it is read whole.
    rows_at_once = cells_at_once / width if width > 1 else math.inf
    numbers = [name for name in numbers if name in header.names]
    if numbers and (mark := certain_mark(header, numbers)):
        with suppress(ValueError):
            for cells in read_floats(origin, header, cuts, rows_at_once, numbers, mark):
                last_row = cells.index[-1]
                yield cells, Converted(mark, text_at)
            return
    for cells in read_text(origin, header, rows_at_once):
        if not last_row or (len(cells) and cells.index[-1] > last_row):
            yield cells.loc[last_row + 1 :], None


def _typed_parts(origin: Origin, names: Sequence[str], cells_at_once: float) -> Iterable[pd.DataFrame] | None:
    """None for delimited text, which need not load the other formats' libraries."""
    start = origin.read(1024)
    if start.startswith(_OLD_EXCEL):
        raise InputError(f"{origin.path} is an .xls file or has a password. Save it as a plain .xlsx workbook, or CSV.")
    if start.startswith(_PARQUET):
        from qhealth.sources.table_formats.parquet import read_parquet

        return read_parquet(origin, cells_at_once)
    if start.startswith(_ZIP):
        from qhealth.sources.table_formats.workbook import read_workbook

        return [read_workbook(origin, names)]
    return [read_json(origin, names)] if _JSON.match(start) else None

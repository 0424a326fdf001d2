"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from operator import itemgetter

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from qhealth.errors import InputError
from qhealth.sources.table_formats.names import ROWS_TO_FIND_HEADER_IN, count_known, key, some
from qhealth.sources.table_formats.origin import MEGABYTE, Origin
from qhealth.sources.table_formats.typed import typed_cells

MAX_UNPACKED_BYTES = 1024 * MEGABYTE
MAX_SHEET_CELLS = 20_000_000
_SHEET = re.compile(r"worksheets/[^/]+$")
# A cell's address. One that closes at once has a style, and no value.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_workbook(origin: Origin, names: Sequence[str]) -> pd.DataFrame:
    """The visible sheet whose header holds the most names."""
    found = [(*_find_header(sheet, names), sheet) for sheet in _visible_sheets(origin) if sheet.height]
    if not found:
        raise InputError(f"{origin.path} is empty.")
    most, header_row, sheet = max(found, key=lambda at: at[0])
    if len(equals := [repr(other.name) for count, _, other in found if count == most]) > 1 and (most or not names):
        raise InputError(f"{origin.path} has a table in each of the sheets {some(equals)}. Keep one, or hide the rest.")

    # Without its errors, #DIV/0! would read as an empty cell, and be imputed.
    cells: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    header, *below = cells[header_row - 1 :]
    rows = {
        number: [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for number, row in enumerate(below, start=header_row + 1)
        if any(str(cell).strip() for cell in row)
    }
    columns = ([row[position] for row in rows.values()] for position in range(len(header)))
    return typed_cells([str(name) for name in header], columns, list(rows))


def first_rows(origin: Origin) -> list[list[str]]:
    """The rows that may be a header, of each visible sheet in turn."""
    return [list(map(str, row)) for sheet in _visible_sheets(origin) if sheet.height for row in _start(sheet)]


def _visible_sheets(origin: Origin) -> list[CalamineSheet]:
    try:
        origin.check_size(origin.size, MAX_UNPACKED_BYTES, "a workbook", "Save it as CSV.")
        content = io.BytesIO(origin.read(origin.size))
        _check_extent(origin, zipfile.ZipFile(content))
        content.seek(0)
        with CalamineWorkbook.from_filelike(content) as book:
            return [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{origin.path} is not a whole Excel workbook ({error}).") from error


def _start(sheet: CalamineSheet) -> Sequence[Sequence[object]]:
    return sheet.to_python(skip_empty_area=False, nrows=ROWS_TO_FIND_HEADER_IN)


def _check_extent(origin: Origin, archive: zipfile.ZipFile) -> None:
    """Before reading: a sheet takes memory for every cell up to its last, however few are filled.

    The extent that a sheet states will not do, since some programs leave it out and others count empty cells.
    """
    unpacked = sum(member.file_size for member in archive.infolist())
    origin.check_size(unpacked, MAX_UNPACKED_BYTES, "an unpacked workbook", "Save it as CSV.")
    for name in filter(_SHEET.search, archive.namelist()):
        with archive.open(name) as sheet:
            block, height, width = b"", 0, 0
            while more := sheet.read(MEGABYTE):
                # With the end of the last block, where a tag may have begun.
                block = block[-256:] + more
                addresses = _FILLED_CELL.findall(block)
                height = max([height, *map(int, set(map(itemgetter(1), addresses)))])
                width = max([width, *map(_column_number, set(map(itemgetter(0), addresses)))])
                origin.check_shape(height, width, MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _find_header(sheet: CalamineSheet, names: Sequence[str]) -> tuple[int, int]:
    """How many names the header holds, and its row."""
    keys = set(map(key, names))
    ranks = [(count_known(row, keys), sum(cell != "" for cell in row) > 1) for row in _start(sheet)]
    return max(ranks)[0], ranks.index(max(ranks)) + 1

"""Numbers as any country writes them. A value with two readings takes the decimal mark that the others show."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Number
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from qhealth.sources.table_file import TableFile
from qhealth.sources.table_formats.notation import NO_NUMBER, WITH_MARK, presumed_marks, shows_mark

# 1,234 and 1.234 each have two readings.
_AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[%s][0-9]{3}"
_DIGIT_GROUPS = "[+-]?[1-9][0-9]{0,2}([ '\u2019\u00a0\u202f][0-9]{3})+([.,][0-9]*)?"


class _Reading(NamedTuple):
    text: pd.Series
    # The marks that may occur in the text. Patterns are slow, and most columns need none.
    marks: set[str]


def read_numbers(file: TableFile, names: Sequence[str], decimal_marks: set[str]) -> pd.DataFrame:
    """`decimal_marks` holds those that the file's earlier parts have shown, and gains this part's."""
    cells = file.cells[list(names)]
    if all(map(is_numeric_dtype, set(cells.dtypes))):
        if file.converted and names:
            decimal_marks.add(file.converted.decimal_mark)
        return cells.astype(float)

    numbers = np.empty(cells.shape, order="F")
    readings = [_read(file, column, values) for (_, column), values in zip(cells.items(), numbers.T, strict=True)]
    settled = bool(decimal_marks)
    for text, marks in readings:
        for mark in sorted(marks - decimal_marks):
            if (shows := shows_mark(text, mark)).any():
                if settled:
                    raise file.error(shows, "has another decimal mark than the rows above")
                decimal_marks.add(mark)

    decimal = decimal_marks or presumed_marks(file.delimiter)
    for (text, marks), values in zip(readings, numbers.T, strict=True):
        for mark in sorted(marks):
            if decimal != {mark} and (doubtful := text.str.fullmatch(_AMBIGUOUS % mark)).any():
                if len(decimal_marks) != 1:
                    raise file.error(doubtful, "could be thousands or decimals; drop the mark, or add a fourth decimal")
                values[doubtful] = (values[doubtful] * 1000).round()
    decimal_marks |= decimal
    return pd.DataFrame(numbers, cells.index, cells.columns, copy=False)


def _read(file: TableFile, cells: pd.Series, values: np.ndarray) -> _Reading:
    """Fill `values`, with the mark in each ambiguous one taken as a decimal one."""
    if is_numeric_dtype(cells):
        values[:] = cells.astype(float)
        return _Reading(cells, set())
    if cells.dtype == object:
        typed = cells.map(lambda cell: isinstance(cell, Number)).astype(bool)
        rest = _read(file, cells.mask(typed).astype("str"), values)
        values[typed] = cells[typed].astype(float)
        return rest
    text = cells.astype("str")
    with suppress(ValueError):
        return _read_plain(text, values)
    text = _tidied(text)
    with suppress(ValueError):
        return _read_plain(text, values)

    point, comma = (text.str.fullmatch(pattern) for pattern in WITH_MARK.values())
    if (unreadable := text.notna() & ~point & ~comma).any():
        raise file.error(unreadable, "is not a number")
    has_comma = comma & (~point | text.str.contains(","))
    _read_plain(text.mask(has_comma, text.str.replace(".", "").str.replace(",", ".")).str.replace(",", ""), values)
    return _Reading(text, set(WITH_MARK))


def _read_plain(text: pd.Series, values: np.ndarray) -> _Reading:
    """A ValueError unless each cell is missing or a bare number, and all have the same mark.

    This works on the bytes of all the cells, run together, which is several times quicker than on each cell.
    """
    cells = pa.concat_arrays(pa.chunked_array(text).chunks or [pa.array([], pa.large_string())]).fill_null("")
    _, offsets, characters = cells.buffers()
    starts, content = np.frombuffer(offsets, np.int64, len(cells) + 1), bytes(characters or b"")
    marks = {mark for mark in WITH_MARK if mark.encode() in content}
    if len(marks) > 1:
        raise ValueError("both marks")
    known = starts[1:] > starts[:-1]
    if content:
        # A cell that ends in a digit is not missing, and needs no looking up.
        last = np.frombuffer(content, np.uint8)[starts[1:] - 1]
        if (odd := known & ((last < ord("0")) | (last > ord("9")))).any():
            known[odd] = ~np.asarray(pc.is_in(cells.filter(odd), pa.array(NO_NUMBER)))
    parts = [pa.py_buffer(np.packbits(known, bitorder="little")), offsets, pa.py_buffer(content.replace(b",", b"."))]
    values[:] = pa.Array.from_buffers(cells.type, len(cells), parts).cast(pa.float64())
    return _Reading(text, marks)


def _tidied(text: pd.Series) -> pd.Series:
    text = text.str.strip().str.lower().str.replace("\u2212", "-")
    text = text.mask(text.isin(NO_NUMBER))
    if (grouped := text.str.fullmatch(_DIGIT_GROUPS)).any():
        return text.mask(grouped, text.str.replace(r"[^-+.,\d]", "", regex=True))
    return text

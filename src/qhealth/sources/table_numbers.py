"""Numbers as any country writes them. A value with two readings takes the decimal mark that the others show."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Number
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from qhealth.sources.table_file import TableFile
from qhealth.sources.table_formats.delimited import characters

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "na_na", "?", ".")
# Only among numbers is a dash a missing value: elsewhere it can mean a negative test.
_NO_NUMBER = pa.array([*MISSING, "-", "NA", "N/A", "NaN", "NULL"], pa.large_string())

_WITH_MARK = {
    ".": r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?",
    ",": r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?|,[0-9]+)(e[+-]?[0-9]+)?",
}
_OTHER_MARK = {".": ",", ",": "."}
# 1,234 and 1.234 each have two readings.
_AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[%s][0-9]{3}"
_DIGIT_GROUPS = "[+-]?[1-9][0-9]{0,2}([ '\u2019\u00a0\u202f][0-9]{3})+([.,][0-9]*)?"


class _Reading(NamedTuple):
    """A column, with the mark in each ambiguous value taken as a decimal one."""

    values: pd.Series
    text: pd.Series
    # The marks that may occur in the text. Patterns are slow, and most columns need none.
    marks: set[str]


def read_numbers(file: TableFile, names: Sequence[str], decimal_marks: set[str]) -> dict[str, pd.Series]:
    """`decimal_marks` holds those that the file's earlier parts have shown, and gains this part's."""
    readings = {name: _read(file, file.cells[name]) for name in names if not is_numeric_dtype(file.cells[name])}
    settled = bool(decimal_marks)
    for reading in readings.values():
        for mark in reading.marks - decimal_marks:
            shows = reading.text.str.fullmatch(_WITH_MARK[mark])
            shows &= ~reading.text.str.fullmatch(_WITH_MARK[_OTHER_MARK[mark]])
            if shows.any():
                if settled:
                    raise file.error(shows, "has another decimal mark than the rows above")
                decimal_marks.add(mark)

    # Between commas, a point is a decimal point unless the file shows otherwise.
    decimal = decimal_marks or ({"."} if file.delimiter == "," else set())
    numbers = {name: file.cells[name].astype(float) for name in names if name not in readings}
    for name, (values, text, marks) in readings.items():
        for mark in marks:
            if decimal != {mark} and (doubtful := text.str.fullmatch(_AMBIGUOUS % mark)).any():
                if len(decimal_marks) != 1:
                    raise file.error(doubtful, "could be thousands or decimals; drop the mark, or add a fourth decimal")
                values = values.mask(doubtful, (values * 1000).round())
        numbers[name] = values
    if readings:
        decimal_marks |= decimal
    return numbers


def _read(file: TableFile, cells: pd.Series) -> _Reading:
    if cells.dtype == object:
        typed = cells.map(lambda cell: isinstance(cell, Number)).astype(bool)
        rest = _read(file, cells.mask(typed).astype("str"))
        return rest._replace(values=rest.values.mask(typed, cells.where(typed).astype(float)))
    text = _without_missing(cells.astype("str"))
    if (signs := _signs(text)).translate(None, b".,-e"):
        text = _tidied(text)
        signs = _signs(text)
    marks = {mark for mark in _WITH_MARK if mark.encode() in signs}
    if len(marks) < 2:
        with suppress(ValueError):
            return _Reading(_as_floats(text.str.replace(",", ".") if "," in marks else text), text, marks)

    point, comma = (text.str.fullmatch(pattern) for pattern in _WITH_MARK.values())
    if (unreadable := text.notna() & ~point & ~comma).any():
        raise file.error(unreadable, "is not a number")
    has_comma = comma & (~point | text.str.contains(","))
    plain = text.mask(has_comma, text.str.replace(".", "").str.replace(",", ".")).str.replace(",", "")
    return _Reading(_as_floats(plain), text, set(_WITH_MARK))


def _without_missing(text: pd.Series) -> pd.Series:
    cells = pa.chunked_array(text)
    known = pc.if_else(pc.is_in(cells, _NO_NUMBER), None, cells)
    return pd.Series(known, text.index, "str", text.name)


def _signs(text: pd.Series) -> bytes:
    """Whatever the column holds besides digits."""
    return b"".join(part.translate(None, b"0123456789") for part in characters(pa.chunked_array(text)))


def _as_floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.chunked_array(text).cast(pa.float64()).to_numpy(), text.index, name=text.name, copy=False)


def _tidied(text: pd.Series) -> pd.Series:
    text = _without_missing(text.str.strip().str.lower().str.replace("\u2212", "-"))
    if (grouped := text.str.fullmatch(_DIGIT_GROUPS)).any():
        return text.mask(grouped, text.str.replace(r"[^-+.,\d]", "", regex=True))
    return text

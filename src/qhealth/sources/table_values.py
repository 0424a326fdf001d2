"""From the cells of a user's table to checked numbers, flags and categories. Nothing doubtful is guessed."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from qhealth.schema import Column
from qhealth.sources.table_file import TableFile

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "na_na", "?", ".")
_FLAGS = dict.fromkeys(("1", "1.0", "1,0", "yes", "1_yes", "y", "true", "t"), 1.0) | dict.fromkeys(
    ("0", "0.0", "0,0", "no", "0_no", "n", "false", "f"), 0.0
)
OTHER_SPELLINGS = {"F": "female", "M": "male"}

_WITH_POINT = r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?"
_WITH_COMMA = r"[+-]?(([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]*)?|,[0-9]+)(e[+-]?[0-9]+)?"
# 1,234 and 1.234 each have two readings.
_AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_DIGIT_GROUPS = "[+-]?[1-9][0-9]{0,2}([ '\u2019\u00a0\u202f][0-9]{3})+([.,][0-9]*)?"


def parse_columns(file: TableFile, columns: Sequence[Column]) -> pd.DataFrame:
    """Numbers and flags become floats, categories their declared levels, and what is missing NaN."""
    numbers = _numbers(file, [column.name for column in columns if column.kind == "number"])
    values = {
        column.name: _in_range(file, numbers[column.name], column) if column.kind == "number" else _choice(file, column)
        for column in columns
    }
    return pd.DataFrame(values, index=file.cells.index)


def plain_text(cells: pd.Series) -> pd.Series:
    """Trimmed and in lower case, with NaN for each way of writing that a value is missing."""
    text = cells.astype("str").str.strip().str.lower()
    return text.mask(text.isin(_MISSING))


def _choice(file: TableFile, column: Column) -> pd.Series:
    text = plain_text(file.cells[column.name])
    values: pd.Series
    if column.kind == "flag":
        values, allowed = text.map(_FLAGS).astype(float), "1, 0, yes, no, true, false"
    else:
        levels = {OTHER_SPELLINGS[level.upper()]: level for level in column.levels if level.upper() in OTHER_SPELLINGS}
        levels |= {level.lower().replace("_", " "): level for level in column.levels}
        values, allowed = text.str.replace("_", " ").map(levels).astype("str"), ", ".join(column.levels)
    if (unknown := values.isna() & text.notna()).any():
        raise file.error(unknown, f"is not one of {allowed}")
    return values


def _numbers(file: TableFile, names: Sequence[str]) -> dict[str, pd.Series]:
    if file.delimiter == ",":
        # The usual file has plain numbers and empty cells only, and is read much quicker without any patterns.
        with suppress(ValueError, TypeError):
            return {name: _as_floats(file.cells[name].replace("", None)) for name in names}
    return _local_numbers(file, names)


def _as_floats(cells: pd.Series) -> pd.Series:
    return cells.astype("float64[pyarrow]").astype(float)


def _local_numbers(file: TableFile, names: Sequence[str]) -> dict[str, pd.Series]:
    """A value with two readings takes the decimal mark that the file's other numbers show."""
    texts = {name: _number_text(file.cells[name]) for name in names if not is_numeric_dtype(file.cells[name])}
    readings = {
        name: (text.str.fullmatch(_WITH_POINT), text.str.fullmatch(_WITH_COMMA)) for name, text in texts.items()
    }
    shows_point = any((point & ~comma).any() for point, comma in readings.values())
    shows_comma = any((comma & ~point).any() for point, comma in readings.values())

    numbers = {name: file.cells[name].astype(float) for name in names if name not in texts}
    for name, text in texts.items():
        point, comma = readings[name]
        if (unreadable := text.notna() & ~point & ~comma).any():
            raise file.error(unreadable, "is not a number")
        if shows_point == shows_comma:
            doubtful = text.str.fullmatch(_AMBIGUOUS)
            if file.delimiter == "," and not shows_comma:
                doubtful &= text.str.contains(",")
            if doubtful.any():
                raise file.error(
                    doubtful,
                    "could be thousands or decimals; drop the mark, or add a fourth decimal",
                )
        has_comma = comma & (~point | (shows_comma and not shows_point))
        if has_comma.any():
            text = text.mask(has_comma, text.str.replace(".", "").str.replace(",", "."))
        numbers[name] = _as_floats(text.str.replace(",", ""))
    return numbers


def _number_text(cells: pd.Series) -> pd.Series:
    text = plain_text(cells).str.replace("\u2212", "-")
    # Only among numbers is a dash a missing value: elsewhere it can mean a negative test.
    text = text.mask(text == "-")
    if (grouped := text.str.fullmatch(_DIGIT_GROUPS)).any():
        return text.mask(grouped, text.str.replace(r"[^-+.,\d]", "", regex=True))
    return text


def _in_range(file: TableFile, values: pd.Series, column: Column) -> pd.Series:
    low, high = column.limits
    if (impossible := (values < low) | (values > high) | values.abs().eq(np.inf)).any():
        limits = f"{low:g} to {high:g} {column.unit}".strip()
        raise file.error(impossible, f"is outside the possible range, {limits}")
    return values

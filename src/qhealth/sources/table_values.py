"""From the cells of a user's table to checked numbers, flags and categories. Nothing doubtful is guessed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from qhealth.schema import Column
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_formats.notation import MISSING
from qhealth.sources.table_numbers import read_numbers

# Some programs save a missing value as the largest float, whose square would make a column's variance infinite.
_LARGEST = 1e100
_FLAGS = dict.fromkeys(("1", "1.0", "1,0", "yes", "1_yes", "y", "true", "t"), 1.0) | dict.fromkeys(
    ("0", "0.0", "0,0", "no", "0_no", "n", "false", "f"), 0.0
)
OTHER_SPELLINGS = {"F": "female", "M": "male"}


def parse_columns(file: TableFile, columns: Sequence[Column], decimal_marks: set[str] | None = None) -> pd.DataFrame:
    """Numbers and flags become floats, categories their declared levels, and what is missing NaN.

    The parts of one file share one set of `decimal_marks`, which starts empty.
    """
    numbers = read_numbers(file, number_names(columns), set() if decimal_marks is None else decimal_marks)
    block = numbers.to_numpy()
    extremes = zip(np.fmin.reduce(block, initial=np.nan), np.fmax.reduce(block, initial=np.nan), strict=True)
    choices = {}
    for column in columns:
        if column.kind == "number":
            _check_range(file, numbers, column, *next(extremes))
        else:
            choices[column.name] = _choice(file, column)
    if not choices:
        return numbers
    return pd.concat([numbers, pd.DataFrame(choices)], axis=1)[[column.name for column in columns]]


def number_names(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns if column.kind == "number"]


def plain_text(cells: pd.Series) -> pd.Series:
    """In lower case and one spelling, with NaN for each way of writing that a value is missing."""
    text = _folded(cells.astype("str"))
    return text.mask(text.isin(MISSING))


def _folded(text: pd.Series) -> pd.Series:
    """What looks alike becomes alike: spaces of any kind or number, and accents saved apart from their letters."""
    # These steps are slow, and numbers and codes need none of them.
    if text.str.contains("[^!-~]").any():
        text = text.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True).str.strip()
    return text.str.lower()


def _choice(file: TableFile, column: Column) -> pd.Series:
    cells = file.cells[column.name]
    codes, distinct = pd.factorize(cells.astype("str") if cells.dtype == object else cells, use_na_sentinel=False)
    spellings = distinct.astype("str").fillna("").tolist()
    meanings = _meanings(column.kind, column.levels, frozenset(spellings))
    if any(unknown := [spelling not in meanings for spelling in spellings]):
        allowed = "1, 0, yes, no, true, false" if column.kind == "flag" else ", ".join(column.levels)
        raise file.error(pd.Series(np.take(unknown, codes), cells.index, name=column.name), f"is not one of {allowed}")
    values = pd.array([meanings[spelling] for spelling in spellings], float if column.kind == "flag" else "str")
    return pd.Series(values.take(codes), cells.index)


# Every flag of every part of a file has the same few spellings.
@lru_cache(maxsize=64)
def _meanings(kind: str, levels: tuple[str, ...], spellings: frozenset[str]) -> dict[str, Any]:
    """The value of each spelling that has one, NaN included."""
    text = plain_text(pd.Series(list(spellings), list(spellings), dtype="str"))
    values: pd.Series
    if kind == "flag":
        values = text.map(_FLAGS)
    else:
        known = {OTHER_SPELLINGS[level.upper()]: level for level in levels if level.upper() in OTHER_SPELLINGS}
        # A column of codes with a gap in it is saved as floats.
        known |= {f"{level}.0": level for level in levels if level.isdigit()}
        known |= dict(zip(_folded(pd.Series(levels, dtype="str")).str.replace("_", " "), levels, strict=True))
        values = text.str.replace("_", " ").map(known)
    return dict(values[values.notna() | text.isna()])


def _check_range(file: TableFile, numbers: pd.DataFrame, column: Column, least: float, most: float) -> None:
    low, high = column.limits
    for lowest, highest, cause in (
        (low, high, f"is outside the possible range, {low:g} to {high:g} {column.unit}".strip()),
        (-_LARGEST, _LARGEST, "is outside the possible range of any measurement; leave a missing value empty"),
    ):
        if least < lowest or most > highest:
            raise file.error((numbers[column.name] < lowest) | (numbers[column.name] > highest), cause)

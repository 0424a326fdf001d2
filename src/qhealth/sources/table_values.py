"""From the cells of a user's table to checked numbers, flags and categories. Nothing doubtful is guessed."""

from collections.abc import Sequence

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
    if not text.dropna().str.isascii().all():
        text = text.str.normalize("NFKC")
    return text.str.replace(r"\s+", " ", regex=True).str.strip().str.lower()


def _choice(file: TableFile, column: Column) -> pd.Series:
    cells = file.cells[column.name]
    spelling, spellings = pd.factorize(cells.astype("str") if cells.dtype == object else cells, use_na_sentinel=False)
    text = plain_text(pd.Series(spellings))
    values: pd.Series
    if column.kind == "flag":
        values, allowed = text.map(_FLAGS).astype(float), "1, 0, yes, no, true, false"
    else:
        levels = {OTHER_SPELLINGS[level.upper()]: level for level in column.levels if level.upper() in OTHER_SPELLINGS}
        # A column of codes with a gap in it is saved as floats.
        levels |= {f"{level}.0": level for level in column.levels if level.isdigit()}
        levels |= dict(
            zip(_folded(pd.Series(column.levels, dtype="str")).str.replace("_", " "), column.levels, strict=True)
        )
        values, allowed = text.str.replace("_", " ").map(levels).astype("str"), ", ".join(column.levels)
    if (unknown := values.isna() & text.notna()).any():
        raise file.error(unknown.take(spelling).set_axis(cells.index).rename(column.name), f"is not one of {allowed}")
    return values.take(spelling).set_axis(cells.index)


def _check_range(file: TableFile, numbers: pd.DataFrame, column: Column, least: float, most: float) -> None:
    low, high = column.limits
    for lowest, highest, cause in (
        (low, high, f"is outside the possible range, {low:g} to {high:g} {column.unit}".strip()),
        (-_LARGEST, _LARGEST, "is outside the possible range of any measurement; leave a missing value empty"),
    ):
        if least < lowest or most > highest:
            raise file.error((numbers[column.name] < lowest) | (numbers[column.name] > highest), cause)

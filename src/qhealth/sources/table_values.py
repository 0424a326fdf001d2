"""From the cells of a user's table to checked numbers, flags and categories. Nothing doubtful is guessed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qhealth.schema import Column
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_numbers import MISSING, read_numbers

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
    names = [column.name for column in columns if column.kind == "number"]
    numbers = read_numbers(file, names, set() if decimal_marks is None else decimal_marks)
    values = {
        column.name: _in_range(file, numbers[column.name], column) if column.kind == "number" else _choice(file, column)
        for column in columns
    }
    return pd.DataFrame(values, index=file.cells.index)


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


def _in_range(file: TableFile, values: pd.Series, column: Column) -> pd.Series:
    low, high = column.limits
    array = values.to_numpy()
    if (impossible := (array < low) | (array > high)).any():
        limits = f"{low:g} to {high:g} {column.unit}".strip()
        bad = pd.Series(impossible, values.index, name=column.name)
        raise file.error(bad, f"is outside the possible range, {limits}")
    if (huge := np.abs(array) > _LARGEST).any():
        bad = pd.Series(huge, values.index, name=column.name)
        raise file.error(bad, "is outside the possible range of any measurement; leave a missing value empty")
    return values

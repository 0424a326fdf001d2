"""A user's table of patients, with an outcome and candidate factors whose kinds are read from their values."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.table_file import TableFile, read_table
from qhealth.sources.table_values import OTHER_SPELLINGS, parse_columns, plain_text

# More is free text, a date or an identifier.
MAX_LEVELS = 20
# A rarer level may be a typing slip, teaches a model nothing, and by its name in the metrics could point to a patient.
SMALLEST_LEVEL = 10
# Loose on purpose: what looks like a number is then parsed as one, and refused by row if it is not.
_LIKE_A_NUMBER = "[<>+\u2212-]? ?[.,]?\\d[\\d.,' \u2019\u00a0\u202f]*(e[+-]?\\d+)?"


def read_factor_table(
    path: Path,
    outcome: str,
    event: str | None,
    factors: Sequence[str],
    categories: Collection[str] = (),
    numbers: Collection[str] = (),
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """The factors and an outcome of 0 or 1, in an order that the file's own has no effect on, and the factors' kinds.

    `event` is the outcome's value for patients who have it. An outcome of yes and no needs none.
    The factors in `categories` and `numbers` are of those kinds, whatever their values suggest.
    """
    file = read_table(path, [outcome, *factors])
    if file.cells.empty:
        raise InputError(f"{path} has no rows below its header.")
    columns = tuple(
        _category(file, name)
        if name in categories
        else Column(name=name)
        if name in numbers
        else _infer_column(file, name)
        for name in factors
    )
    try:
        table = parse_columns(file, columns)
    except InputError as error:
        raise InputError(f"{error} If the value is right, list the column in `categories` or `numbers`.") from None
    if constant := [name for name in factors if table[name].nunique() < 2]:
        raise InputError(f"{path}: {', '.join(constant)} never varies, so it cannot be a factor. Leave it out.")
    table[outcome] = _outcome(file, outcome, event)
    return table.sort_values([outcome, *factors], ignore_index=True), columns


def without_rare_levels(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """Count as missing each level that too few patients have."""
    kept = []
    for column in columns:
        levels = tuple(level for level in column.levels if (table[column.name] == level).sum() >= SMALLEST_LEVEL)
        if column.levels:
            if len(levels) < 2:
                raise InputError(f"{column.name} needs two values that {SMALLEST_LEVEL} patients have. Leave it out.")
            table = table.assign(**{column.name: table[column.name].where(table[column.name].isin(levels))})
        kept.append(column.model_copy(update={"levels": levels}))
    return table, tuple(kept)


def gives_away(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether the factor alone tells every patient's outcome, as one recorded after the outcome would."""
    events, others = values[outcome == 1].dropna(), values[outcome == 0].dropna()
    if events.empty or others.empty:
        return True
    if is_numeric_dtype(values):
        return bool(events.min() > others.max() or events.max() < others.min())
    return set(events).isdisjoint(others)


def _infer_column(file: TableFile, name: str) -> Column:
    """Most of a column decides its kind, so that a slip of the pen is an error and not a new category."""
    text = plain_text(file.cells[name]).dropna()
    shares = text.value_counts(normalize=True)
    flag = Column(name=name, kind="flag")
    as_flag = pd.Series({value: _read_as(file, flag, value) for value in shares.index[:MAX_LEVELS]}).dropna()
    is_number = shares.index.str.fullmatch(_LIKE_A_NUMBER)
    # Both a yes and a no, or F among M would be false, and "no" among "former" and "current" a flag.
    # Zeros and ones with hardly any other number may hide a code for "unknown", which must not pass as a large value.
    if as_flag.nunique() == 2 and (
        len(as_flag) == len(shares) or shares[as_flag.index].sum() > max(0.5, min(0.95, shares[is_number].sum()))
    ):
        return flag
    if shares[is_number].sum() > 0.5:
        return Column(name=name)
    return _category(file, name)


def _category(file: TableFile, name: str) -> Column:
    text = plain_text(file.cells[name]).dropna()
    spellings = file.cells[name][text.index].astype("str").str.strip()
    levels = spellings.groupby(text.str.replace("_", " ")).min()
    # The reader takes the word for the letter, so where both occur they are one level.
    levels = levels.drop(
        [word for letter, word in OTHER_SPELLINGS.items() if word in levels and letter.lower() in levels]
    )
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"{file.path}, column {name}: its {len(levels):,} different values are not numbers, and a category may "
            f"have {MAX_LEVELS}. Group them, or leave the column out."
        )
    return Column(name=name, kind="category", levels=tuple(levels))


def _read_as(file: TableFile, column: Column, cell: str) -> object:
    """What the cell would mean in this column; None if it would be refused."""
    try:
        return parse_columns(replace(file, cells=pd.DataFrame({column.name: [cell]})), [column])[column.name].item()
    except InputError:
        return None


def _outcome(file: TableFile, name: str, event: str | None) -> pd.Series:
    column = _infer_column(file, name)
    values = parse_columns(file, [column])[name]
    if values.isna().any():
        raise file.error(values.isna(), "is no outcome; remove the patients whose outcome is unknown")
    if values.nunique() != 2:
        raise InputError(f"{file.path}, column {name}: an outcome has two values, and this has {values.nunique():,}.")
    if event is None and column.kind == "flag":
        return values.astype("int64")
    spellings = file.cells[name].astype("str").groupby(values).first()
    wanted = _read_as(file, column, event or "")
    if wanted not in list(spellings.index):
        raise InputError(
            f"{file.path}, column {name}: set `event` to the value that marks the outcome, "
            f"{' or '.join(map(repr, spellings))}."
        )
    has_event: pd.Series = values == wanted
    return has_event.astype("int64")

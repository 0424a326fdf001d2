"""A user's table of patients, with an outcome and candidate factors whose kinds are read from their values."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.table_file import TableFile, read_table
from qhealth.sources.table_values import parse_columns, plain_text

# More is free text, a date or an identifier.
MAX_LEVELS = 20
# Loose on purpose: what looks like a number is then parsed as one, and refused by row if it is not.
_LIKE_A_NUMBER = "[<>+\u2212-]? ?[.,]?\\d[\\d.,' \u2019\u00a0\u202f]*(e[+-]?\\d+)?"


def read_factor_table(
    path: Path, outcome: str, event: str | None, factors: Sequence[str]
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """The factors and an outcome of 0 or 1, in an order that the file's own has no effect on, and the factors' kinds.

    `event` is the outcome's value for patients who have it. An outcome of yes and no needs none.
    """
    file = read_table(path, [outcome, *factors])
    if file.cells.empty:
        raise InputError(f"{path} has no rows below its header.")
    columns = tuple(_infer_column(file, name) for name in factors)
    table = parse_columns(file, columns)
    if constant := [name for name in factors if table[name].nunique() < 2]:
        raise InputError(f"{path}: {', '.join(constant)} never varies, so it cannot be a factor. Leave it out.")
    table[outcome] = _outcome(file, outcome, event)
    return table.sort_values([outcome, *factors], ignore_index=True), columns


def _infer_column(file: TableFile, name: str) -> Column:
    """Most of a column decides its kind, so that a slip of the pen is an error and not a new category."""
    text = plain_text(file.cells[name]).dropna()
    shares = text.value_counts(normalize=True)
    flag = Column(name=name, kind="flag")
    as_flag = pd.Series({value: _read_as(file, flag, value) for value in shares.index[:MAX_LEVELS]}).dropna()
    is_number = shares.index.str.fullmatch(_LIKE_A_NUMBER)
    # Both a yes and a no, or F among M would be false, and "no" among "former" and "current" a flag.
    if as_flag.nunique() == 2 and (
        len(as_flag) == len(shares) or shares[as_flag.index].sum() > max(0.5, shares[is_number].sum())
    ):
        return flag
    if shares[is_number].sum() > 0.5:
        return Column(name=name)
    spellings = file.cells[name][text.index].astype("str").str.strip()
    levels = spellings.groupby(text.str.replace("_", " ")).min()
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

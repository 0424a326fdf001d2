"""What the columns of a user's table are, read from their values: numbers, flags, categories and the outcome."""

from collections.abc import Collection, Sequence

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_values import OTHER_SPELLINGS, parse_columns, plain_text

# Loose on purpose: what looks like a number is then parsed as one, and refused by row if it is not.
_LIKE_A_NUMBER = "[<>+\u2212-]? ?[.,]?\\d[\\d.,' \u2019\u00a0\u202f]*(e[+-]?\\d+)?"
_ZERO_OR_ONE = "[01]([.,]0*)?"
_MOST_SPELLINGS_OF_A_FLAG = 20


def infer_column(file: TableFile, name: str, categories: Collection[str] = (), numbers: Collection[str] = ()) -> Column:
    """Most of a column decides its kind, so that a slip of the pen is an error and not a new category.

    The names in `categories` and `numbers` are of those kinds, whatever their values suggest.
    """
    if name in categories:
        return _category(file, name)
    if name in numbers:
        return Column(name=name)
    spellings = file.cells[name].astype("str").value_counts()
    counts = spellings.groupby(plain_text(spellings.index.to_series())).sum().sort_values(ascending=False)
    shares = counts / counts.sum()
    is_number = shares.index.str.fullmatch(_LIKE_A_NUMBER)
    flag = Column(name=name, kind="flag")
    candidates = shares.index[~is_number | shares.index.str.fullmatch(_ZERO_OR_ONE)][:_MOST_SPELLINGS_OF_A_FLAG]
    as_flag = pd.Series({value: _read_as(file, flag, value) for value in candidates}).dropna()
    # Both a yes and a no, or F among M would be false, and "no" among "former" and "current" a flag.
    # Zeros and ones with hardly any other number may hide a code for "unknown", which must not pass as a large value.
    if as_flag.nunique() == 2 and (
        len(as_flag) == len(shares) or shares[as_flag.index].sum() > max(0.5, min(0.95, shares[is_number].sum()))
    ):
        return flag
    # "inf" sides with the rest: among numbers it is an infinity, to be refused, and among words it may be "inferior".
    if shares[is_number].sum() > 0.5 * shares[~shares.index.str.fullmatch("[+-]?inf(inity)?")].sum():
        return Column(name=name)
    return _category(file, name)


def parse_inferred(file: TableFile, columns: Sequence[Column]) -> pd.DataFrame:
    try:
        return parse_columns(file, columns)
    except InputError as error:
        raise InputError(f"{error} If the value is right, list the column in `categories` or `numbers`.") from None


def read_outcome(file: TableFile, name: str, event: str | None) -> pd.Series:
    """1 where the column has the value `event`, and else 0. An outcome of yes and no needs no `event`."""
    column = infer_column(file, name)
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


def _category(file: TableFile, name: str) -> Column:
    spellings = file.cells[name].astype("str").str.strip().drop_duplicates()
    text = plain_text(spellings).dropna()
    levels = spellings[text.index].groupby(text.str.replace("_", " ")).min()
    # The reader takes the word for the letter, so where both occur they are one level.
    levels = levels.drop(
        [word for letter, word in OTHER_SPELLINGS.items() if word in levels and letter.lower() in levels]
    )
    return Column(name=name, kind="category", levels=tuple(levels))


def _read_as(file: TableFile, column: Column, cell: str) -> object:
    """What the cell would mean in this column; None if it would be refused."""
    alone = TableFile(file.path, pd.DataFrame({column.name: [cell]}), file.delimiter)
    try:
        return parse_columns(alone, [column])[column.name].item()
    except InputError:
        return None

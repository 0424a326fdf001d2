"""Columns from formats in which each cell has a type of its own."""

from collections.abc import Iterable, Sequence

import pandas as pd

_LARGEST_EXACT_FLOAT = 2**53
_LARGEST_INTEGER = 2**63


def typed_cells(header: Sequence[str], columns: Iterable[Iterable[object]], rows: Sequence[int]) -> pd.DataFrame:
    """Numbers stay numbers, and so are never read by the decimal mark of some text beside them."""
    cells = pd.DataFrame(dict(enumerate(map(_column, columns))), index=pd.RangeIndex(len(rows)))
    return cells.set_axis(pd.Index(list(rows), dtype="int64")).set_axis(list(header), axis=1)


def _column(values: Iterable[object]) -> pd.Series:
    cells = [_cell(value) for value in values]
    types = set(map(type, cells))
    if types == {int}:
        return pd.Series(cells, dtype="int64")
    types.discard(type(None))
    if types <= {str}:
        return pd.Series(cells, dtype="str").fillna("")
    return pd.Series(cells, dtype=object if str in types else "Int64" if types == {int} else float)


def _cell(value: object) -> int | float | str | None:
    if type(value) is float:
        # A spreadsheet has floats only, and patient 17 is not patient 17.0.
        return int(value) if value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT else value
    if value is None or (type(value) is int and abs(value) < _LARGEST_INTEGER):
        return value
    return str(value).strip() or None

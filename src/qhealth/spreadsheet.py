"""Users' text stays text when a table is opened in a spreadsheet."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_SIGNS = "-=+@\uff1d\uff0b\uff0d\uff20"
_SUSPECT = f"[{_SIGNS}\r]"
# A spreadsheet may split a line on something else than commas.
_FORMULA = re.compile(rf'(^|[;\t\n])(?=[\s"]*[{_SIGNS}])')
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]\d+)?")


def as_inert_text(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    inert = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        inert[name] = _inert(table[name])
    return inert.set_axis(list(_inert(table.columns.to_series())), axis=1)


def _inert(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    suspects = text[text.str.contains(_SUSPECT)].unique()
    escaped = {cell: _escaped(cell) for cell in suspects if not _NUMBER.fullmatch(cell)}
    return cells.astype(object).mask(text.isin(list(escaped)), text.map(escaped)) if escaped else cells


def _escaped(cell: str) -> str:
    # pandas' CSV writer leaves a carriage return unquoted, where it would end the row.
    return _FORMULA.sub(r"\1'", re.sub(r"\r\n?", "\n", cell))

"""Users' text stays text when a table is opened in a spreadsheet."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def as_inert_text(table: "pd.DataFrame") -> "pd.DataFrame":
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    formula = r"^(?![+-]?\d+(\.\d+)?$)(?=[=+\-@\t\r])"
    escaped = table.replace(dict.fromkeys(table.select_dtypes(exclude="number"), formula), "'", regex=True)
    return escaped.set_axis(table.columns.to_series().replace(formula, "'", regex=True), axis=1)

"""What each input looked like in training: enough to see drift, and to describe a typical patient."""

from collections.abc import Sequence

import pandas as pd
from pydantic import Field

from qhealth.schema import Column, Record


class InputSummary(Record):
    """Of the values that were recorded. A category has `shares` by level, and the other kinds `mean` and `sd`."""

    missing: float
    # The median, or the commonest value of a flag or category.
    typical: float | str
    mean: float | None = None
    sd: float | None = None
    shares: dict[str, float] = Field(default_factory=dict)


def summarise_inputs(table: pd.DataFrame, inputs: Sequence[Column]) -> dict[str, InputSummary]:
    """An input that no row has is left out."""
    return {column.name: _summary(table[column.name], column) for column in inputs if table[column.name].notna().any()}


def _summary(values: pd.Series, column: Column) -> InputSummary:
    missing, known = values.isna().mean(), values.dropna()
    if column.kind == "category":
        shares = {level: (known == level).mean() for level in column.levels}
        return InputSummary(missing=missing, typical=max(shares, key=shares.__getitem__), shares=shares)
    known = known.astype(float)
    typical = round(known.mean()) if column.kind == "flag" else known.median()
    return InputSummary(missing=missing, typical=float(typical), mean=known.mean(), sd=known.std(ddof=0))

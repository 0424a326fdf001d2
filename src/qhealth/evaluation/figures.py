"""Figures with their intervals, as the rows of one table."""

from collections.abc import Iterable, Mapping
from math import nan
from typing import NamedTuple

import pandas as pd


class Figure(NamedTuple):
    """`of` is an input or a threshold. `development` is the model's own figure, on its test or training rows."""

    section: str
    measure: str
    of: str
    value: float
    low: float = nan
    high: float = nan
    development: float = nan


def figures_from(
    section: str, names: Iterable[str], values: Mapping[str, float], development: Mapping[str, float], of: str = ""
) -> list[Figure]:
    """`values` has NAME, NAME_low and NAME_high. Any may be absent."""
    return [
        Figure(section, name, of, *(values.get(name + end, nan) for end in ("", "_low", "_high")))._replace(
            development=development.get(name, nan)
        )
        for name in names
    ]


def as_table(figures: Iterable[Figure]) -> pd.DataFrame:
    return pd.DataFrame(list(figures), columns=list(Figure._fields)).astype({"value": float})

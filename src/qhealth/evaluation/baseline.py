"""The baseline table: each variable in patients with the outcome and without it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, ttest_ind_from_stats

from qhealth.evaluation.disclosure import SMALLEST_CELL, is_small, pooled_groups
from qhealth.evaluation.ranking import Outcomes
from qhealth.schema import Column

_COLUMNS = (
    *("variable", "level", "unit", "statistic", "overall", "overall_sd", "without", "without_sd", "with", "with_sd"),
    *("missing", "smd", "p"),
)
_DIGITS_OF_SD = 3


def baseline_table(table: pd.DataFrame, columns: Sequence[Column], outcome: Outcomes) -> pd.DataFrame:
    """From one row a patient. A variable that would describe a handful of them keeps its row, with no figures."""
    counts = {"overall": len(outcome), "without": (outcome == 0).sum(), "with": outcome.sum()}
    rows: list[dict[str, Any]] = [{"variable": "patients", "statistic": "count"} | counts]
    for column in columns:
        values, is_number = table[column.name], column.kind == "number"
        about: dict[str, Any] = {"variable": column.name, "unit": column.unit}
        about["statistic"] = "mean" if is_number else "share"
        if not any(is_small(count) for count in (values.isna().sum(), values.count())):
            about["missing"] = values.isna().mean()
        figures = list(_means(values, outcome) if is_number else _shares(as_levels(values, column), outcome))
        if column.kind == "flag":
            figures = [row for row in figures if not row["level"].startswith("no")]
        rows += [about | row for row in figures or [{}]]
    return pd.DataFrame(rows, columns=_COLUMNS)


def as_levels(values: pd.Series, column: Column) -> pd.Series:
    """A flag or a category, as a categorical of text."""
    if column.kind == "flag":
        return values.map({1: "yes", 0: "no"}).astype(pd.CategoricalDtype(["yes", "no"]))
    return values.astype(pd.CategoricalDtype(list(column.levels)))


def _means(values: pd.Series, outcome: Outcomes) -> Iterator[dict[str, Any]]:
    without, having = (values[outcome == label].dropna() for label in (0, 1))
    # Where nearly everyone has one value, the mean tells the values of the rest.
    if any(len(side) < SMALLEST_CELL or is_small(len(side) - side.value_counts().max()) for side in (without, having)):
        return
    row: dict[str, Any] = {}
    for name, side in {"overall": values, "without": without, "with": having}.items():
        # Coarse enough that an extreme value cannot be read back exactly from a mean and an SD.
        decimals = _DIGITS_OF_SD - 1 - int(np.floor(np.log10(side.std() or 1)))
        row |= {name: round(side.mean(), decimals), f"{name}_sd": round(side.std(), decimals)}
    if spread := np.sqrt((without.var() + having.var()) / 2):
        moments = [moment for side in (having, without) for moment in (side.mean(), side.std(), len(side))]
        row["smd"] = (having.mean() - without.mean()) / spread
        row["p"] = ttest_ind_from_stats(*moments, equal_var=False).pvalue
    yield row


def _shares(levels: pd.Series, outcome: Outcomes) -> Iterator[dict[str, Any]]:
    if not (groups := pooled_groups(levels, outcome)):
        return
    counts = np.array([np.bincount(outcome[rows]) for rows in groups.values()])
    p = chi2_contingency(counts, correction=False).pvalue
    for (level, rows), shares in zip(groups.items(), counts / counts.sum(axis=0), strict=True):
        smd = (shares[1] - shares[0]) / np.sqrt(np.mean(shares * (1 - shares)))
        yield {"level": level, "overall": rows.mean(), "without": shares[0], "with": shares[1], "smd": smd, "p": p}

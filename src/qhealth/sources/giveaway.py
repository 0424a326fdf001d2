"""Columns that tell the outcome, as one recorded after it would."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

_BINS = 20
_FEWEST_ROWS = 10
# The best severity scores reach about 0.9.
_SUSPECT_AUROC = 0.95
# A value is suspect if this share of one outcome's rows have it, and it is so many times rarer in the other's.
_SUSPECT_SHARE, _SUSPECT_RATIO = 0.25, 50


def gives_away(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether the column alone tells the outcome of every row that has a value."""
    events, others = values[outcome == 1].dropna(), values[outcome == 0].dropna()
    if events.empty or others.empty:
        return True
    if is_numeric_dtype(values):
        return bool(events.min() > others.max() or events.max() < others.min())
    return set(events).isdisjoint(others)


def sign_of_giving_away(values: pd.Series, outcome: pd.Series) -> str | None:
    """Why the column looks too good to have been known beforehand, if it does. Real records are rarely perfect."""
    recorded = values.notna()
    if np.bincount(outcome[recorded], minlength=2).min() >= _FEWEST_ROWS and gives_away(values, outcome):
        return "it alone separates the outcomes"
    if _has_telling_group(_counts(recorded, outcome)):
        return "whether it is filled in tells the outcome"
    counts = _counts(_binned(values), outcome)
    others, events = (counts / counts.sum(axis=0))[np.argsort(counts[:, 1] / counts.sum(axis=1))].T
    if (auroc := events @ (others.cumsum() - others / 2)) >= _SUSPECT_AUROC:
        return f"it alone reaches an AUROC of {auroc:.2f}"
    if _has_telling_group(counts):
        return "some of its values come with one outcome alone"
    return None


def _binned(values: pd.Series) -> pd.Series:
    """Groups large enough that their event rates are not mere chance."""
    if is_numeric_dtype(values) and values.nunique() > _BINS:
        return (values.rank(method="min") - 1) // max(_FEWEST_ROWS, values.count() / _BINS)
    codes = pd.Series(pd.factorize(values)[0], values.index)
    return codes.where(codes.map(codes.value_counts()) >= _FEWEST_ROWS)


def _counts(groups: pd.Series, outcome: pd.Series) -> np.ndarray:
    """For each group, its rows without the outcome and with it."""
    codes, distinct = pd.factorize(groups, use_na_sentinel=False)
    return np.bincount(2 * codes + outcome.to_numpy(), minlength=2 * len(distinct)).reshape(-1, 2)


def _has_telling_group(counts: np.ndarray) -> bool:
    shares = counts / counts.sum(axis=0)
    # With half a row added, a value that a small cohort merely happens to lack is not taken for impossible.
    shares_in_other = ((counts + 0.5) / counts.sum(axis=0))[:, ::-1]
    telling = (counts >= _FEWEST_ROWS) & (shares >= _SUSPECT_SHARE) & (shares >= _SUSPECT_RATIO * shares_in_other)
    return bool(telling.any())

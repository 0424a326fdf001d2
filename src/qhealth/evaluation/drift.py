"""How a table's inputs differ from those that a model was trained on."""

from collections.abc import Callable, Iterator, Mapping
from math import nan, sqrt

import pandas as pd

from qhealth.evaluation.figures import Figure
from qhealth.evaluation.ranking import Estimate
from qhealth.models.input_summary import InputSummary

# The mean of a value or of a mask, over those rows that have it, with an interval that suits how rows are related.
Mean = Callable[[pd.Series], Estimate]


def drift(
    rows: pd.DataFrame, summaries: Mapping[str, InputSummary], unseen: pd.DataFrame, mean: Mean
) -> Iterator[Figure]:
    """For each input, its mean's shift in training standard deviations, and the shares missing and out of range."""
    for name in rows.columns:
        known, summary = rows[name].dropna(), summaries.get(name)
        if summary and len(known):
            if summary.mean is not None and summary.sd:
                yield _shift(name, mean(known), summary.mean, summary.sd)
            for level, share in summary.shares.items():
                if 0 < share < 1:
                    yield _shift(f"{name}={level}", mean(known == level), share, sqrt(share * (1 - share)))
        yield Figure("drift", "missing", name, *mean(rows[name].isna()), summary.missing if summary else nan)
        if name in unseen:
            yield Figure("drift", "outside_training_range", name, *mean(unseen[name]), 0)


def _shift(name: str, mean: Estimate, training_mean: float, training_sd: float) -> Figure:
    value, low, high = ((end - training_mean) / training_sd for end in mean)
    return Figure("drift", "shift", name, value, low, high, 0)

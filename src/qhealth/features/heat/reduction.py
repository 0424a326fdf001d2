"""The preprocessing that all models share: z-scores, a correlation filter and PCA."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.errors import InputError
from qhealth.features.heat.columns import CONTEXT, FEATURES, POP_TOTAL
from qhealth.features.heat.settings import ReductionSettings
from qhealth.schema import Column, Record

Floats = NDArray[np.float64]


class Design(NamedTuple):
    """Area-weeks as estimators see them. The last column of `components` and of `scores` is the coding era."""

    components: Floats
    # Every feature's z-score, before the filter and the PCA.
    scores: Floats
    week: Floats
    # The share of the week that the row covers, and that times its people.
    fraction: Floats
    person_weeks: Floats


class Scale(Record):
    low: float
    high: float
    mean: float
    sd: float


class Reduction(Record):
    """`loadings` takes the z-scores of the `kept` features to principal components of unit variance."""

    scales: dict[str, Scale]
    kept: list[str]
    loadings: list[list[float]]
    variance_kept: float

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: ReductionSettings) -> Self:
        # Shares that differ by rounding alone would become noise of unit variance.
        names = [name for name in usable_features(train, settings) if np.ptp(train[name].to_numpy()) > 1e-9]
        if not names:
            raise InputError("No feature varies in the training years. Is heat.reduction.leave_out too long?")
        values = _on_model_scale(train[names])
        scales = {
            name: Scale(low=train[name].min(), high=train[name].max(), mean=column.mean(), sd=column.std())
            for name, column in zip(names, values.T, strict=True)
        }
        correlation = np.atleast_2d(np.corrcoef(values, rowvar=False))
        kept: list[int] = []
        for feature in range(len(names)):
            if (np.abs(correlation[feature, kept]) <= settings.max_correlation).all():
                kept.append(feature)

        axes, variances, _ = np.linalg.svd(correlation[np.ix_(kept, kept)], hermitian=True)
        explained = variances.cumsum() / variances.sum()
        count = int(np.searchsorted(explained, settings.variance - 1e-9)) + 1
        # An axis's sign is arbitrary, and may differ between linear algebra libraries.
        axes = axes * np.sign(axes[np.abs(axes).round(9).argmax(axis=0), np.arange(len(kept))])
        return cls(
            scales=scales,
            kept=[names[feature] for feature in kept],
            loadings=(axes[:, :count] / np.sqrt(variances[:count])).tolist(),
            variance_kept=explained[count - 1],
        )

    @property
    def inputs(self) -> tuple[Column, ...]:
        return *CONTEXT, *(column for column in FEATURES if column.name in self.scales or column == POP_TOTAL)

    def transform(self, rows: pd.DataFrame) -> Design:
        """A value outside its training range is held at the edge. Trees do so anyway; a circuit would wrap around."""
        names = list(self.scales)
        low, high, mean, sd = np.array([(s.low, s.high, s.mean, s.sd) for s in self.scales.values()]).T
        scores = (_on_model_scale(rows[names].astype(float).clip(low, high, axis=1)) - mean) / sd
        components = scores[:, [names.index(name) for name in self.kept]] @ np.array(self.loadings)
        era, week, days, people = rows[["new_coding", "week", "days", "pop_total"]].to_numpy(float).T
        return Design(
            np.column_stack([components, era]), np.column_stack([scores, era]), week, days / 7, people * days / 7
        )

    def outside_range(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For each row and feature, whether the value lies outside the training range."""
        return pd.DataFrame(
            {name: (rows[name] < scale.low) | (rows[name] > scale.high) for name, scale in self.scales.items()}
        )


def usable_features(rows: pd.DataFrame, settings: ReductionSettings) -> list[str]:
    """Those that are not left out, and that some row has."""
    names = [column.name for column in FEATURES if column.name not in settings.leave_out]
    return [name for name in names if rows[name].notna().any()]


def _on_model_scale(values: pd.DataFrame) -> Floats:
    """Populations span four orders of magnitude, so they enter as logarithms."""
    array = values.to_numpy(float, copy=True)
    people = values.columns == POP_TOTAL.name
    array[:, people] = np.log(array[:, people])
    return array

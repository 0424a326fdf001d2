"""From a patient table to numbers: a column for each number, flag, and level of a category. NaN is missing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.errors import InputError
from qhealth.schema import Column, Record

# A variance is a mean of squares, which must neither overflow nor round to zero.
_NARROWEST, _WIDEST = 1e-100, 1e101


class Feature(Record):
    """One column of the matrix: a number, a flag, or the indicator of one level of a category."""

    column: str
    level: str | None = None


def usable_features(
    table: pd.DataFrame, inputs: Sequence[Column], max_missing: float = 1
) -> tuple[tuple[Feature, ...], NDArray[np.float64]]:
    """The features that vary in `table` and that at most this share of its rows lack, and their values."""
    candidates = [Feature(column=column.name, level=level) for column in inputs for level in column.levels or [None]]
    encoded = pd.DataFrame(encode(table, candidates))
    spans = encoded.max() - encoded.min()
    usable = (spans > 0) & (encoded.isna().mean() <= max_missing)
    for feature, span, keep in zip(candidates, spans, usable, strict=True):
        if keep and not _NARROWEST <= span <= _WIDEST:
            raise InputError(
                f"The values of {feature.column} span {span:.0e}, and a column can be scaled only if they span "
                f"{_NARROWEST:.0e} to {_WIDEST:.0e}. Give it in another unit."
            )
    features = tuple(feature for feature, keep in zip(candidates, usable, strict=True) if keep)
    if not features:
        names = ", ".join(column.name for column in inputs)
        raise InputError(f"Nothing is left to learn from: each of {names} is constant or too often missing.")
    return features, encoded.to_numpy()[:, usable]


def inputs_of(features: Sequence[Feature], inputs: Sequence[Column]) -> tuple[Column, ...]:
    used = {feature.column for feature in features}
    return tuple(column for column in inputs if column.name in used)


def encode(table: pd.DataFrame, features: Sequence[Feature]) -> NDArray[np.float64]:
    encoded = np.empty((len(features), len(table)))
    for index, feature in enumerate(features):
        values = table[feature.column]
        if feature.level is not None:
            values = values.isin([feature.level]).astype(float).mask(values.isna())
        encoded[index] = values.to_numpy(dtype=float, na_value=np.nan)
    return encoded.T

"""Stepwise selection of a logistic model's factors, by Akaike's information criterion."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from qhealth.errors import InputError
from qhealth.features.encoding import Feature, inputs_of
from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.schema import Column

# A handful of factors say too little about each other to match donors on.
_MEDIANS = PreprocessSettings(max_missing=1, mice_iterations=0, mice_donors=1, winsorize_sd=5)


def aic(rows: NDArray[np.float64], outcome: NDArray[np.int64]) -> float:
    # The slight penalty keeps the fit finite where factors separate the outcomes or repeat each other.
    model = LogisticRegression(C=1e5, solver="newton-cholesky", tol=1e-8).fit(rows, outcome)
    logits = model.decision_function(rows)
    return float(2 * (np.logaddexp(0, logits) - outcome * logits).sum() + 2 * (rows.shape[1] + 1))


def stepwise(rows: NDArray[np.float64], outcome: NDArray[np.int64], fewest: int, most: int) -> list[int]:
    """Add the best columns up to `fewest`, then add or drop one at a time while that lowers the AIC."""

    @cache
    def criterion(columns: frozenset[int]) -> float:
        # Rounded, so that of two equal columns the first wins on every machine.
        return round(aic(rows[:, sorted(columns)], outcome), 6)

    kept: frozenset[int] = frozenset()
    while True:
        moves = [kept] if len(kept) >= fewest else []
        moves += [kept - {column} for column in sorted(kept) if len(kept) > fewest]
        moves += [kept | {column} for column in range(rows.shape[1]) if column not in kept and len(kept) < most]
        if (best := min(moves, key=criterion)) == kept:
            return sorted(kept)
        kept = best


def candidate_factors(columns: Sequence[Column]) -> dict[str, Feature]:
    """A category gives a factor for each level, or for its second alone if it has two."""
    factors: dict[str, Feature] = {}
    for column in columns:
        if len(column.levels) > 2:
            factors |= {f"{column.name}={level}": Feature(column=column.name, level=level) for level in column.levels}
        else:
            factors[column.name] = Feature(column=column.name, level=column.levels[-1] if column.levels else None)
    return factors


def select_factors(
    table: pd.DataFrame, columns: Sequence[Column], outcome: str, fewest: int, most: int | None
) -> Preprocessor:
    """A preprocessor that gives the selected factors and reads no others, learnt from these rows alone."""
    whole = Preprocessor.fit(table, columns, _MEDIANS, np.random.default_rng(0))
    factors = candidate_factors(columns).values()
    candidates = np.flatnonzero([feature in factors for feature in whole.features])
    if len(candidates) < fewest:
        raise InputError(f"{fewest} factors must be kept, but only {len(candidates)} vary among the training rows.")
    rows = whole.transform(table)[:, candidates].astype(float)
    kept = candidates[stepwise(rows, table[outcome].to_numpy(), fewest, most or len(candidates))]

    features, imputer = tuple(whole.features[index] for index in kept), whole.imputer
    return replace(
        whole,
        inputs=inputs_of(features, whole.inputs),
        features=features,
        imputer=replace(
            imputer,
            centre=imputer.centre[kept],
            scale=imputer.scale[kept],
            slopes=imputer.slopes[np.ix_(kept, kept)],
            donor_predictions=imputer.donor_predictions[kept],
            donor_values=imputer.donor_values[kept],
        ),
        mean=whole.mean[kept],
        sd=whole.sd[kept],
    )


def factor_names(preprocessor: Preprocessor) -> list[str]:
    names = {feature: name for name, feature in candidate_factors(preprocessor.inputs).items()}
    return [names[feature] for feature in preprocessor.features]

"""Imputation by chained equations, with predictive mean matching.

Fitting runs the usual chains, with random donors. A random donor would make a patient's risk jump whenever another
input changed in its last digit, so the fitted chain gives a row the median of its nearest donors instead. No library
does that, nor applies a chain to one row at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Donors kept for each column, evenly spread over the predicted values. More would only make model folders larger.
_POOL_SIZE = 4096
# How many of a column's donors each median is taken over.
_NEIGHBOURHOOD_SHARE = 0.05
# Per row, on standardised columns. It keeps collinear columns, such as a category's indicators, solvable.
_RIDGE = 1e-3
# Predictors are clipped, so that one wild value cannot set a regression.
_PREDICTOR_SD = 5.0


@dataclass(frozen=True)
class Mice:
    """Row j of each array belongs to column j. Every column has a regression, since any may be missing later."""

    centre: Floats
    scale: Floats
    slopes: Floats
    donor_predictions: Floats  # ascending; padded with infinity
    donor_values: Floats  # the median of each donor's neighbours
    iterations: int

    def __post_init__(self) -> None:
        """The arrays may come from a file, and the kernels check no index."""
        width, pool = len(self.centre), self.donor_values.shape[-1]
        shapes = [each.shape for each in (self.scale, self.slopes, self.donor_predictions, self.donor_values)]
        if shapes != [(width,), (width, width), (width, pool), (width, pool)]:
            raise ValueError(f"The imputer's arrays do not fit together: {shapes}.")

    @classmethod
    def fit(
        cls, rows: Floats, iterations: int, donors: int, rng: np.random.Generator, inputs: Sequence[str] | None = None
    ) -> Self:
        """Learn from rows in which NaN is missing. Each column needs two distinct values.

        Columns that `inputs` gives one name are the indicators of one category.
        """
        centre, scale = np.nanmedian(rows, axis=0), np.nanstd(rows, axis=0)
        missing = np.ascontiguousarray(np.isnan(rows).T)
        n_rows, width = rows.shape
        # The last column is the intercept's.
        state = np.ones((n_rows, width + 1))
        state[:, :width] = np.where(missing.T, 0, _standardise(rows, centre, scale))
        gram = state.T @ state
        slopes, predicts = np.zeros((width, width)), _predictors(rows, inputs)
        predictions = np.full((width, min(n_rows, _POOL_SIZE)), np.inf)
        values = np.zeros_like(predictions)

        for iteration in range(iterations):
            for column in range(width):
                absent = np.flatnonzero(missing[column])
                if not len(absent) and iteration < iterations - 1:
                    continue
                lacking = state[absent]
                of_lacking = lacking.T @ lacking
                slopes[column] = _regress(gram - of_lacking, column, predicts[column])
                predicted = state @ np.append(slopes[column], 0)
                # Shuffled first, so that donors with equal predictions lie in no particular order.
                pool = rng.permutation(np.flatnonzero(~missing[column]))
                pool = pool[_stable_order(predicted[pool])]
                pool = pool[np.linspace(0, len(pool) - 1, min(len(pool), _POOL_SIZE)).round().astype(int)]
                if iteration == iterations - 1:
                    predictions[column, : len(pool)] = predicted[pool]
                    values[column, : len(pool)] = _running_median(rows[pool, column])
                chosen = rng.integers(donors, size=len(absent))
                _match_ranks(predicted[pool], predicted[absent], chosen)
                lacking[:, column] = state[absent, column] = state[pool[chosen], column]
                gram[column] = gram[:, column] = gram[column] - of_lacking[column] + lacking[:, column] @ lacking
        return cls(centre, scale, slopes, predictions, values, iterations)

    def transform(self, rows: Floats) -> Floats:
        """Fill each NaN with its nearest donors' median, or with the column's if there are no iterations."""
        missing = np.ascontiguousarray(np.isnan(rows))
        filled = np.ascontiguousarray(np.where(missing, self.centre, rows))
        _run_chains(
            filled,
            missing,
            _standardise(filled, self.centre, self.scale),
            self.slopes,
            self.donor_predictions,
            self.donor_values,
            _standardise(self.donor_values, self.centre[:, None], self.scale[:, None]),
            np.isfinite(self.donor_predictions).sum(axis=1),
            self.iterations,
        )
        return filled


def _predictors(rows: Floats, inputs: Sequence[str] | None) -> NDArray[np.bool_]:
    """Row j marks the columns that predict column j.

    A category's indicators are missing together and determine each other, so they would only repeat their starting
    values. Each therefore sees just the rarer ones, and the commonest level takes the rows that no other has claimed.
    """
    names = np.arange(rows.shape[1]) if inputs is None else np.array(inputs)
    rank = np.nansum(rows, axis=0).argsort(kind="stable").argsort()
    return np.asarray((names[:, None] != names) | (rank[:, None] > rank))


def _regress(gram: Floats, target: int, predictors: NDArray[np.bool_]) -> Floats:
    """Ridge slopes of one column on others. Matching needs no intercept: donor and recipient share it."""
    others = np.flatnonzero(np.append(predictors, True))
    penalty = np.diag(np.append(np.full(len(others) - 1, _RIDGE * gram[-1, -1] + 1), 0))
    slopes = np.zeros(len(gram))
    slopes[others] = np.linalg.solve(gram[np.ix_(others, others)] + penalty, gram[others, target])
    return slopes[:-1]


def _stable_order(values: Floats) -> NDArray[np.intp]:
    """Without ties, the unstable sort gives the same order several times sooner."""
    order = np.argsort(values)
    return order if np.diff(values[order]).all() else np.argsort(values, kind="stable")


def _running_median(values: Floats) -> Floats:
    """Over an odd number of values, so that each median is one that a patient had."""
    reach = max(2, round(_NEIGHBOURHOOD_SHARE * len(values) / 2))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, mode="symmetric"), 2 * reach + 1)
    return np.partition(windows, reach, axis=1)[:, reach]


def _standardise(values: Floats, centre: Floats, scale: Floats) -> Floats:
    return ((values - centre) / scale).clip(-_PREDICTOR_SD, _PREDICTOR_SD)


# The kernels are scalar loops: NumPy's functions would take Numba ten times as long to compile.


@numba.njit(cache=True)
def _match(pool: Floats, size: int, predicted: float, rank: int) -> int:
    """Index of the donor whose prediction is nearest (rank 0), second nearest (rank 1), and so on."""
    below, above = -1, size
    while above - below > 1:
        middle = (below + above) // 2
        if pool[middle] < predicted:
            below = middle
        else:
            above = middle
    chosen = 0
    for _ in range(rank % size + 1):
        if above == size or (below >= 0 and predicted - pool[below] <= pool[above] - predicted):
            chosen, below = below, below - 1
        else:
            chosen, above = above, above + 1
    return chosen


@numba.njit(cache=True)
def _match_ranks(pool: Floats, predicted: Floats, ranks: NDArray[np.int64]) -> None:
    """Overwrite each rank with the index of its donor."""
    for row in range(len(ranks)):
        ranks[row] = _match(pool, len(pool), predicted[row], ranks[row])


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _run_chains(
    filled: Floats,
    missing: NDArray[np.bool_],
    standardised: Floats,
    slopes: Floats,
    donor_predictions: Floats,
    donor_values: Floats,
    donor_standardised: Floats,
    pool_sizes: NDArray[np.int64],
    iterations: int,
) -> None:
    n_rows, width = filled.shape
    for row in range(n_rows):
        for _ in range(iterations):
            for column in range(width):
                if not missing[row, column]:
                    continue
                predicted = 0.0
                for other in range(width):
                    predicted += slopes[column, other] * standardised[row, other]
                donor = _match(donor_predictions[column], pool_sizes[column], predicted, 0)
                filled[row, column] = donor_values[column, donor]
                standardised[row, column] = donor_standardised[column, donor]

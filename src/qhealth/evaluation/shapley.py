"""Kernel SHAP and pairwise Shapley interactions, for any model, in a few large calls to it.

A feature is one or more columns, as `feature_of_column` numbers them. Where it is absent, its columns take the values
of a background row. `backgrounds` is (rows, draws, columns), and results are means over the draws.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from qhealth.evaluation.means import Mask
from qhealth.evaluation.ranking import Floats

Matrix = NDArray[np.float32]
Predict = Callable[[Matrix], Floats]

# Beyond each feature alone; every coalition also comes with its complement.
_COALITIONS_PER_FEATURE = 2
_MOST_TO_ENUMERATE = 7
# Blocks stay in the cache. Larger ones would also be fresh pages from the system each time.
_CELLS_AT_ONCE = 1 << 17


def kernel_shap(
    predict: Predict, rows: Matrix, backgrounds: Matrix, feature_of_column: NDArray[np.int64], rng: np.random.Generator
) -> Floats:
    """(rows, features) contributions, which add up to a row's prediction less the mean of its backgrounds'."""
    n_features = int(feature_of_column.max()) + 1
    total, own = np.zeros((len(rows), n_features)), predict(rows)
    for background in backgrounds.swapaxes(0, 1):
        # New coalitions for each draw, so that their errors average out; shared by the rows, so that one solve serves.
        present, weights = _coalitions(n_features, rng)
        base = predict(background)
        gains = _predict_mixtures(predict, rows, background, present[None, :, feature_of_column]) - base[:, None]
        weighted = present.T * weights
        # Weighted least squares, with a Lagrange multiplier that holds the contributions to their sum.
        system = np.pad(weighted @ present, (0, 1), constant_values=1)
        system[-1, -1] = 0
        total += np.linalg.solve(system, np.vstack([weighted @ gains.T, own - base]))[:-1].T
    return np.asarray(total / backgrounds.shape[1])


def shap_interactions(
    predict: Predict,
    rows: Matrix,
    backgrounds: Matrix,
    feature_of_column: NDArray[np.int64],
    features: Sequence[int],
    rng: np.random.Generator,
) -> Floats:
    """(rows, pairs) for the `combinations` of these features: half of Shapley's interaction index, as in SHAP.

    The index is the mean second difference when each other feature is present with one chance, uniform on 0 to 1.
    Switching features singly and in pairs from one such coalition gives a difference for every pair.
    """
    n_features, draws = int(feature_of_column.max()) + 1, backgrounds.shape[1]
    first, second = np.array(list(combinations(range(len(features)), 2)), dtype=int).reshape(-1, 2).T
    single = np.eye(n_features, dtype=bool)[list(features)]
    switches = np.vstack([single, single[first] | single[second], np.zeros(n_features, dtype=bool)])
    total = np.zeros((len(rows), len(first)))
    for draw, background in enumerate(backgrounds.swapaxes(0, 1)):
        present = rng.random((len(rows), n_features)) < (draw + rng.random((len(rows), 1))) / draws
        values = _predict_mixtures(predict, rows, background, (present[:, None] ^ switches)[..., feature_of_column])
        differences = values[:, len(single) : -1] - values[:, first] - values[:, second] + values[:, -1:]
        direction = np.where(present[:, list(features)], -1, 1)
        total += differences * direction[:, first] * direction[:, second]
    return np.asarray(total / (2 * draws))


def _coalitions(n_features: int, rng: np.random.Generator) -> tuple[Mask, Floats]:
    """Which features are present in each, and its weight under the Shapley kernel."""
    sizes = np.arange(1, n_features)
    weight_of_size = 1 / (sizes * (n_features - sizes))
    if n_features <= _MOST_TO_ENUMERATE:
        present = np.array(list(product([False, True], repeat=n_features)))[1:-1]
        return present, (weight_of_size / comb(n_features, sizes))[present.sum(axis=1) - 1]
    count, inner = _COALITIONS_PER_FEATURE * n_features, weight_of_size[1:-1]
    drawn = rng.choice(sizes[1:-1], (count, 1), p=inner / inner.sum())
    present = np.vstack([np.eye(n_features, dtype=bool), rng.random((count, n_features)).argsort(axis=1) < drawn])
    weights = np.repeat([weight_of_size[0] / n_features, inner.sum() / (2 * count)], [n_features, count])
    return np.vstack([present, ~present]), np.tile(weights, 2)


def _predict_mixtures(predict: Predict, rows: Matrix, background: Matrix, from_row: Mask) -> Floats:
    """(rows, coalitions) predictions, given a mask of (rows or 1, coalitions, columns)."""
    # Choosing by bits is exact, and several times quicker than `np.where`, which stumbles over a random mask.
    dtype = np.result_type(rows, background)
    own, other = (matrix.astype(dtype).view(f"u{dtype.itemsize}") for matrix in (rows, background))
    from_row = np.broadcast_to(np.ascontiguousarray(from_row), (len(rows), *from_row.shape[1:]))
    values = np.empty(from_row.shape[:2])
    step = max(1, _CELLS_AT_ONCE // max(1, from_row[0].size))
    for start in range(0, len(rows) if values.size else 0, step):
        block = slice(start, start + step)
        mixed = from_row[block] * (own[block] ^ other[block])[:, None]
        mixed ^= other[block, None]
        values[block] = predict(mixed.view(dtype).reshape(-1, rows.shape[1])).reshape(mixed.shape[:2])
    return values

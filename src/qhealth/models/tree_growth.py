"""Growing one classification tree of a random forest, by Gini impurity.

scikit-learn sorts a node's values for each feature that it tries, which is nearly all of its time. Here each value is
ranked once for the whole forest, and a node tallies its rows by rank. Every threshold is still tried.
"""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from qhealth.models.estimator import Features, Floats

Indices = NDArray[np.int32]
# As indices, these spare Numba a test for counting from the end, which would halve its speed.
Unsigned = NDArray[np.uint32]


def ranks_of(features: Features) -> Unsigned:
    """(features, rows): each value's place among its column's distinct values."""
    return np.array([np.unique(column, return_inverse=True)[1] for column in features.T], dtype=np.uint32)


def grow_tree(
    features: Features,
    ranks: Unsigned,
    outcome: NDArray[np.int64],
    draws: NDArray[np.int64],
    tries: int,
    min_leaf: int,
    max_depth: int,
    rng: np.random.Generator,
) -> tuple[Indices, Indices, Floats]:
    """`Forest`'s `feature`, `right` and `value`, for a sample that has each row `draws` times.

    A node tries `tries` random features, and more until one of them varies. A leaf has `min_leaf` distinct rows.
    """
    rows = np.flatnonzero(draws)
    sample = np.array([rows, draws[rows], (draws * outcome)[rows]], dtype=np.uint32).T.copy()
    most = 2 * (len(rows) // min_leaf) + 1
    feature, right, value = np.zeros(most, np.int32), np.full(most, -1, np.int32), np.zeros(most)
    tally, seen = np.zeros((len(draws), 3), np.int32), np.zeros(len(draws) // 64 + 1, np.int64)
    spare, order, stack = np.empty_like(sample), np.arange(len(ranks)), np.empty((most, 3), np.int64)
    size = _grow(
        features,
        ranks,
        sample,
        tries,
        min_leaf,
        max_depth,
        rng,
        feature,
        right,
        value,
        tally,
        seen,
        spare,
        order,
        stack,
    )
    return feature[:size], right[:size], value[:size]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    features: Features,
    ranks: Unsigned,
    sample: Unsigned,
    tries: int,
    min_leaf: int,
    max_depth: int,
    rng: np.random.Generator,
    feature: Indices,
    right: Indices,
    value: Floats,
    tally: Indices,
    seen: NDArray[np.int64],
    spare: Unsigned,
    order: NDArray[np.int64],
    stack: NDArray[np.int64],
) -> int:
    """Each line of `sample` is a row, its draws, and those of them that are events.

    A node owns a run of lines. `stack` has the parent, end and depth of each right child that is yet to grow.
    """
    size = waiting = start = depth = 0
    end = len(sample)
    while True:
        own, weight, events = sample[start:end], 0, 0
        for line in range(len(own)):
            weight += own[line, 1]
            events += own[line, 2]
        best, column, cut = -1.0, -1, 0
        if depth < max_depth and len(own) >= 2 * min_leaf and 0 < events < weight:
            varied = False
            for tried in range(len(order)):
                if varied and tried >= tries:
                    break
                other = tried + int(rng.random() * (len(order) - tried))
                order[tried], order[other] = order[other], order[tried]
                purity, rank, varies = _best_cut(ranks[order[tried]], own, weight, events, min_leaf, tally, seen)
                varied |= varies
                if purity > best:
                    best, column, cut = purity, order[tried], rank
        size += 1
        if column >= 0:
            left, value[size - 1] = _partition(features[:, column], ranks[column], cut, own, spare)
            feature[size - 1], depth = column, depth + 1
            stack[waiting, 0], stack[waiting, 1], stack[waiting, 2] = size - 1, end, depth
            waiting, end = waiting + 1, start + left
            continue
        value[size - 1] = events / weight
        if not waiting:
            return size
        waiting -= 1
        right[stack[waiting, 0]] = size
        start, end, depth = end, stack[waiting, 1], stack[waiting, 2]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _best_cut(
    ranks: Unsigned, sample: Unsigned, weight: int, events: int, min_leaf: int, tally: Indices, seen: NDArray[np.int64]
) -> tuple[float, int, bool]:
    """The best cut's purity (-1 if none is allowed), the highest rank to its left, and whether the ranks vary.

    `tally` has the rows, draws and events of each rank, and `seen` a bit for each rank in use. Both end as zeros.
    """
    lowest, highest = len(ranks), 0
    for line in range(len(sample)):
        rank = ranks[sample[line, 0]]
        tally[rank, 0] += 1
        tally[rank, 1] += sample[line, 1]
        tally[rank, 2] += sample[line, 2]
        seen[rank >> 6] |= 1 << (rank & 63)
        lowest, highest = min(lowest, rank), max(highest, rank)
    best, cut, rows, left_weight, left_events = -1.0, 0, 0, 0, 0
    for word in range(lowest >> 6, (highest >> 6) + 1):
        bits, seen[word] = seen[word], 0
        while bits:
            rank = 64 * word + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - 1
            rows += tally[rank, 0]
            left_weight += tally[rank, 1]
            left_events += tally[rank, 2]
            tally[rank, 0] = tally[rank, 1] = tally[rank, 2] = 0
            if min_leaf <= rows <= len(sample) - min_leaf:
                # With two outcomes, the sides' Gini impurity falls as this rises.
                purity = left_events**2 / left_weight + (events - left_events) ** 2 / (weight - left_weight)
                if purity > best:
                    best, cut = purity, rank
    return best, cut, lowest < highest


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _partition(values: Features, ranks: Unsigned, cut: int, sample: Unsigned, spare: Unsigned) -> tuple[int, float]:
    """Move the lines up to the cut to the front. Gives their number, and the threshold midway between the sides."""
    left = moved = 0
    last, first, first_rank = 0, 0, len(ranks)
    for line in range(len(sample)):
        row = sample[line, 0]
        if ranks[row] <= cut:
            last = row if ranks[row] == cut else last
            for field in range(3):
                sample[left, field] = sample[line, field]
            left += 1
        else:
            if ranks[row] < first_rank:
                first, first_rank = row, ranks[row]
            for field in range(3):
                spare[moved, field] = sample[line, field]
            moved += 1
    for line in range(moved):
        for field in range(3):
            sample[left + line, field] = spare[line, field]
    return left, 0.5 * values[last] + 0.5 * values[first]

"""A random forest, kept as plain arrays, which any later release can read."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numba
import numpy as np

from qhealth.models.arrays import ArrayEstimator
from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.settings import ForestSettings
from qhealth.models.tree_growth import Indices, grow_tree, ranks_of
from qhealth.progress import track


@dataclass(frozen=True)
class Forest(ArrayEstimator):
    """All trees' nodes, depth first: a split's left child is the next node.

    At a split `value` is the threshold. At a leaf `right` is negative, and `value` is the share of events.
    """

    kind: ClassVar[str] = "forest"

    roots: Indices
    feature: Indices
    right: Indices
    value: Floats

    def logits(self, features: Features) -> Floats:
        votes = np.zeros(len(features))
        _add_votes(np.ascontiguousarray(features), self.roots, self.feature, self.right, self.value, votes)
        # Half a vote each way keeps a unanimous forest finite.
        return np.log((votes + 0.5) / (len(self.roots) - votes + 0.5))

    def sizes(self) -> dict[str, int]:
        return {"trees": len(self.roots)}


def fit_forest(train: Rows, settings: ForestSettings, seed: int) -> Forest:
    """As scikit-learn's: a tree draws rows by their weights, and a node tries the square root of the features."""
    from joblib import Parallel, delayed  # Scoring does without it.

    ranks, shares, (n_rows, width) = ranks_of(train.features), train.weight / train.weight.sum(), train.features.shape
    limits = math.isqrt(width), settings.min_leaf, settings.max_depth or n_rows

    def grow(number: int) -> tuple[Indices, Indices, Floats]:
        rng = np.random.default_rng([seed, number])
        return grow_tree(train.features, ranks, train.outcome, rng.multinomial(n_rows, shares), *limits, rng)

    grown = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(map(delayed(grow), range(settings.trees)))
    trees = list(track(grown, "Random forest, trees", settings.trees))
    feature, right, value = map(np.concatenate, zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    return Forest(roots, feature, np.where(right < 0, right, right + np.repeat(roots, sizes)), value)


# The indices come from a file, so they are checked.
@numba.njit(cache=True, boundscheck=True)
def _add_votes(
    features: Features, roots: Indices, feature: Indices, right: Indices, value: Floats, votes: Floats
) -> None:
    for root in roots:
        for row in range(len(features)):
            node = root
            while right[node] > node:
                node = node + 1 if features[row, feature[node]] <= value[node] else right[node]
            votes[row] += value[node]

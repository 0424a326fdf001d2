"""A random forest, grown by scikit-learn and kept as plain arrays, which any later release can read."""

from dataclasses import dataclass
from typing import ClassVar

import numba
import numpy as np
from numpy.typing import NDArray

from qhealth.models.arrays import ArrayEstimator
from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.settings import ForestSettings
from qhealth.progress import track

_TREES_A_STEP = 50

Indices = NDArray[np.int32]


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
    from sklearn.ensemble import RandomForestClassifier  # Scoring does without it, and starts a second sooner.

    model = RandomForestClassifier(
        max_depth=settings.max_depth, min_samples_leaf=settings.min_leaf, random_state=seed, n_jobs=-1, warm_start=True
    )
    sizes = [*range(_TREES_A_STEP, settings.trees, _TREES_A_STEP), settings.trees]
    for size in track(sizes, f"Random forest, batches of {_TREES_A_STEP} trees", len(sizes)):
        model.set_params(n_estimators=size).fit(train.features, train.outcome, sample_weight=train.weight)

    trees = [member.tree_ for member in model.estimators_]
    node_counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *node_counts[:-1]])
    right = np.concatenate([tree.children_right for tree in trees])
    is_leaf = right < 0
    return Forest(
        roots=roots.astype(np.int32),
        feature=np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        right=np.where(is_leaf, right, right + np.repeat(roots, node_counts)).astype(np.int32),
        value=np.where(
            is_leaf,
            np.concatenate([tree.value[:, 0, 1] for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
        ),
    )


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

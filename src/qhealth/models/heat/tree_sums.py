"""The sum of many small trees over many rows, a split at a time.

LightGBM walks each row down each tree, and the processor mispredicts the branches. Comparing whole columns has none,
and gives the same sums to the last bit.
"""

from typing import Any

import numpy as np

from qhealth.features.heat.reduction import Floats
from qhealth.models.lightgbm_trees import Trees

# With fewer rows or more leaves, this gains little.
_FEWEST_ROWS, _MOST_LEAVES = 8192, 16
_ROWS_AT_ONCE = 16_384
_FIELDS = ("split_feature", "threshold", "left_child", "right_child", "leaf_value")


def sum_trees(model: Trees, features: Floats) -> Floats:
    """The raw score of rows with no missing value, from trees that were grown on such rows."""
    if len(features) >= _FEWEST_ROWS:
        trees = [_Tree(text) for text in model.booster.model_to_string().split("\nTree=")[1:]]
        if all(len(tree.values) <= _MOST_LEAVES for tree in trees):
            sums = np.zeros(len(features))
            for start in range(0, len(features), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                columns, part = list(features[rows].T.copy()), sums[rows]
                for tree in trees:
                    part += tree.values.take(tree.leaves(columns, tree.root), mode="clip")
            return sums
    return model.logits(features)


class _Tree:
    """From LightGBM's text, in which a child below zero is the complement of a leaf's number."""

    def __init__(self, text: str) -> None:
        fields = dict(line.split("=") for line in text.partition("\n\n")[0].splitlines()[1:])
        feature, threshold, left, right, value = (fields[name].split() for name in _FIELDS)
        self.splits = list(zip(map(int, feature), map(float, threshold), map(int, left), map(int, right), strict=True))
        self.values = np.array(value, dtype=float)
        self.root = 0 if self.splits else ~0

    def leaves(self, columns: list[Floats], node: int) -> Any:
        """The leaf that each row reaches from this node."""
        if node < 0:
            return np.int8(~node)
        feature, threshold, left, right = self.splits[node]
        if_left, if_right = self.leaves(columns, left), self.leaves(columns, right)
        return if_right + (if_left - if_right) * (columns[feature] <= threshold).view(np.int8)

"""From a patient table to a matrix of normal scores, in which what is missing stays missing.

A number becomes the normal quantile of its rank among the training rows, so skewed tests and wild values need no rule of
their own. Nothing is imputed: whether a test was ordered says much about the patient.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from qhealth.features.encoding import Feature, encode, inputs_of, usable_features
from qhealth.schema import Column, Record

Floats = NDArray[np.float64]

LAYOUT_FILE = "normal_scores.json"
_ARRAYS_FILE = "normal_scores.safetensors"

_NORMAL = NormalDist()
# Evenly spaced on the normal scale, so that the tails keep their detail.
_SHARES = np.array([_NORMAL.cdf(score) for score in np.linspace(-3, 3, 49)])


class _Layout(Record):
    inputs: tuple[Column, ...]
    features: tuple[Feature, ...]


@dataclass(frozen=True)
class NormalScores:
    """Row j of `knots` and `scores` maps feature j: straight between the knots, and level beyond them."""

    inputs: tuple[Column, ...]
    features: tuple[Feature, ...]
    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, table: pd.DataFrame, inputs: Sequence[Column]) -> Self:
        """Leave out what never varies in `table`."""
        features, rows = usable_features(table, inputs)
        knots, scores = map(np.array, zip(*map(_normal_scores, rows.T), strict=True))
        return cls(inputs_of(features, inputs), features, knots, scores)

    def transform(self, table: pd.DataFrame) -> NDArray[np.float32]:
        columns = map(np.interp, encode(table, self.features).T, self.knots, self.scores)
        return np.ascontiguousarray(np.array(list(columns), dtype=np.float32).T)

    def save(self, folder: Path) -> None:
        _Layout(inputs=self.inputs, features=self.features).write(folder / LAYOUT_FILE)
        save_file({"knots": self.knots, "scores": self.scores}, folder / _ARRAYS_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        layout = _Layout.read(folder / LAYOUT_FILE)
        return cls(layout.inputs, layout.features, **load_file(folder / _ARRAYS_FILE))


def _normal_scores(values: Floats) -> tuple[Floats, Floats]:
    """Tied values share their middle rank. scikit-learn's transformer would put a flag, or a count of 0, at 5.2."""
    known = np.sort(values[~np.isnan(values)])
    knots = known[(_SHARES * len(known)).astype(int)]
    knots[[0, -1]] = known[[0, -1]]
    ranks = (np.searchsorted(known, knots, "left") + np.searchsorted(known, knots, "right")) / (2 * len(known))
    return knots, np.array([_NORMAL.inv_cdf(rank) for rank in ranks])

"""From a patient table to a matrix of normal scores, with flags for what is missing.

A number becomes the normal quantile of its rank among the training rows, so skewed tests and wild values need no rule
of their own. A missing value scores 0, and is flagged: whether a test was ordered says much about the patient.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from qhealth.features.encoding import Feature, encode, inputs_of, usable_features
from qhealth.features.ranks import shares_below
from qhealth.schema import Column, Record

Floats = NDArray[np.float64]

LAYOUT_FILE = "normal_scores.json"
_ARRAYS_FILE = "normal_scores.safetensors"

_NORMAL = NormalDist()
# Evenly spaced on the normal scale, so that the tails keep their detail.
_SHARES = np.array([_NORMAL.cdf(score) for score in np.linspace(-3, 3, 49)])
# A value that fewer of the training rows lack gets no flag.
_OFTEN_MISSING = 0.01


class _Layout(Record):
    inputs: tuple[Column, ...]
    scored: tuple[Feature, ...]


@dataclass(frozen=True)
class NormalScores:
    """Row j of `knots` and `scores` maps `scored[j]`: straight between the knots, and level beyond them.

    `flagged` indexes those that have a flag, which is centred on the share of training rows that are `lacking` them.
    """

    inputs: tuple[Column, ...]
    scored: tuple[Feature, ...]
    knots: Floats
    scores: Floats
    flagged: NDArray[np.int64]
    lacking: Floats

    @property
    def features(self) -> tuple[Feature, ...]:
        """What each column of the matrix is made from."""
        return self.scored + tuple(self.scored[index] for index in self.flagged)

    @classmethod
    def fit(cls, table: pd.DataFrame, inputs: Sequence[Column]) -> Self:
        """Leave out what never varies in `table`. Values that are always missing together share a flag."""
        features, rows = usable_features(table, inputs)
        knots, scores = map(np.array, zip(*map(_normal_scores, rows.T), strict=True))
        missing = np.isnan(rows.T)
        lacking, patterns = missing.mean(axis=1), pd.Series([pattern.tobytes() for pattern in missing])
        flagged = np.flatnonzero((lacking >= _OFTEN_MISSING) & ~patterns.duplicated())
        return cls(inputs_of(features, inputs), features, knots, scores, flagged, lacking[flagged])

    def transform(self, table: pd.DataFrame) -> NDArray[np.float32]:
        columns = encode(table, self.scored).T
        missing = np.isnan(columns)
        scores = np.where(missing, 0, list(map(np.interp, columns, self.knots, self.scores, strict=True)))
        flags = missing[self.flagged] - self.lacking[:, None]
        return np.ascontiguousarray(np.concatenate([scores, flags], dtype=np.float32).T)

    def save(self, folder: Path) -> None:
        _Layout(inputs=self.inputs, scored=self.scored).write(folder / LAYOUT_FILE)
        (folder / _ARRAYS_FILE).write_bytes(
            save({name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)})
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        layout = _Layout.read(folder / LAYOUT_FILE)
        return cls(layout.inputs, layout.scored, **load_file(folder / _ARRAYS_FILE))


def _normal_scores(values: Floats) -> tuple[Floats, Floats]:
    """Tied values share their middle rank. scikit-learn's transformer would put a flag, or a count of 0, at 5.2."""
    known = np.sort(values[~np.isnan(values)])
    knots = known[(_SHARES * len(known)).astype(int)]
    knots[[0, -1]] = known[[0, -1]]
    return knots, np.array([_NORMAL.inv_cdf(rank) for rank in shares_below(knots, known)])

"""From an estimator's log-odds to a risk, and from a risk to a decision."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from qhealth.models.estimator import Floats
from qhealth.schema import Record


class Platt(Record):
    """A line on the log-odds scale. Class weights inflate risks about threefold, and this undoes that."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, logits: Floats, outcome: NDArray[np.int64]) -> Self:
        """Fit on rows that the estimator was not trained on."""
        from sklearn.linear_model import LogisticRegression  # Scoring does without it, and starts a second sooner.

        # Platt's softened targets keep the slope finite when the logits separate the outcomes.
        events = outcome.sum()
        target = np.where(outcome == 1, (events + 1) / (events + 2), 1 / (len(outcome) - events + 2))
        model = LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-10).fit(
            np.tile(logits, 2)[:, None], np.repeat([1, 0], len(logits)), sample_weight=np.r_[target, 1 - target]
        )
        return cls(slope=model.coef_.item(), intercept=model.intercept_.item())

    def risk(self, logits: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -(self.slope * logits + self.intercept)))


def youden_threshold(risk: Floats, outcome: NDArray[np.int64]) -> float:
    """The risk, in steps of 0.001, at or above which flagging maximises sensitivity plus specificity."""
    grid = np.arange(1, 1000) / 1000
    below = [np.searchsorted(np.sort(risk[outcome == label]), grid) / (outcome == label).sum() for label in (0, 1)]
    return float(grid[np.argmax(below[0] - below[1])])

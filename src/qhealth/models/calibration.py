"""From an estimator's log-odds to a risk, and from a risk to a decision."""

from collections.abc import Callable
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
        """Fit on rows that the estimator was not trained on, where any can be spared."""
        from sklearn.linear_model import LogisticRegression  # Scoring does without it, and starts a second sooner.

        target = _softened(outcome)
        model = LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-10).fit(
            np.tile(logits, 2)[:, None], np.repeat([1, 0], len(logits)), sample_weight=np.r_[target, 1 - target]
        )
        return cls(slope=model.coef_.item(), intercept=model.intercept_.item())

    def risk(self, logits: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -(self.slope * logits + self.intercept)))


class Isotonic(Record):
    """A risk that never falls as the log-odds rise: straight between these points, and level beyond them."""

    logits: tuple[float, ...]
    risks: tuple[float, ...]

    @classmethod
    def fit(cls, logits: Floats, outcome: NDArray[np.int64]) -> Self:
        from sklearn.isotonic import IsotonicRegression

        # Rounded, or equal patients whose log-odds differ in the last bit could land on either side of a step.
        model = IsotonicRegression().fit(logits.round(9), _softened(outcome))
        return cls(logits=tuple(model.X_thresholds_), risks=tuple(model.y_thresholds_))

    def risk(self, logits: Floats) -> Floats:
        return np.asarray(np.interp(logits.round(9), self.logits, self.risks))


Calibrate = Callable[[Floats, NDArray[np.int64]], Platt | Isotonic]
ThresholdRule = Callable[[Floats, NDArray[np.int64]], float]

CALIBRATIONS: dict[str, Calibrate] = {
    "none": lambda _logits, _outcome: Platt(slope=1, intercept=0),
    "platt": Platt.fit,
    "isotonic": Isotonic.fit,
}


def _softened(outcome: NDArray[np.int64]) -> Floats:
    """Platt's targets, which keep risks away from 0 and 1 when the logits separate the outcomes."""
    events = int(outcome.sum())
    return np.where(outcome == 1, (events + 1) / (events + 2), 1 / (len(outcome) - events + 2))


def f_beta_threshold(risk: Floats, outcome: NDArray[np.int64], beta: float) -> float:
    """The risk at or above which flagging maximises F-beta. It lies midway between two patients' risks, on neither."""
    distinct, rank = np.unique(-risk.round(9), return_inverse=True)
    found, flagged = np.bincount(rank, outcome).cumsum(), np.bincount(rank).cumsum()
    best = np.argmax(found / (beta**2 * found[-1] + flagged))
    return float(-np.r_[distinct, 0][best : best + 2].mean())


def youden_threshold(risk: Floats, outcome: NDArray[np.int64]) -> float:
    """The risk, in steps of 0.001, at or above which flagging maximises sensitivity plus specificity."""
    grid = np.arange(1, 1000) / 1000
    below = [np.searchsorted(np.sort(risk[outcome == label]), grid) / (outcome == label).sum() for label in (0, 1)]
    return float(grid[np.argmax(below[0] - below[1])])

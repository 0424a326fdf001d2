"""A circuit's training loss as a device would give it: sampled, and paid for from a budget of evaluations."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from qhealth.errors import InputError
from qhealth.models.estimator import Floats
from qhealth.models.qnn import sampled

# Noise leaves <Z> a range of a few tenths. In this unit the link's scale is about 1, like the angles beside it.
_SCALE_UNIT = 10.0
_BIN_CENTRES = np.linspace(0, 1, 11)[:, None]
_BIN_WIDTH = 0.1


class BudgetSpent(Exception):
    """Ends an optimiser's run, whatever it counts itself."""


def calibration_error(risk: Floats, outcome: Floats) -> tuple[float, Floats]:
    """The norm of the mean residuals within smooth, overlapping bins of risk, and its slope in each risk."""
    distance = (risk - _BIN_CENTRES) / _BIN_WIDTH
    membership, residual = np.exp(-0.5 * distance**2), risk - outcome
    gaps = membership @ residual / len(risk)
    # The constant rounds off the norm's corner at zero.
    error = float(np.sqrt(gaps @ gaps + 1e-6))
    return error, gaps @ (membership * (1 - residual * distance / _BIN_WIDTH)) / (len(risk) * error)


@dataclass
class QnnLoss:
    """Cross-entropy, plus `calibration_weight` times the calibration error.

    A point is the angles, then the link's scale and bias if those are fitted. One evaluation runs the circuit for
    every patient: `expectations` gives <Z> of each distinct row, and `row` says which is whose.
    """

    expectations: Callable[[Floats], Floats]
    row: NDArray[np.intp]
    outcome: Floats
    n_angles: int
    fitted_link: bool
    calibration_weight: float
    shots: int | None
    budget: int
    rng: np.random.Generator
    spent: int = 0
    _latest: tuple[Floats, Floats] | None = field(default=None, init=False)

    def start(self) -> Floats:
        angles = self.rng.uniform(-np.pi, np.pi, self.n_angles)
        return np.r_[angles, 1, logit(self.outcome.mean())] if self.fitted_link else angles

    def link(self, point: Floats) -> tuple[float, float]:
        return (_SCALE_UNIT * point[-2], point[-1]) if self.fitted_link else (1.0, 0.0)

    def __call__(self, point: Floats) -> float:
        z = self._measure(point[: self.n_angles])
        self._latest = point.copy(), z
        return self._of(z, point)

    def exact(self, point: Floats) -> float:
        """Without shots and free of charge: for reporting, never for an optimiser."""
        return self._of(self.expectations(point[: self.n_angles])[self.row], point)

    def gradient(self, point: Floats) -> Floats:
        """By parameter shift, at two evaluations an angle. The link's slopes need no further circuit."""
        angles, (scale, bias) = point[: self.n_angles], self.link(point)
        z = self._latest[1] if self._latest and np.array_equal(self._latest[0], point) else self._measure(angles)
        risk = expit(scale * z + bias)
        of_logits = (risk - self.outcome) / len(risk)
        if self.calibration_weight:
            of_logits += self.calibration_weight * calibration_error(risk, self.outcome)[1] * risk * (1 - risk)
        slopes = [
            scale / 2 * (of_logits @ (self._measure(angles + shift) - self._measure(angles - shift)))
            for shift in np.eye(self.n_angles) * (np.pi / 2)
        ]
        return np.array([*slopes, _SCALE_UNIT * (of_logits @ z), of_logits.sum()] if self.fitted_link else slopes)

    def _measure(self, angles: Floats) -> Floats:
        if self.spent == self.budget:
            raise BudgetSpent
        self.spent += 1
        z = self.expectations(angles)
        if not math.isfinite(z.sum()):
            raise InputError("Training diverged: the circuit's output is not a number. Check leak.qnn's settings.")
        return sampled(z[self.row], self.shots, self.rng)

    def _of(self, z: Floats, point: Floats) -> float:
        scale, bias = self.link(point)
        logits = scale * z + bias
        loss = float(np.logaddexp(0, logits).sum() - self.outcome @ logits) / len(z)
        if self.calibration_weight:
            loss += self.calibration_weight * calibration_error(expit(logits), self.outcome)[0]
        return loss

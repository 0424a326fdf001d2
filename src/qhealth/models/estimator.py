"""The contract that every fitted estimator meets."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Features = NDArray[np.float32]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Rows:
    """Preprocessed features, outcomes of 0 or 1, and each row's weight in the loss."""

    features: Features
    outcome: NDArray[np.int64]
    weight: Floats
    # The exponent of focal loss, for estimators that can minimise it. At 0 it is cross-entropy.
    focus: float = 0.0

    @classmethod
    def weighted(
        cls, features: Features, outcome: NDArray[np.int64], imbalance: Literal["class_weights", "none"] = "none"
    ) -> Self:
        """Class weights give each outcome half of the total weight."""
        class_weights = len(outcome) / (2 * np.bincount(outcome)) if imbalance == "class_weights" else np.ones(2)
        return cls(features, outcome, class_weights[outcome])


# What ends a fit: validation rows to stop early on, or a number of epochs or trees.
Stop = Rows | int


class Estimator(Protocol):
    """A fitted model. Each module's `fit_*` function makes one."""

    # Model folders record it, so it never changes.
    kind: ClassVar[str]

    def logits(self, features: Features) -> Floats:
        """Uncalibrated log-odds, one for each row and independent of the other rows."""

    def sizes(self) -> dict[str, int]:
        """Counts worth reporting, such as angles or trees."""

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

"""Logistic regression with an L2 penalty."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save

from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.settings import LogisticSettings

_FILE = "linear.safetensors"


@dataclass(frozen=True)
class Linear:
    kind: ClassVar[str] = "linear"

    slopes: Floats
    intercept: Floats

    def logits(self, features: Features) -> Floats:
        return np.asarray(features.astype(float) @ self.slopes + self.intercept)

    def sizes(self) -> dict[str, int]:
        return {"trainable_parameters": len(self.slopes) + 1}

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(save(vars(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_file(folder / _FILE))


def fit_logistic(train: Rows, settings: LogisticSettings) -> Linear:
    from sklearn.linear_model import LogisticRegression  # Scoring does without it, and starts a second sooner.

    model = LogisticRegression(C=settings.c, solver="newton-cholesky", tol=1e-8)
    model.fit(train.features.astype(float), train.outcome, sample_weight=train.weight)
    return Linear(model.coef_[0].copy(), model.intercept_.copy())

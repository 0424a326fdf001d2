"""Logistic regression with an L2 penalty."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from qhealth.models.arrays import ArrayEstimator
from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.settings import LogisticSettings


@dataclass(frozen=True)
class Linear(ArrayEstimator):
    kind: ClassVar[str] = "linear"

    slopes: Floats
    intercept: Floats

    def logits(self, features: Features) -> Floats:
        return np.asarray(features.astype(float) @ self.slopes + self.intercept)


def fit_logistic(train: Rows, settings: LogisticSettings) -> Linear:
    from sklearn.linear_model import LogisticRegression  # Scoring does without it, and starts a second sooner.

    model = LogisticRegression(C=settings.c, solver="newton-cholesky", tol=1e-8)
    model.fit(train.features.astype(float), train.outcome, sample_weight=train.weight)
    return Linear(model.coef_[0].copy(), model.intercept_.copy())

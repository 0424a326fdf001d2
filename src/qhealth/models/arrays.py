"""Estimators that are nothing but arrays, which any later release can read."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save

from qhealth.models.estimator import Features, Floats


class ArrayEstimator:
    kind: ClassVar[str]

    def sizes(self) -> dict[str, int]:
        return {"trainable_parameters": sum(array.size for array in vars(self).values())}

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(array) for name, array in vars(self).items()}
        (folder / f"{self.kind}.safetensors").write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_file(folder / f"{cls.kind}.safetensors"))


@dataclass(frozen=True)
class Stumps(ArrayEstimator):
    """Boosted trees of one split: each adds its `step` where its feature is above its threshold."""

    kind: ClassVar[str] = "stumps"

    feature: Floats
    threshold: Floats
    step: Floats
    intercept: Floats

    def logits(self, features: Features) -> Floats:
        return np.asarray((features[:, self.feature.astype(int)] > self.threshold) @ self.step + self.intercept)

    def sizes(self) -> dict[str, int]:
        return {"trees": len(self.step)}


@dataclass(frozen=True)
class NaiveBayes(ArrayEstimator):
    """Row 0 of each array is for patients without the outcome, row 1 for those with it."""

    kind: ClassVar[str] = "naive_bayes"

    prior: Floats
    mean: Floats
    variance: Floats

    def logits(self, features: Features) -> Floats:
        misfit = (features[:, None, :] - self.mean) ** 2 / self.variance + np.log(self.variance)
        joint = np.log(self.prior) - misfit.sum(axis=2) / 2
        return np.asarray(joint[:, 1] - joint[:, 0])


@dataclass(frozen=True)
class Mlp(ArrayEstimator):
    """One hidden layer of tanh units."""

    kind: ClassVar[str] = "mlp"

    hidden_weights: Floats
    hidden_biases: Floats
    slopes: Floats
    intercept: Floats

    def logits(self, features: Features) -> Floats:
        return np.asarray(np.tanh(features @ self.hidden_weights + self.hidden_biases) @ self.slopes + self.intercept)

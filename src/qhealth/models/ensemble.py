"""A stack: a weighted sum of other models' log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from qhealth.models.boosting import Boosting
from qhealth.models.estimator import Estimator, Features, Floats, Rows
from qhealth.models.registry import load_estimator
from qhealth.models.rich_settings import EnsembleSettings
from qhealth.schema import Record

_FILE = "stack.json"
# A member's name is also its subfolder's.
_Name = Annotated[str, Field(pattern=r"^\w+$")]


class Stack(Record):
    weights: dict[_Name, float]
    intercept: float

    @classmethod
    def fit(
        cls,
        logits: Mapping[str, Floats],
        outcome: NDArray[np.int64],
        settings: EnsembleSettings,
        weight: Floats | float = 1.0,
    ) -> Self:
        """Logistic regression on log-odds from rows that the members were not trained on.

        Members agree so closely that free weights would be mostly noise. So none is negative, and the squares of their
        distances from their mean are penalised. No library has that penalty.
        """
        from scipy.optimize import minimize  # Scoring does without it.
        from scipy.special import expit

        design = np.column_stack([*logits.values(), np.ones(len(outcome))])

        def loss(coefficients: Floats) -> tuple[float, Floats]:
            stacked, uneven = design @ coefficients, np.r_[coefficients[:-1] - coefficients[:-1].mean(), 0]
            misfit = np.sum(weight * (np.logaddexp(0, stacked) - outcome * stacked))
            slopes = weight * (expit(stacked) - outcome) @ design
            return misfit + settings.evenness * uneven @ uneven, slopes + 2 * settings.evenness * uneven

        size = len(logits)
        start, bounds = np.r_[np.full(size, 1 / size), 0], [(0, None)] * size + [(None, None)]
        *weights, intercept = minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x
        return cls(weights=dict(zip(logits, weights, strict=True)), intercept=intercept)

    def combine(self, logits: Mapping[str, Floats]) -> Floats:
        return np.asarray(sum(weight * logits[name] for name, weight in self.weights.items()) + self.intercept)


class _Layout(Record):
    stack: Stack
    estimators: dict[_Name, str]


@dataclass(frozen=True)
class Ensemble:
    """All the members take the same features."""

    kind: ClassVar[str] = "ensemble"

    members: Mapping[str, Estimator]
    stack: Stack

    def __post_init__(self) -> None:
        for member in self.members.values():
            if isinstance(member, Boosting):
                # On macOS, XGBoost's threads crash in a process that has loaded torch.
                member.booster.set_param({"nthread": 1})

    def logits(self, features: Features) -> Floats:
        return self.stack.combine({name: member.logits(features) for name, member in self.members.items()})

    def sizes(self) -> dict[str, int]:
        return {"members": len(self.members)}

    def save(self, folder: Path) -> None:
        kinds = {name: member.kind for name, member in self.members.items()}
        _Layout(stack=self.stack, estimators=kinds).write(folder / _FILE)
        for name, member in self.members.items():
            (folder / name).mkdir()
            member.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        layout = _Layout.read(folder / _FILE)
        return cls(
            {name: load_estimator(kind, folder / name) for name, kind in layout.estimators.items()}, layout.stack
        )


def fit_ensemble(members: Mapping[str, Estimator], validation: Rows, settings: EnsembleSettings) -> Ensemble:
    logits = {name: member.logits(validation.features) for name, member in members.items()}
    return Ensemble(members, Stack.fit(logits, validation.outcome, settings, validation.weight))

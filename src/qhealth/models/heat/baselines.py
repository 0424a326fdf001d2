"""The baselines: no events at all, the season without weather, and Poisson regression."""

from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from qhealth.features.heat.reduction import Design, Floats
from qhealth.models.heat.estimator import Counts
from qhealth.schema import Record

_FILE = "coefficients.json"


class _Coefficients(Record):
    def sizes(self) -> dict[str, int]:
        return {}

    def save(self, folder: Path) -> None:
        self.write(folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.read(folder / _FILE)


class SeasonalMean(_Coefficients):
    """A rate per person for each week of the year, times `new_coding` in the later era."""

    kind: ClassVar[str] = "seasonal_mean"

    weeks: list[float]
    rates: list[float]
    new_coding: float

    def predict(self, design: Design) -> Floats:
        rate = np.interp(design.week, self.weeks, self.rates) * self.new_coding ** design.components[:, -1]
        return np.asarray(design.person_weeks * rate)


class PoissonRegression(_Coefficients):
    kind: ClassVar[str] = "poisson_regression"

    intercept: float
    slopes: list[float]

    def predict(self, design: Design) -> Floats:
        return np.asarray(design.person_weeks * np.exp(self.intercept + design.components @ self.slopes))


ZERO = SeasonalMean(weeks=[1], rates=[0], new_coding=1)


def fit_seasonal_mean(train: Counts) -> SeasonalMean:
    design, events = train
    new = design.components[:, -1] == 1
    factor = 1.0
    if events[new].sum() and events[~new].sum():
        factor = (
            events[new].sum() / design.person_weeks[new].sum() * design.person_weeks[~new].sum() / events[~new].sum()
        )
    weeks, week = np.unique(design.week, return_inverse=True)
    rates = np.bincount(week, events) / np.bincount(week, design.person_weeks * factor**new)
    return SeasonalMean(weeks=weeks.tolist(), rates=rates.tolist(), new_coding=factor)


def fit_poisson_regression(train: Counts) -> PoissonRegression:
    """Rates weighted by exposure have the likelihood of counts with an offset."""
    from sklearn.linear_model import PoissonRegressor  # Scoring does without it, and starts a second sooner.

    expected = train.rate * train.design.person_weeks
    # The penalty is worth one event: enough to settle a slope that the rows leave free, as when they have one era.
    regression = PoissonRegressor(alpha=1 / train.events.sum(), solver="newton-cholesky", tol=1e-8)
    regression.fit(train.design.components, train.events / expected, sample_weight=expected)
    return PoissonRegression(intercept=regression.intercept_ + np.log(train.rate), slopes=regression.coef_.tolist())

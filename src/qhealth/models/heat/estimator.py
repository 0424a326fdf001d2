"""The contract that every fitted estimator of counts meets."""

from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self

import pandas as pd

from qhealth.features.heat.reduction import Design, Floats, Reduction


class Counts(NamedTuple):
    design: Design
    events: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame, reduction: Reduction) -> Self:
        return cls(reduction.transform(rows), rows["events"].to_numpy())

    @property
    def rate(self) -> float:
        """Events for each person and week."""
        return float(self.events.sum() / self.design.person_weeks.sum())


class CountEstimator(Protocol):
    # Model folders record it, so it never changes.
    kind: ClassVar[str]

    def predict(self, design: Design) -> Floats:
        """Each row's events, independent of the other rows. Under squared error they can be negative."""

    def sizes(self) -> dict[str, int]: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

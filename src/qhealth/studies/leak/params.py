"""The `leak` section of params.yaml."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from qhealth.features.settings import Share
from qhealth.limits import Count, Positive
from qhealth.models.leak_settings import Folds, QnnSettings, SelectionSettings
from qhealth.models.settings import Calibration
from qhealth.schema import Record
from qhealth.sources.leak_choice import MARGINS, OUTCOME, Correlation, Source

Factors = Annotated[list[str], Field(min_length=1)]
# As YAML reads whatever marks the outcome in a file.
Event = str | bool | int | float | None


class DecisionSettings(Record):
    calibration: Calibration
    beta: Positive


class ValidationSettings(Record):
    repeats: Count
    folds: Folds
    specificity: Share


class LeakParams(Record):
    source: Source
    path: str | None
    outcome: str
    event: Event
    factors: Factors
    categories: list[str]
    numbers: list[str]
    overlap: Correlation
    test_share: Share
    selection: SelectionSettings
    qnn: QnnSettings
    runs: Count
    tuning_folds: Folds
    decision: DecisionSettings
    bootstrap_samples: Count
    validation: ValidationSettings

    @model_validator(mode="after")
    def _columns_suit_source(self) -> Self:
        names = [self.outcome, *self.factors]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"outcome and factors name {repeated[0]} more than once")
        kinds = [*self.categories, *self.numbers]
        if stray := [name for name in kinds if name not in self.factors or kinds.count(name) > 1]:
            raise ValueError(f"{stray[0]} must be among the factors, and in only one of categories and numbers")
        if self.source == "table":
            if not self.path:
                raise ValueError("source is table, so leak.path must name its file")
        elif self.path:
            raise ValueError("path is set but source is published; set leak.source to table")
        elif self.outcome != OUTCOME or self.event is not None or not set(self.factors) <= set(MARGINS):
            raise ValueError(
                f"the published cohort has the outcome {OUTCOME}, needs no event, and has only the factors "
                f"{', '.join(MARGINS)}; for other columns set leak.source to table"
            )
        return self

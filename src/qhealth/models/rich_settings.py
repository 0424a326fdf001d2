"""What can be set about the models that also take the series summaries."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from qhealth.limits import Count, PositiveOrZero, TwoOrMore
from qhealth.models.settings import BoostingSettings, Dropout, Fraction, LightGbmSettings, Qubits, Recipe, Width
from qhealth.schema import Record

RichModel = Literal["hybrid", "tabm", "xgboost_rich", "logistic_rich", "ensemble"]
# The ensemble's members. All but the last are models in their own right.
MEMBERS = ("hybrid", "tabm", "xgboost_rich", "random_boosting")
SINGLE_MODELS = (*MEMBERS, "logistic_rich")

_Few = Annotated[int, Field(ge=1, le=64)]


class HybridSettings(Recipe):
    members: _Few
    hidden: Width
    qubits: Qubits
    uploads: _Few
    input_dropout: Dropout
    dropout: Dropout


class TabmSettings(Recipe):
    members: _Few
    hidden: Width
    blocks: _Few
    embedding: Annotated[int, Field(ge=0, le=64)]
    input_dropout: Dropout
    dropout: Dropout


class RichBoostingSettings(BoostingSettings):
    split_subsample: Fraction
    l2: PositiveOrZero
    bins: TwoOrMore


class RandomBoostingSettings(LightGbmSettings):
    bins: TwoOrMore
    patience: Count


class EnsembleSettings(Record):
    evenness: PositiveOrZero


class RefitSettings(Record):
    models: Annotated[list[RichModel], Field(min_length=1)]
    folds: TwoOrMore


class CompareSettings(Record):
    """Each model's candidates beside its own settings, as changes to those."""

    folds: TwoOrMore
    hybrid: list[dict[str, int | float]]
    tabm: list[dict[str, int | float]]
    xgboost_rich: list[dict[str, int | float]]
    random_boosting: list[dict[str, int | float]]
    logistic_rich: list[dict[str, int | float]]

    @model_validator(mode="after")
    def _equal_effort(self) -> Self:
        if len({len(getattr(self, name)) for name in SINGLE_MODELS}) > 1:
            raise ValueError(f"{', '.join(SINGLE_MODELS)} need as many candidates each, or the comparison is unfair")
        return self

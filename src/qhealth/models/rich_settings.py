"""What can be set about the models that also take the series summaries."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from qhealth.models.settings import BoostingSettings, Dropout, Fraction, LightGbmSettings, Recipe
from qhealth.schema import Record

RichModel = Literal["hybrid", "tabm", "xgboost_rich", "logistic_rich", "ensemble"]
# The ensemble's members. All but the last are models in their own right.
MEMBERS = ("hybrid", "tabm", "xgboost_rich", "random_boosting")
SINGLE_MODELS = (*MEMBERS, "logistic_rich")


class HybridSettings(Recipe):
    members: PositiveInt
    hidden: PositiveInt
    qubits: Annotated[int, Field(ge=2, le=16)]
    uploads: PositiveInt
    input_dropout: Dropout
    dropout: Dropout


class TabmSettings(Recipe):
    members: PositiveInt
    hidden: PositiveInt
    blocks: PositiveInt
    embedding: NonNegativeInt
    input_dropout: Dropout
    dropout: Dropout


class RichBoostingSettings(BoostingSettings):
    split_subsample: Fraction
    l2: NonNegativeFloat
    bins: Annotated[int, Field(ge=2)]


class RandomBoostingSettings(LightGbmSettings):
    bins: Annotated[int, Field(ge=2)]
    patience: PositiveInt


class EnsembleSettings(Record):
    evenness: NonNegativeFloat


class RefitSettings(Record):
    models: Annotated[list[RichModel], Field(min_length=1)]
    folds: Annotated[int, Field(ge=2)]


class CompareSettings(Record):
    """Each model's candidates beside its own settings, as changes to those."""

    folds: Annotated[int, Field(ge=2)]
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

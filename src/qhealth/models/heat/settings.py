"""What can be set about the heat models. Kept apart from them, so that checking params loads none."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from qhealth.models.settings import Fraction
from qhealth.schema import Record

Loss = Literal["squared", "poisson"]
Qubits = Annotated[int, Field(ge=1, le=16)]


class LightGbmSettings(Record):
    trees: PositiveInt
    learning_rate: Fraction
    leaves: Annotated[int, Field(ge=2, le=4096)]
    min_leaf: PositiveInt
    column_subsample: Fraction
    l2: NonNegativeFloat


class QsmSettings(Record):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batches: PositiveInt
    input_scale: PositiveFloat
    head: NonNegativeInt
    weight_decay: NonNegativeFloat

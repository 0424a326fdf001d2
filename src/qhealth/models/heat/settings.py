"""What can be set about the heat models. Kept apart from them, so that checking params loads none."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from qhealth.schema import Record

Loss = Literal["squared", "poisson"]
Qubits = Annotated[int, Field(ge=1, le=16)]


class QsmSettings(Record):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batches: PositiveInt
    input_scale: PositiveFloat
    head: NonNegativeInt
    weight_decay: NonNegativeFloat

"""What can be set about the heat models. Kept apart from them, so that checking params loads none."""

from typing import Annotated, Literal

from pydantic import Field

from qhealth.limits import Count, Positive, PositiveOrZero
from qhealth.models.settings import Head
from qhealth.schema import Record

Loss = Literal["squared", "poisson"]
Qubits = Annotated[int, Field(ge=1, le=16)]


class QsmSettings(Record):
    epochs: Count
    learning_rate: Positive
    batches: Count
    input_scale: Positive
    head: Head
    weight_decay: PositiveOrZero

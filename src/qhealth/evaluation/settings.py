"""What can be set about explanations."""

from typing import Annotated

from pydantic import Field, PositiveInt

from qhealth.schema import Record


class ExplainSettings(Record):
    # A mean over fewer would describe a handful of people.
    patients: Annotated[int, Field(ge=20)]
    background: PositiveInt
    interactions: Annotated[int, Field(ge=2, le=30)]

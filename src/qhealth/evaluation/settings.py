"""What can be set about explanations."""

from typing import Annotated

from pydantic import Field

from qhealth.schema import Record


class ExplainSettings(Record):
    # A mean over fewer would describe a handful of people.
    patients: Annotated[int, Field(ge=20, le=100_000)]
    background: Annotated[int, Field(ge=1, le=1000)]
    interactions: Annotated[int, Field(ge=2, le=30)]

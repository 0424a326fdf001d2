"""Which ICU data to read."""

import os
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from qhealth.errors import InputError
from qhealth.schema import Record

Source = Literal["simulated", "mimic", "challenge2012"]
# The study also takes a table that has its rows already.
StudySource = Literal[Source, "table"]
LONGEST_WINDOW_HOURS = 30 * 24
WindowHours = Annotated[int, Field(ge=1, le=LONGEST_WINDOW_HOURS)]


class TableSettings(Record):
    """The roles of a user's columns."""

    outcome: str
    # As YAML reads whatever marks the outcome in a file.
    event: str | bool | int | float | None = None
    patient_id: str | None = None
    severity_score: str | None = None
    subgroups: list[str] = Field(default_factory=list)
    ignore: list[str] = Field(default_factory=list)
    categories: list[str] = Field(default_factory=list)
    numbers: list[str] = Field(default_factory=list)
    trusted: list[str] = Field(default_factory=list)

    @property
    def named_columns(self) -> list[str]:
        lists = [*self.subgroups, *self.ignore, *self.categories, *self.numbers, *self.trusted]
        return list(dict.fromkeys(filter(None, [self.outcome, self.patient_id, self.severity_score, *lists])))

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        roles = [self.outcome, self.patient_id]
        for names in (
            [*roles, self.severity_score, *self.ignore],
            [*roles, *self.subgroups],
            [*roles, *self.categories, *self.numbers],
            [self.severity_score, *self.categories],
        ):
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise ValueError(f"{repeated[0]} is named twice, in roles that exclude each other")
        return self


def mimic_url() -> str:
    """From the environment alone: params.yaml goes into git, and a command line into the shell's history."""
    if not (url := os.environ.get("MIMIC_URL")):
        raise InputError(
            "MIMIC_URL is not set. Set it to postgresql://USER:PASSWORD@HOST/DATABASE to use a server; "
            "to read PhysioNet's files instead, give their folder as the path."
        )
    return url

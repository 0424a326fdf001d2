"""Which ICU data to read."""

import os
from typing import Annotated, Literal

from pydantic import Field

from qhealth.errors import InputError

Source = Literal["simulated", "mimic", "challenge2012"]
WindowHours = Annotated[int, Field(ge=1)]


def mimic_url() -> str:
    """From the environment alone: params.yaml goes into git, and a command line into the shell's history."""
    if not (url := os.environ.get("MIMIC_URL")):
        raise InputError(
            "MIMIC_URL is not set. Set it to postgresql://USER:PASSWORD@HOST/DATABASE to use a server; "
            "to read PhysioNet's files instead, give their folder as the path."
        )
    return url

"""Which cohort the leak study reads."""

from typing import Annotated, Literal

from pydantic import Field

Source = Literal["published", "table"]
Correlation = Annotated[float, Field(ge=-1, le=1)]

# How results name their source.
LABELS = {"published": "published (reconstructed)", "table": "table"}

OUTCOME = "leak"
LEAKS, PATIENTS = 28, 200
# For each factor, the leaks and the patients who have it.
MARGINS = {"dm": (9, 36), "smoking": (9, 34), "nocoil": (3, 55), "acsp": (5, 65), "icg": (9, 100)}

"""What a column means. Sources declare it, and models carry it to check the rows that they score."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from qhealth.writing import write_whole


class Record(BaseModel):
    """Immutable data that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def write(self, path: Path) -> None:
        write_whole(path, f"{self.model_dump_json(indent=2)}\n".encode())

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())


class Column(Record):
    """One input of a model.

    A number lies in `unit` between `low` and `high`, both included. These bound what is possible, not what is usual.
    A flag is 0 or 1. A category is one of `levels`, as text. Any value may be missing.
    """

    name: str
    kind: Literal["number", "flag", "category"] = "number"
    unit: str = ""
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

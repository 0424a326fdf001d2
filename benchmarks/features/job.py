"""What a feature's module declares. It imports no library until a contender is set up, since environments differ."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np


class Done(NamedTuple):
    """`answer` is what the feature's check looks at. `skipped` is the estimated seconds of what a sample left out."""

    answer: np.ndarray
    skipped: float = 0.0


Work = Callable[[], Done]


class Contender(NamedTuple):
    """`set_up` takes the rows and a scratch folder, imports and makes the inputs, and returns what is to be timed."""

    set_up: Callable[[int, Path], Work]
    own_environment: bool = False


@dataclass(frozen=True)
class Feature:
    title: str
    usual_rows: int
    ours: Contender
    peers: dict[str, Contender]
    # Given our answer and a peer's: whether they did a like job, and the evidence in a few words.
    check: Callable[[np.ndarray, np.ndarray], tuple[bool, str]]
    # Writes files into the scratch folder, in a process whose memory counts against nobody.
    prepare: Contender | None = None


@dataclass
class Sample:
    """Started just before `done` of `total` equal steps, it extrapolates to the others."""

    done: int
    total: int
    started: float = field(default_factory=perf_counter)

    def skipped(self) -> float:
        return (perf_counter() - self.started) * (self.total / self.done - 1)

"""Time the simulators side by side, and check that they return the same numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.simulator.job import Case
from benchmarks.simulator.settings import OURS, Entry
from benchmarks.simulator.worker import Worker

# The simulators take turns, so that a slow spell of the machine falls on all of them.
ROUNDS = 3
ROUND_SECONDS = 0.15
TOLERANCE = 1e-4


@dataclass
class Timing:
    rows: int
    ready_seconds: float
    difference: float
    step_seconds: float = np.inf

    @property
    def microseconds_per_row(self) -> float:
        return 1e6 * self.step_seconds / self.rows


def side_by_side(
    workers: dict[str, Worker], build: Callable[[], Case], rows: int, entries: dict[str, Entry]
) -> dict[str, Timing]:
    """Time qhealth on `rows` rows, and each peer in `entries` on as many of them as it takes."""
    ours = workers[OURS]
    ready_seconds, _ = ours.call("prepare", build, rows, {})
    timings = {OURS: Timing(rows, ready_seconds, difference=0)}
    for peer, entry in entries.items():
        ready_seconds, result = workers[peer].call("prepare", build, entry.rows(rows), entry.settings)
        _, reference = ours.call("prepare", build, entry.rows(rows), {})
        timings[peer] = Timing(entry.rows(rows), ready_seconds, checked_difference(peer, result, reference))
    ours.call("prepare", build, rows, {})
    for _ in range(ROUNDS):
        for name, timing in timings.items():
            timing.step_seconds = min(timing.step_seconds, workers[name].call("median_seconds", ROUND_SECONDS))
    return timings


def checked_difference(peer: str, result: list[Any], reference: list[Any]) -> float:
    """The largest difference, as a share of its array's largest entry where that is above 1."""
    differences = []
    for name, theirs, ours in zip(("values", "input gradients", "weight gradients"), result, reference, strict=True):
        if theirs.shape != ours.shape:
            raise SystemExit(f"{peer}'s {name} have shape {theirs.shape}, and qhealth's {ours.shape}.")
        differences.append(float(np.abs(theirs - ours).max() / max(1, np.abs(ours).max())))
        if not differences[-1] <= TOLERANCE:
            raise SystemExit(f"{peer}'s {name} differ from qhealth's by {differences[-1]:.2g}.")
    return max(differences)

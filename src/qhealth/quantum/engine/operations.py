"""The few operations that every circuit is lowered to."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qhealth.quantum.engine.tape import Tape, Value

type Array = NDArray[Any]


class Axis(IntEnum):
    X = 0
    Y = 1
    Z = 2


class Rotation(NamedTuple):
    """exp(-i angle P / 2), for the Pauli P of `axis`."""

    axis: Axis
    qubit: int
    angle: Value

    @property
    def qubits(self) -> tuple[int, ...]:
        return (self.qubit,)


class Cnot(NamedTuple):
    control: int
    target: int

    @property
    def qubits(self) -> tuple[int, ...]:
        return (self.control, self.target)


class Channel(NamedTuple):
    """A Pauli transfer matrix, in Qiskit's order: I, X, Y, Z, with the first qubit varying fastest."""

    qubits: tuple[int, ...]
    matrix: NDArray[np.float64]


type Operation = Rotation | Cnot | Channel


def moved(operation: Operation, place: Mapping[int, int]) -> Operation:
    qubits = tuple(place[qubit] for qubit in operation.qubits)
    if isinstance(operation, Rotation):
        return operation._replace(qubit=qubits[0])
    return Cnot(*qubits) if isinstance(operation, Cnot) else operation._replace(qubits=qubits)


@dataclass(frozen=True)
class Circuit:
    n_qubits: int
    tape: Tape
    operations: list[Operation]
    # The initial state by basis index, before it is normalised. Empty means |0...0>.
    amplitudes: dict[int, Value]
    # Angles that add up to the global phase.
    phases: list[Value]

    @property
    def is_noisy(self) -> bool:
        return any(isinstance(operation, Channel) for operation in self.operations)

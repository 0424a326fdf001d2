"""Takes the CNOTs out of a noiseless circuit, and fuses what is left into layers.

A CNOT only permutes amplitudes, linearly over GF(2), so the state stays where it is and a `Frame` records the
permutation. In that frame a qubit is two masks: `flip`, which leads from an index to its partner, and `parity`, which
tells the two apart. Rotations then commute or merge by their masks alone, whatever CNOTs stood between them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_, xor
from typing import NamedTuple

from qhealth.quantum.engine import gf2
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Axis, Cnot, Operation, Rotation
from qhealth.quantum.engine.tape import Value

# On fewer qubits than this, a pass costs little more than starting it.
_FIRST_STAGE = 4


class Qubit(NamedTuple):
    flip: int
    parity: int


class FramedTerm(NamedTuple):
    """Adds to an output `scale` times the real or imaginary part of the sum of +-conj(state[i ^ flip]) state[i]."""

    output: int
    flip: int
    parity: int
    scale: float
    imaginary: bool
    qubits: int  # A mask of the circuit's qubits that the term observes.


class Frame:
    def __init__(self, n_qubits: int) -> None:
        self.qubits = [Qubit(1 << k, 1 << k) for k in range(n_qubits)]

    def apply(self, cnot: Cnot) -> None:
        control, target = self.qubits[cnot.control], self.qubits[cnot.target]
        self.qubits[cnot.control] = Qubit(control.flip ^ target.flip, control.parity)
        self.qubits[cnot.target] = Qubit(target.flip, target.parity ^ control.parity)

    def term(self, term: PauliTerm) -> FramedTerm:
        # Y is iXZ. The powers of i leave a sign, and pick the real or imaginary part.
        n_y = (term.x & term.z).bit_count()
        scale = -term.coefficient if n_y % 4 in (1, 2) else term.coefficient
        return FramedTerm(term.output, self._flip(term.x), self._parity(term.z), scale, n_y % 2 == 1, term.x | term.z)

    def _flip(self, qubits: int) -> int:
        return reduce(xor, (self.qubits[k].flip for k in gf2.bits(qubits)), 0)

    def _parity(self, qubits: int) -> int:
        return reduce(xor, (self.qubits[k].parity for k in gf2.bits(qubits)), 0)


class Factor(NamedTuple):
    axis: Axis
    angle: Value


@dataclass
class Layer:
    """Runs of rotations on qubits that commute with one another, and then Z rotations of any parities."""

    turns: dict[Qubit, list[Factor]] = field(default_factory=dict)
    phases: dict[int, list[Value]] = field(default_factory=dict)


class FramedRotation(NamedTuple):
    qubit: Qubit
    factor: Factor
    # A mask of the circuit's qubits whose earlier gates this must follow.
    cone: int


def remove_cnots(n_qubits: int, operations: Iterable[Operation]) -> tuple[list[FramedRotation], Frame]:
    frame, cones = Frame(n_qubits), [1 << k for k in range(n_qubits)]
    rotations = []
    for operation in operations:
        if isinstance(operation, Cnot):
            frame.apply(operation)
            cones[operation.control] = cones[operation.target] = cones[operation.control] | cones[operation.target]
        else:
            assert isinstance(operation, Rotation)
            axis, qubit, angle = operation
            rotations.append(FramedRotation(frame.qubits[qubit], Factor(axis, angle), cones[qubit]))
    return rotations, frame


def stages(rotations: Sequence[FramedRotation]) -> list[list[FramedRotation]]:
    """Bring in all but the first few qubits one by one, each after every rotation that can do without it.

    A qubit that is still in |0> halves the work. Where entanglement spreads along a line, as in most hardware-efficient
    circuits, much of the first several layers then runs on a small state.
    """
    late: list[list[FramedRotation]] = []
    early = list(rotations)
    candidates = set(gf2.bits(reduce(or_, (rotation.cone for rotation in early), 0)))
    while len(candidates) > _FIRST_STAGE:
        cones = Counter(rotation.cone for rotation in early)
        last = min(candidates, key=lambda k: (sum(count for cone, count in cones.items() if cone >> k & 1), -k))
        candidates.remove(last)
        late.append([rotation for rotation in early if rotation.cone >> last & 1])
        early = [rotation for rotation in early if not rotation.cone >> last & 1]
    return [stage for stage in (early, *reversed(late)) if stage]


def fuse(rotations: Iterable[FramedRotation]) -> list[Layer]:
    """Move each rotation to the earliest layer that it can reach."""
    layers = [Layer()]
    for qubit, factor, _ in rotations:
        if factor.axis == Axis.Z:
            _place_phase(layers, qubit.parity, factor.angle)
        else:
            _place_turn(layers, qubit, factor)
    return layers


def _place_phase(layers: list[Layer], parity: int, angle: Value) -> None:
    blocking = (layer for layer in reversed(layers) if any(gf2.dot(parity, other.flip) for other in layer.turns))
    next(blocking, layers[0]).phases.setdefault(parity, []).append(angle)


def _place_turn(layers: list[Layer], qubit: Qubit, factor: Factor) -> None:
    place = len(layers)
    for layer in reversed(layers):
        in_the_way = [parity for parity in layer.phases if gf2.dot(parity, qubit.flip)]
        if qubit in layer.turns and in_the_way in ([], [qubit.parity]):
            between = [Factor(Axis.Z, angle) for angle in layer.phases.pop(qubit.parity, [])]
            layer.turns[qubit] += [*between, factor]
            return
        if in_the_way or not all(_commute(qubit, other) for other in layer.turns):
            break
        place -= 1
    if place == len(layers):
        layers.append(Layer())
    layers[place].turns[qubit] = [factor]


def _commute(a: Qubit, b: Qubit) -> bool:
    return not (gf2.dot(a.flip, b.parity) or gf2.dot(b.flip, a.parity))

"""Cuts a noiseless circuit down to what its observables can see.

A rotation that commutes with an observable, and with all that matters after it, can be dropped. What is left reaches
only a subspace of the indices, and so runs on a state of that many qubits. Local observables of a wide, shallow
circuit see little each, and are far cheaper on several small states than on one whole one.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from qhealth.quantum.engine import gf2
from qhealth.quantum.engine.layers import FramedRotation, FramedTerm, Qubit
from qhealth.quantum.engine.operations import Axis, Circuit
from qhealth.quantum.engine.tape import Value

# What a rotation costs on however small a state, in amplitudes.
_OVERHEAD = 16


class Part(NamedTuple):
    """A simulation of its own, with its masks in the coordinates of its own state."""

    n_qubits: int
    amplitudes: dict[int, Value]
    rotations: list[FramedRotation]
    terms: list[FramedTerm]


class _Cone(NamedTuple):
    terms: list[FramedTerm]
    kept: frozenset[int]  # Places in the list of rotations.
    reach: gf2.Space

    @property
    def cost(self) -> int:
        return (len(self.kept) + 1) * ((1 << len(self.reach)) + _OVERHEAD)

    def joined(self, other: _Cone) -> _Cone:
        return _Cone(self.terms + other.terms, self.kept | other.kept, gf2.span(other.reach, self.reach))


def partitions(circuit: Circuit, rotations: Sequence[FramedRotation], terms: list[FramedTerm]) -> list[list[Part]]:
    """Ways to share the terms among simulations: all in one, and then in several if that looks cheaper."""
    whole = _cone(circuit, rotations, terms)
    by_qubits = defaultdict(list)
    for term in terms:
        by_qubits[term.qubits].append(term)
    cones: list[_Cone] = []
    for alike in by_qubits.values():
        cone = _cone(circuit, rotations, alike)
        if 2 * cone.cost > whole.cost:
            cones = []
            break
        savings = [other.cost + cone.cost - other.joined(cone).cost for other in cones]
        cones.append(cones.pop(savings.index(max(savings))).joined(cone) if max(savings, default=-1) >= 0 else cone)
    options = [[whole], cones] if 0 < sum(cone.cost for cone in cones) < whole.cost else [[whole]]
    return [[_part(circuit, rotations, cone) for cone in option] for option in options]


def _cone(circuit: Circuit, rotations: Sequence[FramedRotation], terms: list[FramedTerm]) -> _Cone:
    flips, parities = gf2.span(term.flip for term in terms), gf2.span(term.parity for term in terms)
    kept: list[int] = []
    for place in reversed(range(len(rotations))):
        if len(flips) == len(parities) == circuit.n_qubits:  # Nothing commutes with everything.
            kept += range(place + 1)
            break
        qubit, (axis, _), _ = rotations[place]
        flip, parity = 0 if axis == Axis.Z else qubit.flip, 0 if axis == Axis.X else qubit.parity
        if not (gf2.is_constant_on(parities, flip) and gf2.is_constant_on(flips, parity)):
            flips, parities = gf2.span([flip], flips), gf2.span([parity], parities)
            kept.append(place)
    turned = {rotations[place].qubit.flip for place in kept if rotations[place].factor.axis != Axis.Z}
    return _Cone(terms, frozenset(kept), gf2.span([*circuit.amplitudes, *turned]))


def _part(circuit: Circuit, rotations: Sequence[FramedRotation], cone: _Cone) -> Part:
    def index(vector: int) -> int:
        """In reduced echelon form, each basis vector alone has its leading bit."""
        return sum((vector >> basis.bit_length() - 1 & 1) << k for k, basis in enumerate(cone.reach))

    def parity(mask: int) -> int:
        return gf2.parities(mask, cone.reach)

    kept = [rotations[place] for place in sorted(cone.kept)]
    moved = {qubit: Qubit(index(qubit.flip), parity(qubit.parity)) for qubit in {rotation.qubit for rotation in kept}}
    return Part(
        len(cone.reach),
        {index(place): amplitude for place, amplitude in circuit.amplitudes.items()},
        # A phase that is the same on all that can be reached is a global one.
        [rotation._replace(qubit=moved[rotation.qubit]) for rotation in kept if moved[rotation.qubit].parity],
        # A term that flips its way out of reach is zero.
        [
            term._replace(flip=index(term.flip), parity=parity(term.parity))
            for term in cone.terms
            if not gf2.remainder(cone.reach, term.flip)
        ],
    )

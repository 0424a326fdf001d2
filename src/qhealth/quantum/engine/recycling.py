"""Runs a circuit on fewer qubits, by reading each one as early as it can be and giving its place to a later one.

Gates that pass along a chain keep only a few qubits busy at a time. A density matrix of those few is exact, and may be
far smaller than the state vector of them all.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from qhealth.quantum.engine import gf2
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Channel, Circuit, Operation, moved

# Discards a qubit and leaves |0> in its place.
_RESET = np.outer([1.0, 0, 0, 1], [1.0, 0, 0, 0])


class Leg(NamedTuple):
    """Operations, and the terms to read after them."""

    operations: list[Operation]
    terms: list[PauliTerm]


class Schedule(NamedTuple):
    n_qubits: int
    legs: list[Leg]


def schedule(circuit: Circuit, observed: Sequence[PauliTerm]) -> Schedule:
    operations, _ = _light_cone(circuit.operations, _qubits_of(observed))
    order, width = _retirements(circuit.n_qubits, operations, observed)
    if circuit.amplitudes or not 0 < width < circuit.n_qubits:
        return Schedule(circuit.n_qubits, [Leg(operations, list(observed))])

    free, legs = list(range(width)), []
    place: dict[int, int] = {}
    unread: Sequence[PauliTerm] = observed
    resets: list[Operation] = []
    for qubit, fresh in order:
        place |= {new: free.pop() for new in gf2.bits(fresh)}
        terms = [term for term in unread if _is_due(term, qubit)]
        unread = [term for term in unread if not _is_due(term, qubit)]
        due, operations = _light_cone(operations, 1 << qubit | _qubits_of(terms))
        legs.append(Leg(resets + [moved(op, place) for op in due], [term.moved(place) for term in terms]))
        free.append(place.pop(qubit))
        resets = [Channel((free[-1],), _RESET)]
    return Schedule(width, legs)


def _light_cone(operations: Sequence[Operation], qubits: int) -> tuple[list[Operation], list[Operation]]:
    """What can reach the qubits in the mask, and the rest. The rest preserves the trace, so it cannot be seen."""
    reached = set(gf2.bits(qubits))
    inside: list[Operation] = []
    outside: list[Operation] = []
    for operation in reversed(operations):
        if reached.intersection(operation.qubits):
            reached.update(operation.qubits)
            inside.append(operation)
        else:
            outside.append(operation)
    return inside[::-1], outside[::-1]


def _retirements(
    n_qubits: int, operations: Sequence[Operation], observed: Sequence[PauliTerm]
) -> tuple[list[tuple[int, int]], int]:
    """Qubits in the order of their retiring, each with a mask of those that must first join; and the most at once."""
    reached_by = [1 << qubit for qubit in range(n_qubits)]
    for operation in operations:
        if len(operation.qubits) > 1:
            joint = reduce(or_, (reached_by[qubit] for qubit in operation.qubits))
            for qubit in operation.qubits:
                reached_by[qubit] = joint
    needs: dict[int, int] = {qubit: reached_by[qubit] for operation in operations for qubit in operation.qubits}
    for qubits in map(gf2.bits, {term.x | term.z for term in observed}):
        joint = reduce(or_, (reached_by[qubit] for qubit in qubits), 0)
        needs |= {qubit: needs.get(qubit, 0) | joint for qubit in qubits}

    order: list[tuple[int, int]] = []
    joined = width = 0
    while needs:
        _, qubit = min(((mask & ~joined).bit_count(), qubit) for qubit, mask in needs.items())
        fresh = needs.pop(qubit) & ~joined
        joined |= fresh
        width = max(width, joined.bit_count() - len(order))
        order.append((qubit, fresh))
    return order, width


def _is_due(term: PauliTerm, retiring: int) -> bool:
    """The identity can be read at any time."""
    qubits = term.x | term.z
    return not qubits or bool(qubits >> retiring & 1)


def _qubits_of(terms: Iterable[PauliTerm]) -> int:
    return reduce(or_, (term.x | term.z for term in terms), 0)

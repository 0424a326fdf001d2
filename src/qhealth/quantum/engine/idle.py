"""Leaves out the qubits that nothing acts on or observes, as most are once a circuit is laid out on a device."""

from collections.abc import Sequence
from dataclasses import replace

from qhealth.quantum.engine import gf2
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Channel, Circuit, moved


def busy_qubits(circuit: Circuit) -> set[int]:
    """One-qubit noise alone does not count, because it cannot reach another qubit."""
    acting = (op for op in circuit.operations if not isinstance(op, Channel) or len(op.qubits) > 1)
    return {qubit for op in acting for qubit in op.qubits} | {
        k for index in circuit.amplitudes for k in gf2.bits(index)
    }


def without_idle_qubits(circuit: Circuit, observed: Sequence[PauliTerm]) -> tuple[Circuit, list[PauliTerm]]:
    kept = busy_qubits(circuit) | {qubit for term in observed for qubit in gf2.bits(term.x | term.z)} or {0}
    if len(kept) == circuit.n_qubits:
        return circuit, list(observed)
    place = {qubit: k for k, qubit in enumerate(sorted(kept))}
    smaller = replace(
        circuit,
        n_qubits=len(kept),
        operations=[moved(operation, place) for operation in circuit.operations if operation.qubits[0] in kept],
        amplitudes={gf2.moved(index, place): amplitude for index, amplitude in circuit.amplitudes.items()},
    )
    return smaller, [term.moved(place) for term in observed]

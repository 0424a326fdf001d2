"""The neutral gate list and the observables as PennyLane operators."""

from typing import Any

import pennylane as qml
from qiskit.quantum_info import SparsePauliOp

from benchmarks.simulator.gates import Block, Gate

OPERATORS = {
    "h": qml.Hadamard,
    "x": qml.PauliX,
    "rx": qml.RX,
    "ry": qml.RY,
    "rz": qml.RZ,
    # Equal up to a global phase, and unlike PhaseShift never decomposed.
    "p": qml.RZ,
    "u": qml.U3,
    "cx": qml.CNOT,
    "cz": qml.CZ,
    "crx": qml.CRX,
    "rxx": qml.IsingXX,
    "ryy": qml.IsingYY,
    "rzz": qml.IsingZZ,
    "zz_phase": qml.IsingZZ,
}


def queue(operations: Any, x: Any, w: Any) -> None:
    for operation in operations:
        if isinstance(operation, Block):
            with qml.QueuingManager.stop_recording():
                tape = qml.tape.QuantumScript([_operator(gate, x, w) for gate in operation.gates])
                matrix = qml.matrix(tape, wire_order=range(len(operation.qubits)))
            qml.QubitUnitary(matrix, wires=operation.qubits)
        else:
            _operator(operation, x, w)


def _operator(gate: Gate, x: Any, w: Any) -> Any:
    return OPERATORS[gate.name](*gate.angles(x, w), wires=gate.qubits)


def observable(pauli_sum: SparsePauliOp) -> Any:
    words = {
        qml.pauli.PauliWord(dict(zip(qubits, label, strict=True))): float(coefficient.real)
        for label, qubits, coefficient in pauli_sum.to_sparse_list()
    }
    return qml.pauli.PauliSentence(words).operation()

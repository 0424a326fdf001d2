"""The studies' circuits, built from Qiskit's library."""

from typing import NamedTuple

from qiskit.circuit import ParameterVector, QuantumCircuit
from qiskit.circuit.library import real_amplitudes, zz_feature_map


class ModelCircuit(NamedTuple):
    circuit: QuantumCircuit
    inputs: ParameterVector
    weights: ParameterVector


def icu_ansatz(n_qubits: int, depth: int) -> QuantumCircuit:
    return real_amplitudes(n_qubits, reps=depth, entanglement="linear", skip_final_rotation_layer=True)


def icu_circuit(n_inputs: int, n_qubits: int, depth: int) -> ModelCircuit:
    """One cycle for each `n_qubits` inputs: a ZZ feature map, then the ansatz. Zeros pad the last cycle."""
    feature_map, ansatz = zz_feature_map(n_qubits, reps=1), icu_ansatz(n_qubits, depth)
    cycles, angles = -(-n_inputs // n_qubits), ansatz.num_parameters
    inputs, weights = ParameterVector("x", n_inputs), ParameterVector("w", cycles * angles)
    padded = [*inputs, *[0.0] * (cycles * n_qubits - n_inputs)]
    circuit = QuantumCircuit(n_qubits)
    for cycle in range(cycles):
        circuit.compose(feature_map.assign_parameters(padded[cycle * n_qubits : (cycle + 1) * n_qubits]), inplace=True)
        circuit.compose(ansatz.assign_parameters(weights[cycle * angles : (cycle + 1) * angles]), inplace=True)
    return ModelCircuit(circuit, inputs, weights)

"""The leak study's circuits. Saved models are rebuilt from these, so Qiskit's defaults are spelt out."""

from qiskit.circuit import QuantumCircuit
from qiskit.circuit.library import efficient_su2, real_amplitudes, zz_feature_map

_ANSATZES = {"real_amplitudes": real_amplitudes, "efficient_su2": efficient_su2}


def leak_feature_map(n_qubits: int) -> QuantumCircuit:
    return zz_feature_map(n_qubits, reps=1, entanglement="full")


def leak_ansatz(name: str, n_qubits: int, depth: int) -> QuantumCircuit:
    return _ANSATZES[name](n_qubits, reps=depth, entanglement="reverse_linear")

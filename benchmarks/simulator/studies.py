"""The circuits that the simulator was tuned for: the three studies', and four wide ones."""

from functools import partial

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import efficient_su2, excitation_preserving, real_amplitudes, z_feature_map, zz_feature_map
from qiskit.quantum_info import SparsePauliOp

from benchmarks.simulator.job import Case, pauli, z_on_each


def icu() -> Case:
    x, w = ParameterVector("x", 16), ParameterVector("w", 48)
    encoding = zz_feature_map(4, reps=1)
    ansatz = real_amplitudes(4, reps=3, entanglement="linear", skip_final_rotation_layer=True)
    circuit = QuantumCircuit(4)
    for cycle in range(4):
        circuit.compose(encoding.assign_parameters(x[4 * cycle : 4 * cycle + 4]), inplace=True)
        circuit.compose(ansatz.assign_parameters(w[12 * cycle : 12 * cycle + 12]), inplace=True)
    return Case(circuit, z_on_each(4))


def heat(n_qubits: int, uploads: int = 3) -> Case:
    x, w = ParameterVector("x", n_qubits), iter(ParameterVector("w", 3 * n_qubits * uploads))
    circuit = QuantumCircuit(n_qubits)
    for _ in range(uploads):
        for qubit in range(n_qubits):
            circuit.ry(x[qubit], qubit)
        for qubit in range(n_qubits):
            circuit.rx(next(w), qubit)
            circuit.ry(next(w), qubit)
            circuit.rz(next(w), qubit)
        for qubit in range(n_qubits - 1):
            circuit.cx(qubit, qubit + 1)
    return Case(circuit, z_on_each(n_qubits))


def leak() -> Case:
    circuit = zz_feature_map(4, reps=1).compose(efficient_su2(4, reps=3, parameter_prefix="w"))
    return Case(circuit, [pauli("Z", [0], 4)], error_rate=0.05)


def hopping() -> Case:
    """An excitation-preserving ansatz, read out on the two end qubits."""
    ansatz = excitation_preserving(14, reps=2, entanglement="linear", parameter_prefix="w")
    return Case(z_feature_map(14, reps=1).compose(ansatz), [pauli("Z", [0], 14), pauli("Z", [13], 14)])


def wide() -> Case:
    """A hardware-efficient ansatz, read out on every qubit."""
    ansatz = efficient_su2(16, reps=3, entanglement="pairwise", parameter_prefix="w")
    return Case(z_feature_map(16, reps=1).compose(ansatz), z_on_each(16))


def parity() -> Case:
    """Qiskit Machine Learning's default ansatz and observable, after a ZZ map along a line."""
    circuit = zz_feature_map(13, entanglement="linear").compose(real_amplitudes(13, parameter_prefix="w"))
    return Case(circuit, [SparsePauliOp("Z" * 13)])


def circular() -> Case:
    """A hardware-efficient ansatz on a ring, read out on every qubit."""
    ansatz = efficient_su2(16, reps=2, entanglement="circular", parameter_prefix="w")
    return Case(z_feature_map(16, reps=1).compose(ansatz), z_on_each(16))


STUDIES = {"icu": icu, "heat-8": partial(heat, 8), "heat-12": partial(heat, 12), "leak": leak}
WIDE = {"hopping-14": hopping, "wide-16": wide, "parity-13": parity, "circular-16": circular}

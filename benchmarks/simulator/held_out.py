"""Circuits on which the simulator was not tuned. Tuning on one of them calls for a new one in its place."""

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import (
    efficient_su2,
    n_local,
    pauli_feature_map,
    real_amplitudes,
    z_feature_map,
    zz_feature_map,
)
from qiskit.quantum_info import SparsePauliOp

from benchmarks.simulator.job import Case, pauli, z_on_each


def tutorial() -> Case:
    """Qiskit Machine Learning's default network."""
    circuit = zz_feature_map(2).compose(real_amplitudes(2, parameter_prefix="w"))
    return Case(circuit, [SparsePauliOp("ZZ")])


def reuploading() -> Case:
    """Six layers in which every angle is a weight times an input plus a weight, with a ring of CZ gates."""
    x, w = ParameterVector("x", 3), iter(ParameterVector("w", 108))
    circuit = QuantumCircuit(3)
    for _ in range(6):
        for qubit in range(3):
            circuit.u(*(next(w) * feature + next(w) for feature in x), qubit)
        circuit.cz([0, 1, 2], [1, 2, 0])
    return Case(circuit, z_on_each(3))


def pauli_map() -> Case:
    """A Pauli feature map and a circular ansatz, read out by an Ising Hamiltonian and by Y on one qubit."""
    circuit = pauli_feature_map(6, reps=1, paulis=["Y", "ZZ"], entanglement="linear")
    circuit.compose(efficient_su2(6, entanglement="circular", parameter_prefix="w"), inplace=True)
    terms = [("ZZ", [qubit, qubit + 1], 0.2) for qubit in range(5)] + [("X", [qubit], 0.1) for qubit in range(6)]
    return Case(circuit, [SparsePauliOp.from_sparse_list(terms, 6), pauli("Y", [2], 6)])


def qaoa() -> Case:
    """Four rounds of QAOA on a ring whose edge weights are the inputs. Each weight is used ten times."""
    x, w = ParameterVector("x", 10), ParameterVector("w", 8)
    edges = [(qubit, (qubit + 1) % 10) for qubit in range(10)]
    circuit = QuantumCircuit(10)
    circuit.h(range(10))
    for layer in range(4):
        for edge, strength in zip(edges, x, strict=True):
            circuit.rzz(w[2 * layer] * strength, *edge)
        circuit.rx(w[2 * layer + 1], range(10))
    return Case(circuit, [SparsePauliOp.from_sparse_list([("ZZ", edge, 0.1) for edge in edges], 10)])


def controlled() -> Case:
    """Trainable controlled rotations between all pairs of qubits."""
    ansatz = n_local(7, "ry", "crx", entanglement="full", reps=2, parameter_prefix="w")
    return Case(z_feature_map(7, reps=2).compose(ansatz), z_on_each(7))


def heisenberg() -> Case:
    """Two rounds of a Hamiltonian ansatz on a ring, after RY of the inputs, read out by the sum of its ZZ."""
    x, w = ParameterVector("x", 14), iter(ParameterVector("w", 84))
    edges = [(qubit, (qubit + 1) % 14) for start in (0, 1) for qubit in range(start, 14, 2)]
    circuit = QuantumCircuit(14)
    for qubit, feature in enumerate(x):
        circuit.ry(feature, qubit)
    for edge in 2 * edges:
        for rotate in circuit.rxx, circuit.ryy, circuit.rzz:
            rotate(next(w), *edge)
    return Case(circuit, [SparsePauliOp.from_sparse_list([("ZZ", edge, 0.1) for edge in edges], 14)])


def grid() -> Case:
    """Three layers of RY and RX, with CZ between the neighbours of a 3 by 5 grid, read out on every qubit."""
    edges = [(qubit, qubit + 1) for qubit in range(15) if qubit % 5 < 4] + [(qubit, qubit + 5) for qubit in range(10)]
    ansatz = n_local(15, ["ry", "rx"], "cz", entanglement=edges, reps=3, parameter_prefix="w")
    return Case(z_feature_map(15, reps=1).compose(ansatz), z_on_each(15))


HELD_OUT = {
    "tutorial-2": tutorial,
    "reuploading-3": reuploading,
    "pauli-6": pauli_map,
    "controlled-7": controlled,
    "qaoa-10": qaoa,
    "heisenberg-14": heisenberg,
    "grid-15": grid,
}

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

from qhealth.quantum.sequential import sequential_circuit


@pytest.mark.parametrize(
    ("n_inputs", "limit", "qubits", "turns"), [(4, 6, 4, 1), (15, 6, 5, 3), (7, 4, 4, 2), (2, 1, 1, 2)]
)
@pytest.mark.parametrize("depth", [1, 3])
def test_every_input_is_uploaded_depth_times_within_the_qubit_limit(n_inputs, limit, qubits, turns, depth):
    circuit, inputs, weights = sequential_circuit(n_inputs, limit, depth)
    uploaded = [gate.params[0] for gate in circuit.data if gate.name == "ry" and gate.params[0] in inputs]
    assert uploaded == list(inputs) * depth
    assert (circuit.num_qubits, len(weights)) == (qubits, 3 * qubits * turns * depth)
    assert set(circuit.parameters) == {*inputs, *weights}


def test_a_layer_is_ry_then_three_rotations_then_a_chain_of_cnots():
    circuit, inputs, weights = sequential_circuit(3, 3, 1)
    x, w = np.split(np.random.default_rng(0).normal(size=12), [3])
    by_hand = QuantumCircuit(3)
    for qubit in range(3):
        by_hand.ry(x[qubit], qubit)
        by_hand.rx(w[qubit], qubit)
        by_hand.ry(w[3 + qubit], qubit)
        by_hand.rz(w[6 + qubit], qubit)
    by_hand.cx([0, 1], [1, 2])
    assert_allclose(
        Operator(circuit.assign_parameters({inputs: x, weights: w})).data, Operator(by_hand).data, atol=1e-12
    )

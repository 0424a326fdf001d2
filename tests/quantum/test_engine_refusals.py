"""What the simulator cannot do is refused by name, and at construction wherever it can be known then."""

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import real_amplitudes
from qiskit.quantum_info import SparsePauliOp
from qiskit_machine_learning.circuit.library import raw_feature_vector

from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import pauli_noise

X, W = Parameter("x"), Parameter("w")


@pytest.fixture
def circuit():
    circuit = QuantumCircuit(2, 1)
    circuit.ry(X * W, 0)
    return circuit


def nested_reset():
    inner = QuantumCircuit(1)
    inner.reset(0)
    return inner.to_instruction()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c: (c.measure(0, 0), c.h(0)), "Mid-circuit measurement"),
        (lambda c: c.reset(0), "'reset' on qubit 0"),
        (lambda c: c.append(nested_reset(), [0]), "'reset' on qubit 0"),
        (lambda c: c.initialize([0, 1], 0), "'reset' on qubit 0"),
        (lambda c: c.if_test((0, 1), QuantumCircuit(1), [1], []), "if_else"),
        (lambda c: c.append(Gate("mystery", 1, []), [0]), "'mystery'"),
        (lambda c: c.append(pauli_noise(0.1), [0]), "`noise` argument"),
        (lambda c: c.append(pauli_noise(0.1).to_quantumchannel(), [0]), "`noise` argument"),
        (lambda c: c.compose(raw_feature_vector(2).assign_parameters([X, W]), [0], inplace=True), "before any gate"),
        (lambda c: c.rz(1j * X, 0), "must be real"),
        (lambda c: c.rz(Parameter("stray"), 0), "stray are in neither"),
    ],
)
def test_instructions(circuit, spoil, message):
    spoil(circuit)
    with pytest.raises(ValueError, match=message):
        Simulator(circuit, [X], [W])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"input_params": [Parameter("x")]}, "same names"),
        ({"input_params": [X, W]}, "w more than once"),
        ({"input_params": ["x"]}, "must hold Qiskit Parameters"),
        ({"observables": "ZZZ"}, "3 qubits, but the circuit has 2"),
        ({"observables": []}, "empty"),
        ({"observables": SparsePauliOp("ZZ", 1j)}, "not Hermitian"),
        ({"observables": SparsePauliOp("ZZ", np.array([W]))}, "parameters in its coefficients"),
        ({"shots": 0}, "shots=0"),
        ({"shots": 10.5}, "shots=10.5"),
        ({"dtype": np.float16}, "float16"),
        ({"noise": 0.1}, "NoiseModel or QuantumError"),
        ({"noise_scales": (1, 3)}, "needs `noise`"),
        ({"noise": pauli_noise(0.1), "noise_scales": (1, 2)}, "odd"),
        ({"noise": pauli_noise(0.1), "noise_scales": (3, 3)}, "different"),
    ],
)
def test_arguments(circuit, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Simulator(circuit, **{"input_params": [X], "weight_params": [W]} | arguments)


@pytest.mark.parametrize(("n_qubits", "noise"), [(45, None), (2000, None), (22, pauli_noise(0.1))])
def test_a_state_too_large_for_memory(n_qubits, noise):
    circuit = real_amplitudes(n_qubits, reps=1)
    with pytest.raises(ValueError, match=f"{n_qubits} qubits is too large for memory"):
        Simulator(circuit, None, circuit.parameters, noise=noise)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.expectations([0.1], [1]), r"inputs must have shape \(rows, 1\), not \(1,\)"),
        (lambda s: s.expectations([[0.1, 0.2]], [1]), r"not \(1, 2\)"),
        (lambda s: s.expectations(None, [1]), "inputs must have shape"),
        (lambda s: s.expectations([[0.1]]), "weights must have shape"),
        (lambda s: s.expectations([[0.1]] * 3, [[1], [2]]), r"\(1,\) or \(3, 1\), not \(2, 1\)"),
        (lambda s: s.expectations([[1j]], [1]), "inputs must be real"),
        (lambda s: s.vjp([[0.1]], [1], [[1]]), "cotangent must have"),
    ],
)
def test_arrays(circuit, call, message):
    with pytest.raises(ValueError, match=message):
        call(Simulator(circuit, [X], [W]))


def test_a_noisy_circuit_has_no_state_vector(circuit):
    with pytest.raises(ValueError, match="no state vector"):
        Simulator(circuit, [X], [W], noise=pauli_noise(0.1)).states([[0]], [0])

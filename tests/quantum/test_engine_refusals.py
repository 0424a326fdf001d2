"""What the simulator cannot do is refused by name, and at construction wherever it can be known then."""

import subprocess
import sys

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Gate, Parameter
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


TOO_MANY_QUBITS = """
import resource
import psutil, pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import efficient_su2
from qhealth.quantum import FastEstimatorQNN, FastFidelityKernel, Simulator
from qhealth.quantum.engine import program
from qhealth.quantum.noise import pauli_noise

program.memory_limit = lambda: 4 << 30
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (300 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(psutil.Process().cpu_times()[:2])) + 10,) * 2)

def simulator(circuit, **options):
    return Simulator(circuit, None, circuit.parameters, **options)

def network(circuit, **options):
    return FastEstimatorQNN(circuit=circuit, weight_params=circuit.parameters, **options)

def kernel(circuit):
    return FastFidelityKernel(feature_map=circuit)([0] * circuit.num_parameters)

def ring(n_qubits):
    return efficient_su2(n_qubits, reps=2, entanglement="circular")

noisy, sampled = {"noise": pauli_noise(0.1)}, {"shots": 100}
simulator(ring(26))  # The widest that fits.
for build, circuit, options in [
    *((build, ring(n), {}) for build in (simulator, network, kernel) for n in (27, 200)),
    *((build, ring(n), noisy) for build in (simulator, network) for n in (13, 14, 26)),
    (simulator, ring(13), noisy | sampled),
    (simulator, ring(26), sampled),
    (simulator, QuantumCircuit(100_000), {}),
]:
    with pytest.raises(ValueError, match=f" {circuit.num_qubits} qubits is too large for memory"):
        build(circuit, **options)
"""


def test_too_many_qubits_are_refused_under_a_cap_on_memory_and_time():
    subprocess.run([sys.executable, "-c", TOO_MANY_QUBITS], check=True)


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

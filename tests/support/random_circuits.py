"""Seeded random circuits, and slow independent answers for them from Qiskit and Aer."""

from typing import NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Gate, ParameterVector
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import SparsePauliOp, Statevector

STANDARD_GATES = {name: gate for name, gate in get_standard_gate_name_mapping().items() if isinstance(gate, Gate)}
# Drawing often from these makes the runs that the compiler fuses.
COMMON_GATES = ["rx", "ry", "ry", "rz", "p", "h", "cx", "cx", "cx", "cz", "rzz"]

# Smooth, and of moderate slope, for arguments in [-1, 1].
EXPRESSIONS = [
    lambda a, b: a,
    lambda a, b: a,
    lambda a, b: 0.7 - 2 * a,
    lambda a, b: a * b + 0.1,
    lambda a, b: a - b / 3 + 0.2,
    lambda a, b: 2 * (np.pi - a) * (np.pi - b) / 5,
    lambda a, b: a / (b + 3) + 2 / (3 - a),
    lambda a, b: (a * b).sin() - b.cos(),
    lambda a, b: a**2 + b**3 - 2**a + (a + 2) ** b,
    lambda a, b: (a / 2).arcsin() * (b / 2).arccos() + a.arctan(),
    lambda a, b: (a / 2).tan() + (b + 2).log() * a.exp(),
    lambda a, b: abs(a - 2) * (b - 2).sign() + (-b).conjugate(),
]


class Case(NamedTuple):
    """The first four arguments of a Simulator or a QuantumLayer."""

    circuit: QuantumCircuit
    input_params: list
    weight_params: list
    observables: list

    def draw(self, rng, rows):
        return rng.uniform(-1, 1, (rows, len(self.input_params))), rng.uniform(-1, 1, len(self.weight_params))

    def bind(self, row, weights):
        values = dict(zip([*self.input_params, *self.weight_params], [*row, *weights], strict=True))
        return self.circuit.assign_parameters(values, strict=False)


def random_case(rng, n_qubits, n_gates, names=None, nested=True):
    """Inputs sort after weights by name, and both have more than ten elements, to catch binding by position."""
    inputs, weights = list(ParameterVector("z", 12)[8:]), list(ParameterVector("a", 12)[11:6:-1])
    circuit = random_circuit(rng, n_qubits, n_gates, inputs + weights, names, nested)
    return Case(circuit, inputs, weights, [random_observable(rng, n_qubits) for _ in range(rng.integers(1, 4))])


def random_circuit(rng, n_qubits, n_gates, parameters, names=None, nested=True):
    circuit = QuantumCircuit(n_qubits, global_phase=_random_angle(rng, parameters))
    while len(circuit.data) < n_gates:
        if nested and rng.random() < 0.08:
            gate = random_circuit(rng, int(rng.integers(1, n_qubits + 1)), 3, parameters, names).to_gate()
        else:
            gate = STANDARD_GATES[rng.choice(names or (COMMON_GATES if rng.random() < 0.6 else list(STANDARD_GATES)))]
            gate = gate.base_class(*(_random_angle(rng, parameters) for _ in gate.params))
        if gate.num_qubits <= n_qubits:
            circuit.append(gate, rng.permutation(n_qubits)[: gate.num_qubits].tolist())
    return circuit


def random_line_case(rng, n_qubits):
    """A few patchy layers along a shuffled line, so that qubits join the state late, in any order, or never."""
    inputs, weights = list(ParameterVector("z", 3)), list(ParameterVector("a", 4))
    circuit, line = QuantumCircuit(n_qubits), rng.permutation(n_qubits).tolist()
    for _ in range(rng.integers(1, 4)):
        for span, names in (1, ["rx", "ry", "ry", "rz", "h"]), (2, ["cx", "cx", "cz", "crx"]):
            for k in range(n_qubits + 1 - span):
                gates = random_circuit(rng, span, rng.integers(4 - span), inputs + weights, names, nested=False)
                gates.global_phase = 0  # Qiskit runs out of memory binding a long sum of such expressions.
                circuit.compose(gates, line[k : k + span], inplace=True)
    return Case(circuit, inputs, weights, [random_observable(rng, n_qubits), SparsePauliOp("Z" * n_qubits)])


def random_observable(rng, n_qubits):
    letters = list(rng.choice(["IZ", "IIIZX", "IXYZ"]))
    labels = ["".join(rng.choice(letters, n_qubits)) for _ in range(rng.integers(1, 5))]
    return SparsePauliOp(labels, rng.uniform(-1, 1, len(labels)))


def _random_angle(rng, parameters):
    if rng.random() < 0.15:
        return float(rng.uniform(-7, 7))
    a, b = (parameters[k] for k in rng.permutation(len(parameters))[:2])
    return EXPRESSIONS[rng.integers(len(EXPRESSIONS))](a, b)


def qiskit_states(case, inputs, weights):
    return np.array([Statevector(case.bind(row, weights)).data for row in inputs])


def qiskit_expectations(case, inputs, weights):
    states = map(Statevector, qiskit_states(case, inputs, weights))
    return np.array([[state.expectation_value(op).real for op in case.observables] for state in states])


def aer_expectations(case, inputs, weights, noise):
    """Runs the gates as they are: transpiling would change which errors apply."""
    from qiskit_aer import AerSimulator

    circuits = [case.bind(row, weights) for row in inputs]
    for circuit in circuits:
        circuit.save_density_matrix()
    aer = AerSimulator(method="density_matrix", noise_model=noise, max_parallel_threads=1, zero_threshold=0.0)
    result = aer.run(circuits).result()
    states = [result.data(k)["density_matrix"] for k in range(len(circuits))]
    return np.array([[state.expectation_value(op).real for op in case.observables] for state in states])


def directional_slope(function, inputs, weights, input_direction, weight_direction, step=2e-3):
    """A sixth-order central difference, good to about 1e-11."""

    def at(distance):
        return function(inputs + distance * input_direction, weights + distance * weight_direction)

    return sum(share * (at(k * step) - at(-k * step)) for k, share in ((1, 45), (2, -9), (3, 1))) / (60 * step)


def assert_matches(simulator, reference, inputs, weights, rng, atol=1e-9):
    """Values against `reference(inputs, weights)`, and the Jacobian against its slope in a random direction."""
    np.testing.assert_allclose(simulator.expectations(inputs, weights), reference(inputs, weights), atol=atol, rtol=0)
    along_inputs, along_weights = rng.uniform(-0.3, 0.3, inputs.shape), rng.uniform(-0.3, 0.3, weights.shape)
    of_inputs, of_weights = simulator.jacobian(inputs, weights)
    slope = np.einsum("roi,ri->ro", of_inputs, along_inputs) + of_weights @ along_weights
    expected = directional_slope(reference, inputs, weights, along_inputs, along_weights)
    np.testing.assert_allclose(slope, expected, atol=atol, rtol=0)

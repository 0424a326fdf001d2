"""Circuits on recycled qubits, against Qiskit and Aer on the whole of them."""

from functools import partial

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import noise as aer
from support.random_circuits import Case, aer_expectations, assert_matches, qiskit_expectations, random_circuit

from qhealth.quantum.engine import mixed, pure
from qhealth.quantum.engine.simulator import Simulator


def staircase(rng, n_qubits, layers):
    """Gates down a shuffled line, read on each qubit, on neighbours, and by a sum that includes the identity."""
    inputs, weights = list(ParameterVector("z", 3)), list(ParameterVector("a", 4))
    circuit, line = QuantumCircuit(n_qubits), rng.permutation(n_qubits).tolist()
    for _ in range(layers):
        for k in range(n_qubits - 1):
            gates = random_circuit(rng, 2, 4, inputs + weights, ["rx", "ry", "h", "rzz", "cx"], nested=False)
            gates.global_phase = 0
            gates.cx(0, 1)
            circuit.compose(gates, line[k : k + 2], inplace=True)
    supports = [line[k : k + span] for span in (1, 2) for k in range(n_qubits + 1 - span)]
    strings = [("".join(rng.choice(list("XYZ"), len(qubits))), qubits, rng.normal()) for qubits in supports]
    each = [SparsePauliOp.from_sparse_list([string], n_qubits) for string in strings]
    return Case(circuit, inputs, weights, [*each[::3], sum(each) + SparsePauliOp("I" * n_qubits)])


@pytest.fixture
def widths(monkeypatch):
    """The qubits of each density matrix that is compiled."""
    seen, assemble = [], mixed.assemble

    def spy(circuit, schedule, n_outputs):
        seen.append(schedule.n_qubits)
        return assemble(circuit, schedule, n_outputs)

    monkeypatch.setattr(mixed, "assemble", spy)
    return seen


@pytest.mark.parametrize("seed", range(6))
def test_noiseless_chains_match_qiskit(seed, widths, monkeypatch):
    monkeypatch.setattr(pure, "options", lambda *_: [])
    monkeypatch.setattr(mixed, "_CACHED_VECTORS", 1 << 3 * seed)
    rng = np.random.default_rng(seed)
    case = staircase(rng, 9, 1 + seed % 2)
    assert_matches(Simulator(*case), partial(qiskit_expectations, case), *case.draw(rng, 1), rng)
    assert max(widths) <= 4


@pytest.mark.parametrize("seed", range(4))
def test_noisy_chains_match_aer(seed, widths):
    model = aer.NoiseModel()
    model.add_all_qubit_quantum_error(aer.amplitude_damping_error(0.1), ["rx", "ry"])
    model.add_all_qubit_quantum_error(aer.depolarizing_error(0.05, 2), "cx")
    rng = np.random.default_rng(seed)
    case = staircase(rng, 6, 1 + seed % 2)
    assert_matches(Simulator(*case, model), partial(aer_expectations, case, noise=model), *case.draw(rng, 1), rng)
    assert max(widths) <= 4

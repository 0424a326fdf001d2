"""One row spread over the lanes, against Qiskit and against a row in each lane."""

from functools import partial
from math import inf

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.circuit.library import efficient_su2, n_local, z_feature_map
from qiskit_machine_learning.circuit.library import raw_feature_vector
from support.random_circuits import Case, assert_matches, qiskit_expectations, random_case, random_line_case

from qhealth.quantum.engine import estimators, planning, program, vector
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import pauli_noise


@pytest.fixture
def spread_calls(monkeypatch):
    """Whether each call of the kernels was spread."""
    calls, run = [], program.Program._run

    def spy(self, *arguments):
        calls.append(self.is_spread)
        run(self, *arguments)

    monkeypatch.setattr(program.Program, "_run", spy)
    return calls


@pytest.fixture
def always_spread(spread_calls, monkeypatch):
    monkeypatch.setattr(estimators, "_FEWEST_SPREAD_QUBITS", 0)
    monkeypatch.setattr(program.Program, "cycles", lambda self, _: 0 if self.is_spread else inf)
    # Reading an amplitude or a lane that was never written gives NaN.
    monkeypatch.setattr(program, "_NO_MEMORY", np.full(1 << 21, 255, np.uint8))
    yield
    assert set(spread_calls) == {True}


def ring(n_qubits):
    features, ansatz = z_feature_map(n_qubits, reps=1), efficient_su2(n_qubits, reps=2, entanglement="sca")
    return Case(features.compose(ansatz), list(features.parameters), list(ansatz.parameters), None)


def check(case, rng):
    simulator, batch = Simulator(*case, threads=1), case.draw(rng, 1)
    assert_matches(simulator, partial(qiskit_expectations, case), *batch, rng)
    single = simulator.astype(np.float32)  # It has twice the lanes.
    assert_allclose(single.expectations(*batch), simulator.expectations(*batch), atol=1e-4)
    exact = np.dstack(simulator.jacobian(*batch))
    assert_allclose(np.dstack(single.jacobian(*batch)), exact, atol=1e-4 * np.abs(exact).max(initial=1))


@pytest.mark.parametrize("seed", range(18))
def test_random_circuits(seed, always_spread):
    rng, n_qubits = np.random.default_rng(seed), 1 + seed % 9
    check(random_case(rng, n_qubits, 30) if seed < 9 else random_line_case(rng, n_qubits), rng)


@pytest.mark.parametrize("seed", range(6))
def test_random_circuits_compiled_as_large_ones_are(seed, always_spread, monkeypatch):
    for name, value in {"_SMALL": 1, "_LARGE": 3, "_TILE": 4, "_PAIRS_PER_TILE": 2}.items():
        monkeypatch.setattr(vector, name, value)
    monkeypatch.setattr(planning, "_pays_to_split", lambda *_: seed % 3)
    rng = np.random.default_rng(seed)
    case = random_case(rng, 5 + seed, 12)
    layers = n_local(5 + seed, ["rx", "ry"], "cx", "circular", reps=1)
    circuit = layers.compose(case.circuit).compose(layers)
    check(case._replace(circuit=circuit, weight_params=[*case.weight_params, *layers.parameters]), rng)


@pytest.mark.parametrize("own_weights", [False, True])
def test_a_batch_is_its_rows_one_by_one_on_any_number_of_threads(own_weights, always_spread):
    rng, case = np.random.default_rng(0), ring(11)
    inputs, weights = case.draw(rng, 9)
    each = weights + own_weights * rng.normal(size=(9, len(weights)))
    weights, cotangent = each if own_weights else weights, rng.normal(size=(9, 11))
    one, several = (Simulator(*case, threads=threads) for threads in (1, 3))
    by_input, by_weight = one.vjp(inputs, weights, cotangent)
    assert_array_equal(several.vjp(inputs, weights, cotangent)[1], by_weight)

    assert_array_equal(
        several.expectations(inputs, weights), [one.expectations(inputs[[k]], each[k])[0] for k in range(9)]
    )
    singly = [one.vjp(inputs[[k]], each[k], cotangent[[k]]) for k in range(9)]
    assert_array_equal(by_input, [row[0] for row, _ in singly])
    assert_allclose(by_weight, np.sum([row for _, row in singly], axis=() if own_weights else 0), atol=1e-12)
    assert_allclose(np.einsum("ro,roi->ri", cotangent, one.jacobian(inputs, weights)[0]), by_input, atol=1e-12)


def test_few_rows_of_a_wide_circuit_are_spread_and_equal_those_of_a_full_batch(spread_calls):
    case = ring(13)
    simulator, (inputs, weights) = Simulator(*case), case.draw(np.random.default_rng(0), 8)
    full = simulator.expectations(inputs, weights), *simulator.jacobian(inputs, weights)
    assert set(spread_calls) == {False}
    spread_calls.clear()
    few = simulator.expectations(inputs[:2], weights), *simulator.jacobian(inputs[:2], weights)
    assert set(spread_calls) == {True}
    for ours, expected in zip(few, full, strict=True):
        assert_allclose(ours, expected[:2], atol=1e-13)


@pytest.mark.parametrize(("n_qubits", "rows", "is_spread"), [(12, 1, False), (17, 8, True)])
def test_a_narrow_state_is_never_spread_and_one_far_past_the_cache_always(n_qubits, rows, is_spread, spread_calls):
    case = ring(n_qubits)
    Simulator(*case).expectations(*case.draw(np.random.default_rng(0), rows))
    assert spread_calls == [is_spread]


def test_noise_and_amplitude_encoding_are_never_spread(spread_calls, monkeypatch):
    monkeypatch.setattr(estimators, "_FEWEST_SPREAD_QUBITS", 0)
    monkeypatch.setattr(program.Program, "cycles", lambda self, _: 0 if self.is_spread else inf)
    case, encoding = ring(3), raw_feature_vector(4)
    Simulator(*case, pauli_noise(0.1)).expectations(*case.draw(np.random.default_rng(0), 1))
    assert_allclose(Simulator(encoding, encoding.parameters).expectations([[0, 0, 5, 0]]), [[1, -1]])
    assert spread_calls == [False, False]

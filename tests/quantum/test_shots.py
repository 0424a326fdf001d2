"""Sampling, and the parameter-shift gradients that go with it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.noise import amplitude_damping_error, depolarizing_error
from qiskit_machine_learning.circuit.library import raw_feature_vector
from support.random_circuits import random_case

from qhealth.quantum.engine import shift, shots
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import gate_noise_model, pauli_noise

ANGLE = Parameter("t")
NOISE = gate_noise_model(amplitude_damping_error(0.03), depolarizing_error(0.02, 2))
NOISE.add_all_qubit_readout_error([[0.95, 0.05], [0.1, 0.9]])
with_and_without_noise = pytest.mark.parametrize("noise", [None, NOISE], ids=["pure", "noisy"])


def entangled(observables=None, **options):
    circuit = QuantumCircuit(2)
    circuit.ry(ANGLE, 0)
    circuit.cx(0, 1)
    return Simulator(circuit, [ANGLE], None, observables, **options)


def case_for(seed):
    """Has controlled rotations, shared parameters and, for odd seeds, amplitude encoding."""
    rng = np.random.default_rng(seed)
    case = random_case(rng, 3, 20)
    case.circuit.crx(case.weight_params[0], 0, 2)
    case.circuit.cry(case.weight_params[0] * case.input_params[0], 2, 1)
    if seed % 2:
        encoding = raw_feature_vector(4).assign_parameters([*case.input_params[:3], case.weight_params[1]])
        case.circuit.compose(encoding, [2, 0], front=True, inplace=True)
    return case, case.draw(rng, 3)


@with_and_without_noise
@pytest.mark.parametrize("seed", range(6))
def test_parameter_shift_equals_the_adjoint_gradient(seed, noise):
    case, batch = case_for(seed)
    shifted, adjoint = Simulator(*case, noise, parameter_shift=True), Simulator(*case, noise)
    assert_allclose(np.dstack(shifted.jacobian(*batch)), np.dstack(adjoint.jacobian(*batch)), atol=1e-11)


@with_and_without_noise
@pytest.mark.parametrize("seed", range(6))
def test_many_shots_approach_exact_values_and_gradients(seed, noise):
    case, batch = case_for(seed)
    sampled, exact = Simulator(*case, noise, shots=10**10, seed=0), Simulator(*case, noise)
    assert_allclose(sampled.expectations(*batch), exact.expectations(*batch), atol=2e-4)
    assert_allclose(np.dstack(sampled.jacobian(*batch)), np.dstack(exact.jacobian(*batch)), atol=1e-3)


@pytest.mark.parametrize("own_weights", [False, True])
def test_working_in_pieces_changes_nothing(own_weights, monkeypatch):
    (case, _), rng = case_for(0), np.random.default_rng(0)
    inputs, weights = case.draw(rng, 5)
    weights = rng.uniform(-1, 1, (5, len(weights))) if own_weights else weights
    cotangent = rng.normal(size=(5, len(case.observables)))
    monkeypatch.setattr(shift, "_NUMBERS_AT_ONCE", 0)
    monkeypatch.setattr(shots, "_OUTCOMES_AT_ONCE", 0)
    monkeypatch.setattr(shots, "_MOST_OUTCOMES", 24)
    sampled, exact = (
        [simulator.expectations(inputs, weights), *simulator.vjp(inputs, weights, cotangent)]
        for simulator in (Simulator(*case, shots=10**12, seed=0), Simulator(*case))
    )
    for got, expected in zip(sampled, exact, strict=True):
        assert_allclose(got, expected, atol=1e-3)


def test_calls_differ_and_runs_repeat():
    def run(seed):
        simulator = entangled(shots=1024, seed=seed)
        rows = np.ones((20, 1))
        return [simulator.expectations(rows), simulator.expectations(rows), simulator.jacobian(rows)[0][..., 0]]

    first, second, slopes = run(seed=1)
    assert not np.array_equal(first, second)
    assert slopes.std() > 0
    assert_array_equal(run(seed=1), [first, second, slopes])
    assert not np.array_equal(run(seed=2)[0], first)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("noise", "shrink"), [(None, 1), (pauli_noise(0.15), 0.8)], ids=["pure", "noisy"])
def test_counts_are_binomial(noise, shrink, dtype):
    ones = (1 - entangled("IZ", noise=noise, shots=1024, seed=0, dtype=dtype).expectations(np.ones((20_000, 1)))) * 512
    p = (1 - shrink * np.cos(1)) / 2
    assert_array_equal(ones, ones.round())
    assert_allclose(ones.mean(), 1024 * p, rtol=2e-3)
    assert_allclose(ones.var(), 1024 * p * (1 - p), rtol=0.04)


def test_observables_in_one_basis_come_from_the_same_shots():
    observables = ["IZ", "ZI", SparsePauliOp(["ZZ", "II"], [1, 2]), "XX"]
    first, second, parity, in_x = entangled(observables, shots=50, seed=0).expectations(np.ones((2000, 1))).T
    assert first.std() > 0
    assert_array_equal(first, second)
    assert_array_equal(parity, 3)
    assert abs(np.corrcoef(first, in_x)[0, 1]) < 0.1


def test_shots_of_a_missing_value_are_refused():
    with pytest.raises(ValueError, match="not finite"):
        entangled(shots=10).expectations([[np.nan]])

"""The noisy simulator against Aer's density matrix, Kraus operators by hand, and laws of the channels."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import RYGate, efficient_su2, zz_feature_map
from qiskit.quantum_info import DensityMatrix, SparsePauliOp, random_quantum_channel
from qiskit_aer import noise as aer
from qiskit_machine_learning.circuit.library import raw_feature_vector
from support.random_circuits import STANDARD_GATES, Case, aer_expectations, assert_matches, random_case

from qhealth.quantum.engine import mixed
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import depolarizing_noise_model, gate_noise_model, pauli_noise, pauli_noise_model

# Those that Aer's density matrix runs without transpiling.
AER_GATES = "id x y z h s sdg t sx rx ry rz p u r cx cx cy cz cp swap rxx ryy rzz rzx ecr ccx".split()  # noqa: SIM905
ANGLE = Parameter("t")


def random_error(rng, n_qubits):
    p = rng.uniform(0.01, 0.2)
    if n_qubits > 1:
        if rng.random() < 0.4:
            return aer.depolarizing_error(p, n_qubits)
        return random_error(rng, 1).tensor(random_error(rng, n_qubits - 1))
    return [
        lambda: aer.pauli_error([("X", p), ("Z", p / 2), ("I", 1 - 1.5 * p)]),
        lambda: aer.amplitude_damping_error(p, 0.1),
        lambda: aer.phase_damping_error(p),
        lambda: aer.thermal_relaxation_error(1, rng.uniform(0.5, 1.9), p),
        lambda: aer.coherent_unitary_error(RYGate(p).to_matrix()),
    ][rng.integers(5)]()


def random_model(rng, circuit):
    """Most gates get an error for all qubits, and the first also gets another for its own."""
    model = aer.NoiseModel()
    first = circuit.data[0]
    for name in circuit.count_ops():
        if name != first.name and rng.random() < 0.7:
            model.add_all_qubit_quantum_error(random_error(rng, STANDARD_GATES[name].num_qubits), name)
    qubits = [circuit.find_bit(qubit).index for qubit in first.qubits]
    model.add_all_qubit_quantum_error(random_error(rng, len(qubits)), first.name)
    model.add_quantum_error(random_error(rng, len(qubits)), first.name, qubits, warnings=False)
    return model


def one_qubit_circuit(gates):
    circuit = QuantumCircuit(1)
    for _ in range(gates):
        circuit.ry(ANGLE / gates, 0)
    return circuit


@pytest.mark.parametrize("seed", range(16))
def test_random_circuits_and_models_match_aer(seed):
    rng = np.random.default_rng(seed)
    case = random_case(rng, 1 + seed % 5, rng.integers(4, 30), AER_GATES, nested=False)
    model = random_model(rng, case.circuit)
    simulator, batch = Simulator(*case, model), case.draw(rng, 1)
    assert_matches(simulator, partial(aer_expectations, case, noise=model), *batch, rng)
    single = simulator.astype(np.float32)
    assert_allclose(single.expectations(*batch), simulator.expectations(*batch), atol=1e-4)
    assert_allclose(np.dstack(single.jacobian(*batch)), np.dstack(simulator.jacobian(*batch)), atol=1e-4)


@pytest.mark.parametrize("model", [pauli_noise_model(0.05), depolarizing_noise_model(0.01)], ids=["leak", "icu"])
def test_the_studies_models_match_aer(model):
    rng, features, ansatz = np.random.default_rng(0), zz_feature_map(4, reps=1), efficient_su2(4)
    case = Case(features.compose(ansatz), list(features.parameters), list(ansatz.parameters), [SparsePauliOp("IIIZ")])
    assert_matches(Simulator(*case, model), partial(aer_expectations, case, noise=model), *case.draw(rng, 1), rng)


def test_gradients_do_not_depend_on_where_checkpoints_fall(monkeypatch):
    rng = np.random.default_rng(5)
    case = random_case(rng, 3, 40)
    model, batch = gate_noise_model(aer.amplitude_damping_error(0.05)), case.draw(rng, 2)
    shifted = np.dstack(Simulator(*case, model, parameter_shift=True).jacobian(*batch))
    for vectors in 0, 64 * 23, 1 << 20:
        monkeypatch.setattr(mixed, "_CACHED_VECTORS", vectors)
        assert_allclose(np.dstack(Simulator(*case, model).jacobian(*batch)), shifted, atol=1e-12)


def test_an_arbitrary_channel_after_amplitude_encoding_matches_kraus_operators():
    rng, channel = np.random.default_rng(0), random_quantum_channel(4, seed=1)
    encoding, weights = raw_feature_vector(8), ParameterVector("w", 1)
    circuit = encoding.copy()
    circuit.crx(weights[0], 2, 0)
    observables = [SparsePauliOp(["XYZ", "ZIY"]), SparsePauliOp("IIX")]

    def by_hand(inputs, angles):
        gate = STANDARD_GATES["crx"].base_class(angles[0])
        states = (
            DensityMatrix(row / np.linalg.norm(row)).evolve(gate, [2, 0]).evolve(channel, [2, 0]) for row in inputs
        )
        return np.array([[state.expectation_value(op).real for op in observables] for state in states])

    simulator = Simulator(circuit, encoding.parameters, weights, observables, aer.QuantumError(channel))
    assert_matches(simulator, by_hand, rng.normal(size=(3, 8)), np.array([0.7]), rng)


@pytest.mark.parametrize("gates", [1, 2, 7])
@pytest.mark.parametrize("build", [pauli_noise, pauli_noise_model])
def test_each_gate_shrinks_z_even_where_gates_could_fuse(gates, build):
    simulator = Simulator(one_qubit_circuit(gates), [ANGLE], noise=build(0.05))
    assert_allclose(simulator.expectations([[0.8]]), np.cos(0.8) * (1 - 4 * 0.05 / 3) ** gates)
    assert simulator.noisy_gates == {"ry": gates}


def test_the_icu_model_has_a_tenth_of_its_error_on_one_qubit_gates():
    circuit = QuantumCircuit(2)
    circuit.x(0)
    circuit.cz(0, 1)
    assert_allclose(Simulator(circuit, noise=depolarizing_noise_model(0.2)).expectations(), [[-0.98 * 0.8, 0.8]])


def test_an_error_applies_although_it_is_all_that_touches_one_of_its_qubits():
    circuit, model = QuantumCircuit(2), aer.NoiseModel()
    circuit.append(QuantumCircuit(2).to_gate(label="wait"), [0, 1])
    model.add_all_qubit_quantum_error(aer.depolarizing_error(0.2, 2), "wait")
    assert_allclose(Simulator(circuit, observables="ZI", noise=model).expectations(), 0.8)


def test_full_depolarization_erases_the_input_and_its_gradient():
    simulator = Simulator(one_qubit_circuit(3), [ANGLE], noise=pauli_noise(0.75))
    assert_allclose(simulator.expectations([[0.3], [2]]), 0, atol=1e-12)
    assert_allclose(simulator.jacobian([[0.3], [2]])[0], 0, atol=1e-12)


def test_errors_reach_into_nested_gates_unless_the_model_names_those():
    circuit = QuantumCircuit(1)
    circuit.append(one_qubit_circuit(3).to_gate(label="block"), [0])
    model = pauli_noise_model(0.15)
    assert_allclose(Simulator(circuit, [ANGLE], noise=model).expectations([[0]]), 0.8**3)
    model.add_all_qubit_quantum_error(pauli_noise(0.3), "block")
    assert_allclose(Simulator(circuit, [ANGLE], noise=model).expectations([[0]]), 0.6)


def test_a_label_hides_a_gates_name_as_in_aer():
    circuit = one_qubit_circuit(1)
    circuit.x(0, label="perfect")
    case, model = Case(circuit, [ANGLE], [], [SparsePauliOp("Z")]), pauli_noise_model(0.15)
    simulator = Simulator(*case, model)
    assert_allclose(simulator.expectations([[0.2]]), aer_expectations(case, [[0.2]], [], model))
    assert simulator.ideal_gates == {"perfect": 1}


def test_an_error_on_an_opening_reset_applies():
    circuit = QuantumCircuit(1)
    circuit.reset(0)
    circuit.ry(ANGLE, 0)
    case, model = Case(circuit, [ANGLE], [], [SparsePauliOp("Z")]), pauli_noise_model(0.01)
    model.add_all_qubit_quantum_error(pauli_noise(0.3), "reset")
    assert_allclose(Simulator(*case, model).expectations([[0.2]]), aer_expectations(case, [[0.2]], [], model))


def test_readout_errors_confuse_the_outcomes_in_each_basis():
    circuit = QuantumCircuit(2)
    circuit.ry(ANGLE, 0)
    circuit.cx(0, 1)
    first, second = np.array([[0.9, 0.1], [0.25, 0.75]]), np.array([[0.97, 0.03], [0.4, 0.6]])
    model = aer.NoiseModel()
    model.add_all_qubit_readout_error(first)
    model.add_readout_error(second, [1], warnings=False)
    model.add_quantum_error(aer.amplitude_damping_error(0.2), "measure", [0])
    first = np.array([[1, 0], [0.2, 0.8]]) @ first

    def by_hand(inputs, _):
        cos, sin, signs = np.cos(inputs[0, 0]), np.sin(inputs[0, 0]), np.array([1, -1])
        in_z = first.T @ np.diag([1 + cos, 1 - cos]) @ second / 2
        in_x = first.T @ (1 + sin * np.outer(signs, signs)) @ second / 4
        return np.array(
            [[signs @ in_z.sum(axis=1), in_z.sum(axis=0) @ signs, signs @ in_z @ signs, signs @ in_x @ signs]]
        )

    simulator = Simulator(circuit, [ANGLE], None, ["IZ", "ZI", "ZZ", "XX"], model)
    assert_matches(simulator, by_hand, np.array([[0.9]]), np.empty(0), np.random.default_rng(0))


def test_noise_that_touches_no_gate_is_refused():
    by_name, by_qubit, by_readout = aer.NoiseModel(), aer.NoiseModel(), aer.NoiseModel()
    by_name.add_all_qubit_quantum_error(pauli_noise(0.1), ["sx", "rz"])
    by_name.add_all_qubit_readout_error([[0.9, 0.1], [0.1, 0.9]])
    by_qubit.add_quantum_error(pauli_noise(0.1), "ry", [3])
    by_readout.add_readout_error([[0.9, 0.1], [0.1, 0.9]], [3])
    for noise in by_name, by_qubit, by_readout, aer.depolarizing_error(0.1, 2):
        with pytest.raises(ValueError, match=r"touches no gate .* the circuit has ry"):
            Simulator(one_qubit_circuit(1), [ANGLE], noise=noise)


def test_noise_that_cannot_be_simulated_is_refused():
    correlated, rotating = aer.NoiseModel(), aer.NoiseModel()
    correlated.add_readout_error(np.full((4, 4), 0.25), [0, 1])
    rotating.add_all_qubit_quantum_error(aer.coherent_unitary_error(RYGate(0.1).to_matrix()), "measure")
    for noise, message in (correlated, "correlated"), (rotating, "rotates the measured axis"):
        with pytest.raises(ValueError, match=message):
            Simulator(QuantumCircuit(2), noise=noise)
    with pytest.raises(ValueError, match="between 0 and 1"):
        pauli_noise(5)


@pytest.mark.parametrize("build", [pauli_noise, pauli_noise_model, depolarizing_noise_model])
def test_a_noise_level_of_zero_is_noiseless(build):
    simulator = Simulator(one_qubit_circuit(2), [ANGLE], noise=build(0), noise_scales=(1, 3))
    assert_allclose(simulator.expectations([[0.8]]), np.cos(0.8))


def test_extrapolation_fits_a_polynomial_through_folded_circuits():
    simulator = Simulator(one_qubit_circuit(2), [ANGLE], noise=pauli_noise(0.03), noise_scales=(1, 3, 5))
    shrink = np.polyfit([1, 3, 5], 0.96 ** (2 * np.array([1, 3, 5])), 2)[-1]
    assert_allclose(simulator.expectations([[0.8]]), shrink * np.cos(0.8))
    assert_allclose(simulator.jacobian([[0.8]])[0], -shrink * np.sin(0.8))


def test_extrapolation_removes_most_of_weak_noise():
    rng = np.random.default_rng(2)
    case = random_case(rng, 3, 30)
    batch = case.draw(rng, 8)

    def results(**options):
        simulator = Simulator(*case, **options)
        return np.dstack([simulator.expectations(*batch), *simulator.jacobian(*batch)])

    model = depolarizing_noise_model(0.002)
    ideal, noisy, extrapolated = results(), results(noise=model), results(noise=model, noise_scales=(1, 3, 5))
    assert np.abs(extrapolated - ideal).max() < np.abs(noisy - ideal).max() / 100

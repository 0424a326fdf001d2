import inspect
import subprocess
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from qiskit import QuantumCircuit, generate_preset_pass_manager
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import real_amplitudes, zz_feature_map
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import Pauli, SparsePauliOp
from qiskit.transpiler import CouplingMap
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, ReadoutError, amplitude_damping_error, depolarizing_error
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_machine_learning.algorithms import NeuralNetworkClassifier, NeuralNetworkRegressor
from qiskit_machine_learning.circuit.library import raw_feature_vector
from qiskit_machine_learning.connectors import TorchConnector
from qiskit_machine_learning.gradients import (
    LinCombEstimatorGradient,
    ParamShiftEstimatorGradient,
    SPSAEstimatorGradient,
)
from qiskit_machine_learning.neural_networks import EstimatorQNN
from qiskit_machine_learning.optimizers import L_BFGS_B
from qiskit_machine_learning.primitives import QMLEstimator
from qiskit_machine_learning.utils import algorithm_globals

import qhealth.quantum
from qhealth.quantum import FastEstimatorQNN

# Qiskit's own warnings aside, a warning here means that the slow path ran, and was compared with itself.
pytestmark = pytest.mark.filterwarnings("error:FastEstimatorQNN cannot stand in")

ENCODING, ANSATZ = zz_feature_map(2, reps=1), real_amplitudes(2, reps=1)
NETWORK = {"circuit": ENCODING.compose(ANSATZ), "input_params": ENCODING.parameters, "weight_params": ANSATZ.parameters}
OBSERVABLES = [SparsePauliOp(["ZI", "XY"], [0.5, -1.5]), Pauli("IX"), SparsePauliOp("ZZ")]
ROWS = np.random.default_rng(0).uniform(-1, 1, (4, 2))
WEIGHTS = np.array([0.3, -1.1, 0.8, 2.0])
DENSITY = {"method": "density_matrix"}


def both(**keywords):
    return FastEstimatorQNN(**NETWORK | keywords), EstimatorQNN(**NETWORK | keywords)


def assert_same(fast, slow, inputs=ROWS, weights=WEIGHTS):
    ours, theirs = ((qnn.forward(inputs, weights), *qnn.backward(inputs, weights)) for qnn in (fast, slow))
    for actual, expected in zip(ours, theirs, strict=True):
        if expected is None:
            assert actual is None
        else:
            assert_allclose(actual, expected, atol=1e-9, strict=True)


def gate_noise():
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(0.1, 2), "cx")
    model.add_quantum_error(amplitude_damping_error(0.2), "ry", [1])
    return model


def aer(noise):
    return AerEstimator(options={"backend_options": DENSITY | {"noise_model": noise}})


def test_it_has_every_keyword_and_default_of_estimator_qnn():
    ours, theirs = (inspect.signature(cls).parameters for cls in (FastEstimatorQNN, EstimatorQNN))
    assert {name: ours[name].default for name in theirs} == {name: theirs[name].default for name in theirs}


@pytest.mark.parametrize("inputs", [ROWS[0], ROWS[:1], ROWS[:3], ROWS.reshape(2, 2, 2), ROWS[:2].tolist()])
@pytest.mark.parametrize(
    "keywords", [{}, {"observables": OBSERVABLES, "input_gradients": True}, {"observables": OBSERVABLES[0]}]
)
def test_values_gradients_and_shapes_equal_estimator_qnn(keywords, inputs):
    assert_same(*both(**keywords), inputs)


@pytest.mark.parametrize("input_gradients", [False, True])
def test_networks_without_inputs_or_without_weights(input_gradients):
    assert_same(*both(circuit=ANSATZ, input_params=None, input_gradients=input_gradients), None, WEIGHTS)
    assert_same(*both(circuit=ENCODING, weight_params=None, input_gradients=input_gradients), ROWS, None)


def test_parameters_bind_by_list_and_not_by_name():
    inputs, weights = ParameterVector("z", 11), ParameterVector("a", 11)
    circuit = QuantumCircuit(2)
    for k in range(11):
        circuit.ry(inputs[k], k % 2)
        circuit.rx(weights[k], k % 2)
    networks = both(circuit=circuit, input_params=inputs[::-1], weight_params=weights[::-1])
    assert_same(*networks, np.linspace(0, 1, 11), np.linspace(-2, 1, 11))


def test_amplitude_encoding_equals_estimator_qnn():
    encoding = raw_feature_vector(4)
    fast, slow = both(circuit=encoding.compose(ANSATZ), input_params=encoding.parameters)
    assert_allclose(fast.forward(ROWS.T, WEIGHTS), slow.forward(ROWS.T, WEIGHTS), atol=1e-9)


def test_input_gradients_can_be_switched_on_later():
    fast, slow = both()
    fast.input_gradients = slow.input_gradients = True
    assert_same(fast, slow)


@pytest.mark.parametrize(
    "estimator",
    [
        aer(gate_noise()),
        AerEstimator(options={"run_options": DENSITY | {"noise_model": gate_noise()}}),
        AerEstimator.from_backend(AerSimulator(noise_model=gate_noise(), **DENSITY)),
    ],
)
def test_an_aer_estimators_noise_applies_by_every_route(estimator):
    fast, slow = both(estimator=estimator, default_precision=0)
    assert_same(fast, slow, ROWS[:2])
    assert_same(FastEstimatorQNN(**NETWORK, noise=gate_noise()), fast)
    assert np.abs(fast.forward(ROWS, WEIGHTS) - both()[0].forward(ROWS, WEIGHTS)).max() > 0.01


def test_noise_that_is_added_or_assigned_later_applies():
    noise = gate_noise()
    fast, slow = both(default_precision=0)
    fast.estimator = slow.estimator = aer(noise)
    assert_same(fast, slow, ROWS[:1])
    noise.add_all_qubit_quantum_error(depolarizing_error(0.3, 1), "h")
    assert_same(fast, slow, ROWS[:1])


def test_readout_errors_act_through_noise_and_warn_through_aer():
    noise = NoiseModel()
    noise.add_all_qubit_readout_error(ReadoutError([[0.9, 0.1], [0.1, 0.9]]))
    with pytest.warns(UserWarning, match="readout errors have no effect"):
        fast, slow = both(estimator=aer(noise), default_precision=0)
    assert_same(fast, slow, ROWS[:1])
    misread = FastEstimatorQNN(**NETWORK, noise=noise)
    assert_allclose(misread.forward(ROWS, WEIGHTS), 0.8**2 * fast.forward(ROWS, WEIGHTS))


@pytest.mark.parametrize(("gate", "qubit"), [("sx", 0), ("ry", 5)])
def test_noise_that_misses_the_circuit_is_refused(gate, qubit):
    noise = NoiseModel()
    noise.add_quantum_error(depolarizing_error(0.1, 1), gate, [qubit])
    with pytest.raises(ValueError, match="touches no gate"):
        FastEstimatorQNN(**NETWORK, estimator=aer(noise))


@pytest.mark.parametrize("estimator", [StatevectorEstimator(seed=1), QMLEstimator(default_precision=0.5, seed=1)])
def test_precision_adds_fresh_gaussian_error_where_it_does_in_qiskit(estimator):
    qnn, rows = FastEstimatorQNN(**NETWORK, estimator=estimator, default_precision=0.1), np.zeros((4000, 2))
    first, second = qnn.forward(rows, WEIGHTS), qnn.forward(rows, WEIGHTS)
    assert first.mean() == pytest.approx(both()[0].forward(rows[0], WEIGHTS).item(), abs=0.01)
    assert (first - second).std() == pytest.approx(0.1 * np.sqrt(2), rel=0.1)


def test_shots_are_fresh_and_follow_the_global_seed(monkeypatch):
    def run(seed):
        monkeypatch.setattr(algorithm_globals, "random_seed", seed)
        qnn = FastEstimatorQNN(**NETWORK, shots=1000)
        assert algorithm_globals.random.random() == np.random.default_rng(seed).random()
        return np.array([qnn.forward(ROWS, WEIGHTS) for _ in range(2)])

    assert_array_equal(run(1), run(1))
    assert not np.array_equal(run(1), run(2))
    assert not np.array_equal(*run(1))
    assert_allclose(run(1)[0], both()[0].forward(ROWS, WEIGHTS), atol=0.15)


def test_an_exact_gradient_is_replaced_and_any_other_is_run():
    assert_same(*both(gradient=LinCombEstimatorGradient(QMLEstimator())), ROWS[:1])
    fast, slow = (
        cls(**NETWORK, gradient=SPSAEstimatorGradient(QMLEstimator(), epsilon=0.3, seed=1))
        for cls in (FastEstimatorQNN, EstimatorQNN)
    )
    with pytest.warns(UserWarning, match="SPSAEstimatorGradient"):
        assert_same(fast, slow)


@pytest.mark.parametrize(
    "keywords",
    [
        {"estimator": AerEstimator(options={"backend_options": {"method": "matrix_product_state"}})},
        {"gradient": ParamShiftEstimatorGradient(StatevectorEstimator(default_precision=0.1))},
        {"gradient": LinCombEstimatorGradient(aer(gate_noise()))},
    ],
    ids=["approximate method", "imprecise shifts", "noisy ancilla"],
)
def test_what_would_not_give_the_exact_gradient_is_not_stood_in_for(keywords):
    with pytest.raises(UserWarning, match="cannot stand in"):
        FastEstimatorQNN(**NETWORK, **keywords).backward(ROWS, WEIGHTS)


def test_an_unknown_estimator_is_run_itself():
    class Halving(StatevectorEstimator):
        def _run_pub(self, pub):
            result = super()._run_pub(pub)
            result.data.evs[...] /= 2
            return result

    with pytest.warns(UserWarning, match="cannot stand in"):
        assert_same(*both(estimator=Halving(), default_precision=0), ROWS[:1])


def device(n_qubits, layout):
    return generate_preset_pass_manager(
        1, basis_gates=["rz", "sx", "cx"], coupling_map=CouplingMap.from_line(n_qubits), initial_layout=layout
    )


@pytest.mark.parametrize("observables", [None, OBSERVABLES])
@pytest.mark.parametrize(("n_qubits", "layout"), [(2, [1, 0]), (127, [90, 88])])
def test_a_pass_manager_does_not_change_noiseless_results(n_qubits, layout, observables):
    laid_out = FastEstimatorQNN(**NETWORK, observables=observables, pass_manager=device(n_qubits, layout))
    assert_same(laid_out, FastEstimatorQNN(**NETWORK, observables=observables))


def test_a_laid_out_circuit_gets_the_noise_of_its_physical_qubits():
    circuit = device(5, [3, 2]).run(NETWORK["circuit"])
    noise = NoiseModel()
    for qubit in range(5):
        noise.add_quantum_error(amplitude_damping_error(0.02 * (qubit + 1)), "sx", [qubit])
    observable = OBSERVABLES[0].apply_layout(circuit.layout)
    assert_same(*both(circuit=circuit, observables=observable, estimator=aer(noise), default_precision=0), ROWS[:1])


def test_a_laid_out_circuit_gets_the_readout_errors_of_its_physical_qubits():
    noise = NoiseModel()
    for qubit in range(5):
        noise.add_readout_error(np.eye(2) * (1 - 0.1 * qubit) + 0.05 * qubit, [qubit])
    network = NETWORK | {"observables": ["IZ", "ZI"], "pass_manager": device(5, [3, 2])}
    misread, ideal = (FastEstimatorQNN(**network, noise=model).forward(ROWS, WEIGHTS) for model in (noise, None))
    assert_allclose(misread, ideal * [0.7, 0.8])


def test_noise_beside_an_estimator_is_refused():
    with pytest.raises(ValueError, match="one pair or the other"):
        FastEstimatorQNN(**NETWORK, estimator=StatevectorEstimator(), noise=gate_noise())


@pytest.mark.parametrize(
    ("wrapper", "targets"), [(NeuralNetworkClassifier, [1, -1, 1, -1]), (NeuralNetworkRegressor, [0.2, -0.5, 0.1, 0.7])]
)
def test_wrappers_fit_the_same_model_and_reload_it(wrapper, targets, tmp_path):
    fast, slow = (
        wrapper(qnn, optimizer=L_BFGS_B(maxiter=3), initial_point=WEIGHTS).fit(ROWS, np.array(targets))
        for qnn in both()
    )
    assert_allclose(fast.weights, slow.weights, atol=1e-7)
    assert not np.allclose(fast.weights, WEIGHTS)
    fast.to_dill(tmp_path / "model")
    assert_allclose(wrapper.from_dill(tmp_path / "model").predict(ROWS), slow.predict(ROWS), atol=1e-6)


def test_torch_connector_gets_the_same_gradients():
    def gradients(qnn):
        module = TorchConnector(qnn, initial_weights=WEIGHTS)
        rows = torch.tensor(ROWS, dtype=torch.float32, requires_grad=True)
        return torch.autograd.grad(module(rows).square().sum(), (rows, module.weight))

    torch.testing.assert_close(*map(gradients, both(observables=OBSERVABLES, input_gradients=True)))


def test_a_saved_noisy_model_scores_in_a_new_process_without_torch(tmp_path):
    qnn = FastEstimatorQNN(**NETWORK, noise=gate_noise())
    model = NeuralNetworkRegressor(qnn, optimizer=L_BFGS_B(maxiter=2), initial_point=WEIGHTS).fit(ROWS, ROWS[:, 0])
    model.to_dill(tmp_path / "model")
    script = (
        "import sys, dill; from qhealth.quantum import FastEstimatorQNN;"
        "print(dill.load(open('model', 'rb')).predict([[0.1, 0.2]]).item()); assert 'torch' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert float(printed) == pytest.approx(model.predict([[0.1, 0.2]]).item())


def test_the_layer_imports_without_qiskit_machine_learning():
    script = "import sys; from qhealth.quantum import QuantumLayer; print('qiskit_machine_learning' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_every_public_name_resolves():
    assert [getattr(qhealth.quantum, name).__name__ for name in qhealth.quantum.__all__] == qhealth.quantum.__all__
    assert not hasattr(qhealth.quantum, "EstimatorQNN")

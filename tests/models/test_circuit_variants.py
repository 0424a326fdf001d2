import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.quantum_info import DensityMatrix, Pauli, Statevector, partial_trace, purity
from qiskit_aer import AerSimulator
from support import fitted

from qhealth.errors import InputError
from qhealth.features.ranks import auroc
from qhealth.models.encoder import EncoderArchitecture
from qhealth.models.estimator import Rows
from qhealth.models.hqml import Hqml, HqmlArchitecture
from qhealth.models.quantum_only import fit_quantum_only
from qhealth.models.settings import CircuitSettings, Device, QuantumOnlySettings
from qhealth.models.training import reproducibly
from qhealth.quantum.circuits import icu_circuit, input_gain
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.noise import depolarizing_noise_model

MAPS = ["zz", "pauli", "iqp", "amplitude", "angle", "random"]
ROWS = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)


def untrained(**changes):
    with reproducibly(0):
        encoder = EncoderArchitecture(widths=(3, 6), dropout=0)
        return Hqml(HqmlArchitecture(**{"encoder": encoder, "qubits": 3, "depth": 1, "head": 0} | changes))


def last_z(network, rows=ROWS):
    return -np.tanh(network.logits(rows) / 2)


def bound(network, row):
    layer, inputs = network.layer, network.double().circuit_inputs(torch.tensor(ROWS).double())[row]
    values = dict(zip(layer.input_params + layer.weight_params, inputs.tolist() + layer.weight.tolist(), strict=True))
    return layer.circuit.assign_parameters(values)


@pytest.mark.parametrize("feature_map", MAPS)
def test_each_map_is_its_qiskit_circuit_with_the_same_angles_and_survives_saving(feature_map, tmp_path):
    network = untrained(feature_map=feature_map, seed=3)
    network.save(tmp_path)
    assert network.sizes()["angles"] == 6
    expected = Statevector(bound(network, 0)).expectation_value(Pauli("ZII")).real
    assert last_z(Hqml.load(tmp_path))[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("feature_map", "entangle"), [*((name, True) for name in MAPS), ("zz", False), ("iqp", False)])
def test_at_one_input_scale_z_responds_about_as_much_under_every_map(feature_map, entangle):
    def response(feature_map, entangle):
        simulator = Simulator(*icu_circuit(16, 4, 3, feature_map, entangle=entangle))
        slopes, _ = simulator.jacobian(np.zeros((100, 16)), np.random.default_rng(0).uniform(-1, 1, (100, 48)))
        return input_gain(feature_map, entangle) * np.sqrt(np.mean(slopes**2))

    assert 0.6 < response(feature_map, entangle) / response("zz", True) < 1.6


@pytest.mark.parametrize("feature_map", ["zz", "iqp"])
def test_without_entanglement_each_qubit_stays_pure(feature_map):
    def purities(entangle):
        state = Statevector(bound(untrained(feature_map=feature_map, entangle=entangle), 0))
        return [purity(partial_trace(state, [qubit])).real for qubit in range(3)]

    assert_allclose(purities(False), 1)
    assert min(purities(True)) < 0.99


def test_untrained_angles_stay_where_they_started():
    def angles(recipe):
        circuit = CircuitSettings(qubits=4, input_scales=[0.05], train_angles=False)
        encoder = fitted.fitted("hqml").estimator.compressor
        network = fitted.fit_hqml(*rows, encoder, fitted.settings.HqmlSettings(head=8), circuit, 2, recipe, 0)
        return network.layer.weight, auroc(rows[1].outcome, network.logits(rows[1].features))

    rows = fitted.prepared()[2]
    (before, _), (after, score) = (
        angles(fitted.RECIPE.model_copy(update={"learning_rate": 1e-12})),
        angles(fitted.RECIPE),
    )
    assert torch.equal(before, after)
    assert score > 0.7


def test_noise_is_aers_and_extrapolation_undoes_most_of_it():
    noisy = untrained(device=Device(noise=0.005))
    circuit = bound(noisy, 0)
    circuit.save_density_matrix()
    aer = AerSimulator(method="density_matrix", noise_model=depolarizing_noise_model(0.005))
    state = DensityMatrix(aer.run(circuit).result().data()["density_matrix"])
    assert last_z(noisy)[0] == pytest.approx(state.expectation_value(Pauli("ZII")).real, abs=1e-9)

    exact, mitigated = last_z(untrained()), last_z(untrained(device=Device(noise=0.005, extrapolate=True)))
    assert abs(mitigated - exact).max() < abs(last_z(noisy) - exact).max() / 10


def test_shots_scatter_binomially_yet_a_patient_always_gets_the_same_risk(tmp_path):
    sampled, exact = untrained(device=Device(shots=400)), last_z(untrained())
    errors = (last_z(sampled) - exact) / np.sqrt((1 - exact**2) / 400)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.15)
    sampled.save(tmp_path)
    assert_array_equal(Hqml.load(tmp_path).logits(ROWS[9::-1]), sampled.logits(ROWS)[9::-1])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"feature_map": "amplitude", "qubits": 2}, "fits 4 inputs on 2 qubits, not 6"),
        ({"feature_map": "amplitude", "entangle": False}, "entangle cannot be false"),
        ({"train_angles": False}, "nothing to train"),
    ],
)
def test_settings_that_cannot_work_together_are_named(changes, message):
    circuit = CircuitSettings(**{"qubits": 4, "input_scales": [0.05]} | changes)
    with pytest.raises(InputError, match=message):
        fit_quantum_only(*fitted.prepared()[2], QuantumOnlySettings(components=6), circuit, 1, fitted.RECIPE, 0)


def test_a_small_training_set_is_repeated_so_that_an_epoch_teaches_as_much():
    train, validation = fitted.prepared()[2]
    few, recipe = (
        Rows.weighted(train.features[:200], train.outcome[:200]),
        fitted.RECIPE.model_copy(update={"max_epochs": 1}),
    )

    def score(epoch_rows):
        circuit = CircuitSettings(qubits=4, input_scales=[0.05], epoch_rows=epoch_rows)
        network = fit_quantum_only(few, validation, QuantumOnlySettings(components=4), circuit, 3, recipe, 0)
        return auroc(validation.outcome, network.logits(validation.features))

    assert score(0) == score(250) < score(10_000) - 0.03

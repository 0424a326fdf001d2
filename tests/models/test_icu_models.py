import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.quantum_info import Pauli, Statevector
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from support import fitted

from qhealth.models.calibration import Platt, youden_threshold
from qhealth.models.dnn import Dnn, DnnArchitecture
from qhealth.models.encoder import EncoderArchitecture, pretrain_encoder
from qhealth.models.estimator import Rows
from qhealth.models.forest import fit_forest
from qhealth.models.hqml import Hqml, HqmlArchitecture, fit_hqml
from qhealth.models.settings import CircuitSettings, ForestSettings, HqmlSettings
from qhealth.quantum.circuits import icu_circuit


@pytest.fixture
def rows():
    return fitted.prepared()[2]


def test_parameter_counts_are_the_papers_at_its_width():
    encoder = EncoderArchitecture(widths=(87, 64, 32, 16), dropout=0.2)
    hqml = Hqml(HqmlArchitecture(encoder=encoder, qubits=4, depth=3, head=16))
    linear = [layer for layer in hqml.compressor.modules() if isinstance(layer, torch.nn.Linear)]
    assert hqml.sizes() == {"trainable_parameters": 145, "angles": 48}
    assert sum(weight.numel() for layer in linear for weight in layer.parameters()) == 8240
    assert Dnn(DnnArchitecture(widths=(87, 128, 64, 32, 16), dropout=0.3)).sizes() == {"trainable_parameters": 22_145}


def test_zeros_pad_the_last_cycle():
    short, full = icu_circuit(6, 4, 2), icu_circuit(8, 4, 2)
    inputs, weights = np.linspace(0.1, 0.6, 6), np.linspace(-1, 1, 16)
    assert Statevector(short.circuit.assign_parameters({short.inputs: inputs, short.weights: weights})) == Statevector(
        full.circuit.assign_parameters({full.inputs: [*inputs, 0, 0], full.weights: weights})
    )


def test_trained_hqml_is_its_qiskit_circuit_between_encoder_and_head(rows):
    network, features = fitted.fitted("hqml").estimator, rows[1].features[:4]
    logits = network.logits(features)
    layer, head = network.trained
    angles = dict(zip(layer.weight_params, layer.weight.tolist(), strict=True))
    for inputs, logit in zip(network.circuit_inputs(torch.tensor(features).double()).tolist(), logits, strict=True):
        state = Statevector(
            layer.circuit.assign_parameters(angles | dict(zip(layer.input_params, inputs, strict=True)))
        )
        z = torch.tensor(np.real([[state.expectation_value(Pauli("Z"), [qubit]) for qubit in range(4)]]))
        assert head(z).item() == pytest.approx(logit, abs=1e-9)


def test_training_leaves_the_encoder_frozen(rows):
    encoder, _ = pretrain_encoder(rows[0].features, rows[1].features, fitted.ENCODER, 0)
    network = fit_hqml(*rows, encoder, HqmlSettings(head=4), fitted.CIRCUIT, 1, fitted.RECIPE, 0)
    torch.testing.assert_close(network.compressor.state_dict(), encoder.state_dict(), rtol=0, atol=0)


def test_the_input_scale_is_chosen_on_validation_rows_and_the_seed_decides_the_rest(rows):
    def logits(scales, seed=0):
        return fitted.hqml(*rows, seed, CircuitSettings(qubits=4, input_scales=scales)).logits(rows[1].features)

    small, wrapped = logits([0.05]), logits([3.0])
    assert roc_auc_score(rows[1].outcome, wrapped) < roc_auc_score(rows[1].outcome, small)
    assert_array_equal(logits([3.0, 0.05]), small)
    assert not np.allclose(logits([0.05], seed=1), small)


def test_a_last_batch_of_one_row_does_not_stop_batch_normalisation(rows):
    assert pretrain_encoder(rows[0].features[:257], rows[1].features, fitted.ENCODER, 0)[1] > 0


def test_the_stored_forest_votes_as_scikit_learn_does(rows):
    train, validation = rows
    theirs = RandomForestClassifier(60, min_samples_leaf=3, random_state=7)
    theirs.fit(train.features, train.outcome, sample_weight=train.weight)
    ours = fit_forest(train, ForestSettings(trees=60, min_leaf=3), seed=7)
    votes = expit(ours.logits(validation.features)) * 61 - 0.5
    assert_allclose(votes / 60, theirs.predict_proba(validation.features)[:, 1], atol=1e-12)


def test_class_weights_are_the_papers():
    assert_allclose(Rows.weighted(None, np.array([0, 0, 0, 1]), "class_weights").weight, [4 / 6, 4 / 6, 4 / 6, 2])


def test_platt_recovers_a_known_distortion_and_survives_separation():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=40_000)
    line = Platt.fit(logits, (rng.random(40_000) < expit(0.5 * logits - 2)).astype(int))
    assert (line.slope, line.intercept) == pytest.approx((0.5, -2), abs=0.04)
    separated = np.repeat([-1.0, 1.0], 8)
    assert_allclose(Platt.fit(separated, np.repeat([0, 1], 8)).risk(separated), np.repeat([0.1, 0.9], 8), atol=1e-4)


def test_the_threshold_maximises_youdens_index(made_up_cohort):
    risk, died = made_up_cohort["true_risk"].round(3).to_numpy(), made_up_cohort["died"].to_numpy()
    flagged = risk >= youden_threshold(risk, died)
    false_alarms, found, _ = roc_curve(died, risk)
    assert flagged[died == 1].mean() - flagged[died == 0].mean() == pytest.approx((found - false_alarms).max())

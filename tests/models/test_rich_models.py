from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.quantum_info import Pauli, Statevector
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from support import fitted

from qhealth.models.boosting import fit_xgboost_rich
from qhealth.models.ensemble import Stack
from qhealth.models.hybrid import Hybrid, fit_hybrid
from qhealth.models.random_boosting import fit_random_boosting
from qhealth.models.rich_settings import EnsembleSettings
from qhealth.models.training import reproducibly


@pytest.fixture
def rows():
    return fitted.prepared(rich=True)[2]


def test_the_hybrid_is_the_mean_of_its_members_qiskit_circuits_with_no_way_around_them(rows):
    network, features = fitted.fitted("hybrid").estimator, rows[1].features[:3]
    logits = network.logits(features)

    def measured(layer, inputs):
        values = zip((*layer.weight_params, *layer.input_params), (*layer.weight.tolist(), *inputs), strict=True)
        state = Statevector(layer.circuit.assign_parameters(dict(values)))
        return [state.expectation_value(Pauli("Z"), [qubit]).real for qubit in range(state.num_qubits)]

    latents = network.circuit_inputs(torch.tensor(features).double()).tolist()
    z = torch.tensor(np.array([list(map(measured, network.cores, row, strict=True)) for row in latents]))
    assert_allclose((network.readout(8 * z).mean(dim=(1, 2)) + network.prior).detach(), logits, atol=1e-9)


def test_training_moves_every_weight_and_the_seed_decides_the_result(rows):
    network = fitted.fitted("hybrid").estimator
    with reproducibly(0):
        start = Hybrid(network.architecture)
    still = fitted.HYBRID.model_copy(update={"weight_decay": 0.0})
    trained = fit_hybrid(rows[0], 1, still, 2, seed=0)
    for (name, before), after in zip(start.named_parameters(), trained.parameters(), strict=True):
        assert 0 < (before - after).abs().max() < 0.5, name
    again, other = (fit_hybrid(rows[0], 1, still, 2, seed).logits(rows[1].features) for seed in (0, 1))
    assert_array_equal(again, trained.logits(rows[1].features))
    assert not np.allclose(other, again)


@pytest.mark.parametrize("depth", [1, 5])
def test_the_classical_control_has_a_weight_for_each_angle(depth):
    shape = fitted.fitted("hybrid").estimator.architecture.model_copy(update={"depth": depth})
    control = Hybrid(shape.model_copy(update={"quantum": False}))
    assert Hybrid(shape).sizes()["angles"] == control.sizes()["core_weights"] == depth * shape.qubits * shape.uploads


def test_a_fit_of_the_length_that_early_stopping_chose_gives_the_same_model(rows):
    for name, length, fit in [
        ("hybrid", "epochs", lambda stop: fit_hybrid(rows[0], stop, fitted.HYBRID, 2, 0)),
        ("random_boosting", "trees", lambda stop: fit_random_boosting(rows[0], stop, fitted.RANDOM_BOOSTING, 0)),
        ("xgboost_rich", "trees", lambda stop: fit_xgboost_rich(rows[0], stop, fitted.RICH_BOOSTING, 0)),
    ]:
        stopped = fitted.fitted(name).estimator
        assert_array_equal(fit(stopped.sizes()[length]).logits(rows[1].features), stopped.logits(rows[1].features))


def test_the_stack_runs_from_logistic_regression_to_an_even_mean_and_has_no_negative_weight():
    rng = np.random.default_rng(0)
    logits = dict(zip("abc", rng.normal(size=(3, 4000)), strict=True))
    outcome = (rng.random(4000) < expit(logits["a"] + 0.3 * logits["b"] - 0.5 * logits["c"] - 1)).astype(int)
    free = Stack.fit(logits, outcome, EnsembleSettings(evenness=0))
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(np.c_[logits["a"], logits["b"]], outcome)
    assert_allclose([*free.weights.values(), free.intercept], [*theirs.coef_[0], 0, *theirs.intercept_], atol=1e-4)
    even = Stack.fit(logits, outcome, EnsembleSettings(evenness=1e6))
    assert np.ptp(list(even.weights.values())) < 1e-3 < even.weights["a"]


@pytest.mark.parametrize(
    ("fit", "settings"), [(fit_xgboost_rich, fitted.RICH_BOOSTING), (fit_random_boosting, fitted.RANDOM_BOOSTING)]
)
def test_boosters_stop_at_their_best_tree(fit, settings, rows):
    train, _ = rows
    # Every tree makes the loss on the opposite outcomes worse.
    assert fit(train, replace(train, outcome=1 - train.outcome), settings, 0).sizes() == {"trees": 1}

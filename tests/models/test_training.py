"""The shortcuts of the training loop, each against the library route that it replaces."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from support import fitted

from qhealth.features.ranks import auroc
from qhealth.models.adam import Adam
from qhealth.models.boosting import fit_xgboost
from qhealth.models.encoder import EncoderArchitecture
from qhealth.models.hqml import Hqml, HqmlArchitecture
from qhealth.models.imbalance import focal_objective, loss_slopes, rebalanced
from qhealth.models.network import Dropout
from qhealth.models.training import reproducibly, train_network


def focal_loss(logits, outcome, focus):
    surprise = torch.nn.functional.binary_cross_entropy_with_logits(logits, outcome, reduction="none")
    return (1 - torch.exp(-surprise)) ** focus * surprise


def test_adam_gives_torchs_weights():
    def weights(make):
        with reproducibly(0):
            network, rows = torch.nn.Linear(5, 3), torch.randn(20, 5)
        optimiser = make(network.parameters())
        for _ in range(30):
            network.zero_grad()
            network(rows).sin().sum().backward()
            optimiser.step()
        return network.state_dict()

    theirs = weights(lambda parameters: torch.optim.Adam(parameters, lr=0.05, weight_decay=0.1))
    torch.testing.assert_close(weights(lambda parameters: Adam(parameters, 0.05, 0.1)), theirs)


@pytest.mark.parametrize("head", [0, 5])
def test_the_circuits_backward_pass_equals_autograd(head):
    with reproducibly(1):
        encoder = EncoderArchitecture(widths=(3, 6), dropout=0)
        network = Hqml(HqmlArchitecture(encoder=encoder, qubits=3, depth=2, head=head)).double()
        inputs, outcome = torch.randn(40, 6).double(), torch.randint(2, (40,)).double()
    parameters = list(network.trained.parameters())
    expected = torch.autograd.grad(focal_loss(network.trained(inputs), outcome, 2).sum(), parameters)
    network.backward_pass()(inputs.numpy(), lambda logits: loss_slopes(logits, outcome.numpy(), 2))
    torch.testing.assert_close([parameter.grad for parameter in parameters], list(expected))


@pytest.mark.parametrize("focus", [0, 2])
def test_the_losss_slopes_equal_autograd_far_from_zero_too(focus):
    logits = torch.linspace(-30, 30, 61).double().repeat(2).requires_grad_()
    outcome = torch.arange(2).double().repeat_interleave(61)
    focal_loss(logits, outcome, focus).sum().backward()
    assert_allclose(loss_slopes(logits.detach().numpy(), outcome.numpy(), focus), logits.grad, atol=1e-10)


def test_xgboost_gets_the_slopes_and_curvatures_of_focal_loss():
    train, validation = fitted.prepared()[2]
    focal = rebalanced(train.features, train.outcome, "focal_loss", 0)
    logits = torch.linspace(-2, 2, len(train.outcome)).double().requires_grad_()
    loss = focal_loss(logits, torch.tensor(train.outcome).double(), 2) @ torch.tensor(train.weight)
    (slopes,) = torch.autograd.grad(loss, logits, create_graph=True)
    expected = slopes.detach(), torch.autograd.grad(slopes.sum(), logits)[0]
    assert_allclose(focal_objective(focal)(logits.detach().numpy(), None), expected, atol=1e-6)

    plain, focused = (fit_xgboost(rows, validation, fitted.BOOSTING, 0) for rows in (train, focal))
    assert not np.allclose(plain.logits(validation.features), focused.logits(validation.features))
    assert auroc(validation.outcome, focused.logits(validation.features)) > 0.72


@pytest.mark.parametrize(("imbalance", "each"), [("smote", 27), ("undersampling", 3)])
def test_resampling_evens_the_outcomes_by_its_seed(imbalance, each):
    features, outcome = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32), np.repeat([0, 1], [27, 3])
    first, again, other = (rebalanced(features, outcome, imbalance, seed) for seed in (0, 0, 1))
    assert np.bincount(first.outcome, first.weight).tolist() == [each, each]
    assert first.features.dtype == np.float32
    assert_array_equal(first.features, again.features)
    assert not np.array_equal(first.features, other.features)


def test_auroc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    outcome = rng.integers(2, size=300)
    scores = (rng.normal(size=300) + outcome).round(1)
    assert auroc(outcome, scores) == pytest.approx(roc_auc_score(outcome, scores))


def test_dropout_drops_its_share_afresh_and_keeps_the_mean():
    with reproducibly(0):
        dropout, ones = Dropout(0.3), torch.ones(333, 301)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).double().mean() == pytest.approx(0.3, abs=0.005)
    assert ((first == 0) & (second == 0)).double().mean() == pytest.approx(0.09, abs=0.005)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones) is ones


def test_an_annealed_learning_rate_falls_along_a_cosine():
    network, weights = torch.nn.Linear(1, 1, bias=False), []
    start, recipe = network.weight.item(), fitted.RECIPE.model_copy(update={"max_epochs": 4, "weight_decay": 0.0})

    def score():
        weights.append(network.weight.item())
        return len(weights)

    # Under a constant slope, each of Adam's steps is as long as its learning rate.
    train_network(network, lambda rows: network(rows).sum(), (torch.ones(2, 1),), score, recipe, "", anneal=True)
    assert_allclose(-np.diff([start, *weights]), 0.02 * (1 + np.cos(np.pi * np.arange(4) / 4)) / 2, atol=1e-6)

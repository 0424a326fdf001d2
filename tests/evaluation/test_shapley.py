from itertools import combinations, product

import numpy as np
import pytest
import shap
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from qhealth.evaluation.shapley import kernel_shap, shap_interactions


def model(rows):
    return expit(rows @ np.linspace(1, -0.5, rows.shape[1]) + rows[:, 0] * rows[:, 1] * (rows[:, 2] > 0))


def rows_and_background(width):
    rows, background = np.random.default_rng(0).normal(size=(2, 4, width))
    return rows, background, np.tile(background, (4, 1, 1))


@pytest.mark.parametrize(("width", "repeats", "tolerance"), [(3, 1, 1e-10), (7, 1, 1e-10), (10, 50, 0.003)])
def test_contributions_equal_those_of_the_shap_library(width, repeats, tolerance):
    rows, background, draws = rows_and_background(width)
    exact = shap.KernelExplainer(model, background).shap_values(rows, nsamples=2**width, l1_reg=False, silent=True)
    ours = kernel_shap(model, rows, np.tile(draws, (1, repeats, 1)), np.arange(width), np.random.default_rng(0))
    assert_allclose(ours, exact, atol=tolerance)
    assert_allclose(ours.sum(axis=1), model(rows) - model(background).mean())


@pytest.mark.parametrize("n_features", [1, 2, 30])
def test_a_features_columns_share_one_contribution(n_features):
    rows, background, draws = rows_and_background(60)
    slopes, feature_of_column = np.arange(60.0), np.arange(60) % n_features
    ours = kernel_shap(lambda x: x @ slopes, rows, draws, feature_of_column, np.random.default_rng(0))
    assert_allclose(ours, ((rows - background.mean(axis=0)) * slopes).reshape(4, -1, n_features).sum(axis=1))


def test_interactions_equal_those_of_the_shap_library():
    """On a full factorial design, Tree SHAP's exact values are those for that design as the background."""
    rng, design = np.random.default_rng(0), np.array(list(product([0.0, 1.0], repeat=5)))
    tree = DecisionTreeRegressor(random_state=0).fit(design, rng.normal(size=32))
    rows, features = design[::9], [3, 0, 1, 2]
    first, second = zip(*combinations(features, 2), strict=True)
    exact = shap.TreeExplainer(tree).shap_interaction_values(rows)[:, first, second]
    ours = shap_interactions(tree.predict, rows, np.tile(design, (4, 60, 1)), np.arange(5), features, rng)
    assert np.abs(exact).max() > 0.15
    assert_allclose(ours, exact, atol=0.03)


@pytest.mark.parametrize("features", [[0], [0, 2, 4]])
def test_an_additive_model_has_no_interactions(features):
    rows, _, draws = rows_and_background(5)
    ours = shap_interactions(lambda x: np.sin(x).sum(1), rows, draws, np.arange(5), features, np.random.default_rng(0))
    assert_allclose(ours, np.zeros((4, len(features) * (len(features) - 1) // 2)), atol=1e-12)

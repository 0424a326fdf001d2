import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qiskit.circuit.library import pauli_feature_map, z_feature_map, zz_feature_map
from qiskit_machine_learning.algorithms import QSVC
from qiskit_machine_learning.circuit.library import raw_feature_vector
from qiskit_machine_learning.kernels import FidelityStatevectorKernel
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from qhealth.quantum import FastFidelityKernel

MAP = zz_feature_map(4, reps=1)
ROWS = np.random.default_rng(0).uniform(0, 1, (24, 4))
LABELS = ROWS[:, 0] + ROWS[:, 1] > 1


@pytest.mark.parametrize("feature_map", [MAP, pauli_feature_map(4, paulis=["Y", "XZ"]), raw_feature_vector(4)])
@pytest.mark.parametrize("arguments", [(ROWS[:5],), (ROWS[:3], ROWS[2:7]), (ROWS[0], ROWS[1])])
def test_it_equals_qiskits_kernel(feature_map, arguments):
    expected = FidelityStatevectorKernel(feature_map=feature_map).evaluate(*arguments)
    assert_allclose(FastFidelityKernel(feature_map=feature_map)(*arguments), expected, atol=1e-9, strict=True)


def test_many_rows_match_the_closed_form_of_a_product_map():
    rows = np.random.default_rng(1).uniform(-2, 2, (1100, 2))
    expected = np.prod(np.cos(rows[:, None] - rows) ** 2, axis=2)
    kernel = FastFidelityKernel(feature_map=z_feature_map(2, reps=1))
    assert_allclose(kernel(rows), expected, atol=1e-9)
    assert_allclose(kernel(rows[500:], rows), expected[500:], atol=1e-9)


@pytest.mark.parametrize("build", [lambda kernel: QSVC(quantum_kernel=kernel), lambda kernel: SVC(kernel=kernel)])
def test_a_cloned_classifier_equals_qsvc_on_qiskits_kernel(build):
    expected = QSVC(quantum_kernel=FidelityStatevectorKernel(feature_map=MAP)).fit(ROWS[:16], LABELS[:16])
    model = clone(build(FastFidelityKernel(feature_map=MAP))).fit(pd.DataFrame(ROWS[:16]), LABELS[:16])
    assert_allclose(model.decision_function(pd.DataFrame(ROWS[16:])), expected.decision_function(ROWS[16:]), atol=1e-6)


@pytest.mark.parametrize(("cls", "keyword"), [(QSVC, "quantum_kernel"), (SVC, "kernel")])
def test_a_grid_search_varies_the_kernel(cls, keyword):
    maps = [MAP, z_feature_map(4, reps=1)]
    kernels = [FastFidelityKernel(feature_map=feature_map) for feature_map in maps]
    search = GridSearchCV(cls(**{keyword: kernels[0]}), {keyword: kernels}, cv=2, scoring="roc_auc")
    references = [SVC(kernel=FidelityStatevectorKernel(feature_map=feature_map).evaluate) for feature_map in maps]
    expected = [cross_val_score(model, ROWS, LABELS, cv=2, scoring="roc_auc").mean() for model in references]
    assert expected[0] != expected[1]
    assert_allclose(search.fit(ROWS, LABELS).cv_results_["mean_test_score"], expected)


def test_a_nested_param_takes_effect_after_a_fit():
    other = z_feature_map(4, reps=1)
    model = QSVC(quantum_kernel=FastFidelityKernel(feature_map=MAP)).fit(ROWS, LABELS)
    model.set_params(quantum_kernel__feature_map=other)
    assert_array_equal(model.kernel(ROWS), FastFidelityKernel(feature_map=other)(ROWS))


def test_a_saved_qsvc_is_still_fitted(tmp_path):
    model = QSVC(quantum_kernel=FastFidelityKernel(feature_map=MAP)).fit(ROWS, LABELS)
    model.to_dill(tmp_path / "model")
    assert_array_equal(QSVC.from_dill(tmp_path / "model").decision_function(ROWS), model.decision_function(ROWS))


def test_shots_are_binomial_fresh_and_seeded():
    copies, fidelity = np.tile(ROWS[0], (4000, 1)), FastFidelityKernel(feature_map=MAP)(ROWS[0], ROWS[0] + 0.05).item()
    kernel = FastFidelityKernel(feature_map=MAP, shots=100, seed=1)
    first = kernel(copies, ROWS[0] + 0.05)
    assert first.mean() == pytest.approx(fidelity, abs=0.005)
    assert first.var() == pytest.approx(fidelity * (1 - fidelity) / 100, rel=0.1)
    assert not np.array_equal(first, kernel(copies, ROWS[0] + 0.05))
    assert_array_equal(first, clone(kernel)(copies, ROWS[0] + 0.05))


@pytest.mark.parametrize("enforce_psd", [False, True])
def test_a_sampled_matrix_is_symmetric_and_made_positive_on_request(enforce_psd):
    matrix = FastFidelityKernel(feature_map=MAP, shots=10, seed=1, enforce_psd=enforce_psd)(ROWS / 10)
    assert_allclose(matrix, matrix.T)
    assert (np.linalg.eigvalsh(matrix).min() > -1e-9) == enforce_psd


@pytest.mark.parametrize(
    ("keywords", "rows", "message"),
    [({}, ROWS[:, :3], "3 columns"), ({}, ROWS * np.nan, "NaN"), ({"shots": 0}, ROWS, "shots=0")],
)
def test_bad_input_is_named(keywords, rows, message):
    with pytest.raises(ValueError, match=message):
        FastFidelityKernel(feature_map=MAP, **keywords)(rows)

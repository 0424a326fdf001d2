import numpy as np
import pytest
from numpy.testing import assert_array_equal

from qhealth.features.mice import Mice, _match


def correlated(n_rows, seed, missing=0.3):
    rng = np.random.default_rng(seed)
    complete = rng.normal(size=(n_rows, 1)) + 0.5 * rng.normal(size=(n_rows, 6))
    # Missing at random: it depends on column 0, which is always there.
    absent = rng.random(complete.shape) < 2 * missing * (complete[:, :1] > 0)
    absent[:, 0] = False
    return complete, np.where(absent, np.nan, complete)


@pytest.fixture(scope="module")
def imputer():
    return Mice.fit(correlated(6000, seed=0)[1], iterations=5, donors=5, rng=np.random.default_rng(0))


def test_imputation_restores_the_means_and_comes_near_the_best_possible_error(imputer):
    complete, holed = correlated(6000, seed=1)
    filled = imputer.transform(holed)
    assert np.abs(np.nanmean(holed, axis=0) - complete.mean(axis=0))[1:].min() > 0.2
    assert np.abs(filled.mean(axis=0) - complete.mean(axis=0)).max() < 0.04
    # With k other columns known, no method's squared error can be below this.
    absent = np.isnan(holed)
    known = np.broadcast_to((~absent).sum(axis=1, keepdims=True), absent.shape)[absent]
    assert np.mean((filled - complete)[absent] ** 2) < 1.1 * np.mean(0.25 + 1 / (1 + 4 * known))


def test_a_tiny_edit_to_one_value_barely_moves_the_imputed_ones(imputer):
    holed = correlated(2000, seed=6)[1]
    # Two random donors would differ by 0.7 or more, as a standard deviation.
    assert np.abs(imputer.transform(holed.round(3)) - imputer.transform(holed)).max() < 0.2


def test_observed_values_stay_and_imputed_ones_come_from_training_donors(imputer):
    train, holed = correlated(6000, seed=0)[1], correlated(200, seed=2)[1]
    filled, absent = imputer.transform(holed), np.isnan(holed)
    assert_array_equal(filled[~absent], holed[~absent])
    for column in range(1, 6):
        assert np.isin(filled[absent[:, column], column], train[:, column]).all()


def test_a_row_gets_the_same_values_in_any_company(imputer):
    holed = correlated(101, seed=3)[1]
    together = imputer.transform(holed)
    assert_array_equal(np.vstack([imputer.transform(row[None]) for row in holed]), together)
    assert_array_equal(imputer.transform(holed[::-1])[::-1], together)


def test_a_column_that_was_complete_in_training_can_be_imputed(imputer):
    complete, _ = correlated(500, seed=4)
    filled = imputer.transform(np.column_stack([np.full(500, np.nan), complete[:, 1:]]))
    assert np.corrcoef(filled[:, 0], complete[:, 0])[0, 1] > 0.6


def test_identical_columns_do_not_break_the_regressions():
    holed = correlated(300, seed=5)[1][:, [0, 1, 1, 1]]
    assert np.isfinite(Mice.fit(holed, 5, 5, np.random.default_rng(0)).transform(holed)).all()


@pytest.mark.parametrize("seed", range(20))
def test_matching_equals_a_sort_by_distance(seed):
    rng = np.random.default_rng(seed)
    pool, predicted = np.sort(rng.normal(size=rng.integers(1, 12))), 2 * rng.normal()
    matches = [_match(pool, len(pool), predicted, rank) for rank in range(len(pool))]
    assert matches == list(np.argsort(np.abs(pool - predicted)))

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtri
from support.patients import INPUTS, cohort

from qhealth.features.normal_scores import NormalScores
from qhealth.schema import Column

X = [Column(name="x")]


def scores(train, rows):
    return NormalScores.fit(pd.DataFrame({"x": train}), X).transform(pd.DataFrame({"x": rows}))


def test_a_skewed_number_becomes_its_normal_score():
    normal = np.random.default_rng(0).normal(size=20_000)
    assert_allclose(scores(np.exp(2 * normal), np.exp(2 * np.arange(-2, 3)))[:, 0], np.arange(-2, 3), atol=0.05)


def test_ties_share_their_middle_rank_and_wild_values_stay_at_the_ends():
    assert_allclose(scores([0, 0, 0, 1], [-9, 0, 1, 1e9])[:, 0], ndtri([3 / 8, 3 / 8, 7 / 8, 7 / 8]), rtol=1e-6)


def test_a_flag_that_one_patient_has_still_counts():
    absent, present = scores([0] * 5000 + [1], [0, 1])[:, 0]
    assert absent < 0 < present


def test_what_is_missing_scores_zero_and_values_that_go_missing_together_share_a_flag():
    table = pd.DataFrame({"x": [1, 2, 3, np.nan], "y": [6, 5, 4, np.nan], "z": [1, 2, 3, 4]})
    fitted = NormalScores.fit(table, [Column(name=name) for name in table])
    assert [feature.column for feature in fitted.features] == ["x", "y", "z", "x"]
    assert_allclose(fitted.transform(table)[[1, 3]][:, [0, 1, 3]], [[0, 0, -0.25], [0, 0, 0.75]])


def test_each_row_is_transformed_on_its_own_and_saving_changes_nothing(tmp_path):
    table = cohort(300, seed=0)
    fitted = NormalScores.fit(table, INPUTS)
    fitted.save(tmp_path)
    assert_array_equal(NormalScores.load(tmp_path).transform(table[7:9]), fitted.transform(table)[7:9])
    assert fitted.transform(table[:0]).shape == (0, len(fitted.features))

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.patients import INPUTS

from qhealth.errors import InputError
from qhealth.features.preprocess import Feature, Preprocessor
from qhealth.features.settings import PreprocessSettings


def fit(table, max_missing=1.0, inputs=INPUTS):
    settings = PreprocessSettings(max_missing=max_missing, mice_iterations=5, mice_donors=5, winsorize_sd=5)
    return Preprocessor.fit(table, inputs, settings, np.random.default_rng(0))


def column(preprocessor, table, name, level=None):
    return preprocessor.transform(table)[:, preprocessor.features.index(Feature(column=name, level=level))]


def test_numbers_become_z_scores_of_the_training_rows_winsorised_at_five(made_up_cohort):
    preprocessor = fit(made_up_cohort)
    rate = made_up_cohort["heart_rate_mean"]
    new = made_up_cohort.head(3).assign(heart_rate_mean=rate.mean() + rate.std(ddof=0) * np.array([2, 9, -6]))
    assert_allclose(column(preprocessor, new, "heart_rate_mean"), [2, 5, -5], atol=1e-5)


def test_flags_and_categories_stay_zero_or_one(made_up_cohort):
    preprocessor = fit(made_up_cohort)
    assert_array_equal(column(preprocessor, made_up_cohort, "ventilated"), made_up_cohort["ventilated"])
    assert_array_equal(column(preprocessor, made_up_cohort, "gender", "F"), made_up_cohort["gender"] == "F")
    assert set(column(preprocessor, made_up_cohort, "care_unit", "trauma")) == {0, 1}


def test_constant_empty_and_too_often_missing_columns_are_not_asked_for(made_up_cohort):
    preprocessor = fit(made_up_cohort.assign(age=50.0, urineoutput=np.nan), max_missing=0.25)
    assert {c.name for c in INPUTS} - {c.name for c in preprocessor.inputs} == {"age", "urineoutput", "lactate_max"}
    with pytest.raises(InputError, match="each of age is constant"):
        fit(made_up_cohort.assign(age=50.0), inputs=INPUTS[:1])


def test_a_missing_category_follows_the_other_inputs(made_up_cohort):
    table = made_up_cohort.assign(gender=np.where(made_up_cohort["age"] > 55, "F", "M"))
    unknown = table.head(2).assign(age=[90.0, 20.0], gender=None)
    assert_array_equal(column(fit(table), unknown, "gender", "F"), [1, 0])


def test_a_missing_category_that_nothing_predicts_takes_one_common_level(made_up_cohort):
    levels = INPUTS[2].levels
    units = np.random.default_rng(0).choice(levels, len(made_up_cohort), p=[0.06, 0.47, 0.47])
    preprocessor, unknown = fit(made_up_cohort.assign(care_unit=units)), made_up_cohort.assign(care_unit=None)
    rare, *common = (column(preprocessor, unknown, "care_unit", level) for level in levels)
    assert not rare.any()
    assert_array_equal(sum(common), 1)

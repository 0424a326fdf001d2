import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.patients import INPUTS

from qhealth.evaluation.baseline import baseline_table
from qhealth.evaluation.disclosure import pooled_groups, without_small_steps
from qhealth.schema import Column


def test_the_baseline_table_equals_statsmodels(made_up_cohort):
    died = made_up_cohort["died"].to_numpy()
    table = baseline_table(made_up_cohort, INPUTS, died).set_index("variable")
    ages = [made_up_cohort["age"][died == label] for label in (0, 1)]
    expected = [ages[0].mean(), ages[1].mean(), ages[1].std()]
    assert_allclose(table.loc["age", ["without", "with", "with_sd"]].astype(float), np.round(expected, 1))
    pooled_sd = np.sqrt(np.mean([side.var() for side in ages]))
    assert table.loc["age", "smd"] == pytest.approx((expected[1] - expected[0]) / pooled_sd)
    assert table.loc["age", "p"] == pytest.approx(sm.stats.ttest_ind(*ages, usevar="unequal")[1])
    assert table.loc["lactate_max", "missing"] == made_up_cohort["lactate_max"].isna().mean()
    assert table.loc["ventilated", "with"] == made_up_cohort["ventilated"][died == 1].mean()
    units = pd.crosstab(made_up_cohort["care_unit"].fillna("unknown"), died)
    assert_allclose(table.loc["care_unit", "p"], sm.stats.Table(units).test_nominal_association().pvalue)
    assert_allclose(table.loc["care_unit"].set_index("level")["with"][units.index], units[1] / died.sum())


def test_the_baseline_table_says_nothing_of_a_handful():
    row = np.arange(200)
    table = pd.DataFrame({"dose": (row == 7) * 4321.0, "rare": (row < 3) * 1.0, "lab": np.where(row < 4, row, np.nan)})
    columns = [Column(name="dose"), Column(name="rare", kind="flag"), Column(name="lab")]
    baseline = baseline_table(table, columns, row % 2).set_index("variable").drop("patients")
    assert list(baseline.index) == list(table)
    assert baseline.loc[:, "overall":"with_sd"].isna().all(axis=None)
    assert np.isnan(baseline.loc["lab", "missing"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), min_size=5, max_size=5))
def test_pooled_groups_cover_every_row_and_none_is_small(counts):
    levels = ["a", "b", "other", "unknown", None]
    values = pd.Series(np.repeat(levels, np.sum(counts, axis=1)), dtype="category")
    outcome = np.repeat([0, 1] * 5, np.ravel(counts))
    if groups := pooled_groups(values, outcome):
        assert (sum(groups.values()) == 1).all()
        assert min(np.bincount(outcome[rows], minlength=2).min() for rows in groups.values()) >= 5
        assert all((values == name).sum() >= 10 for name in set(" or ".join(groups).split()) & {"a", "b"})


def test_a_value_of_one_patient_is_not_named_however_many_rows_they_have():
    values = pd.Series(np.repeat(["north", "south", "Elm Street 4"], [60, 40, 30]), dtype="category")
    groups = pooled_groups(values, np.arange(130) % 2, np.arange(130).clip(max=100))
    assert {name: rows.sum() for name, rows in groups.items()} == {"north": 60, "south or other": 70}


@pytest.mark.parametrize(
    ("left", "expected"),
    [
        ([100, 100, 90, 80], {"a": 100, "b": 100, "c": 90, "d": 80}),
        ([100, 98, 97, 80], {"a": 100, "b and c and d": 80}),
        ([100, 90, 90, 89], {"a": 100, "b and c and d": 89}),
        ([100, 100, 100, 99], {"a and b and c and d": 99}),
    ],
)
def test_no_step_of_the_flow_excludes_a_handful(left, expected):
    assert without_small_steps(dict(zip("abcd", left, strict=True))) == expected

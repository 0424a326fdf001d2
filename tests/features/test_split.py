import numpy as np
import pandas as pd
import pytest

from qhealth.errors import InputError
from qhealth.features.settings import SplitSettings
from qhealth.features.split import split_by_patient, thin_training


def split(table, seed=0):
    shares = SplitSettings(validation=0.2, test=0.2)
    return split_by_patient(table["patient"], table["died"], shares, np.random.default_rng(seed))


def stays(n_patients, n_deaths):
    return pd.DataFrame({"patient": np.arange(n_patients), "died": np.arange(n_patients) < n_deaths})


def test_each_part_has_its_share_of_both_outcomes():
    table = stays(1000, 100)
    counts = pd.crosstab(split(table), table["died"]).T.to_dict("list")
    assert counts == {"train": [540, 60], "validation": [180, 20], "test": [180, 20]}


def test_a_patients_stays_stay_together_whatever_their_order():
    table = pd.concat([stays(500, 100), stays(300, 0)], ignore_index=True)
    parts = split(table)
    assert parts.groupby(table["patient"]).nunique().eq(1).all()
    assert split(table.sample(frac=1, random_state=0)).sort_index().equals(parts)
    assert not split(table, seed=1).equals(parts)


@pytest.mark.parametrize(("n_patients", "n_deaths"), [(0, 0), (78, 7), (5000, 0), (5000, 40), (100, 90)])
def test_a_small_cohort_is_refused_with_its_counts(n_patients, n_deaths):
    with pytest.raises(InputError, match=f"too small to train on: it has {n_patients:,} patients, {n_deaths} of"):
        split(stays(n_patients, n_deaths))


def test_smaller_training_sets_are_nested_stratified_and_leave_the_other_parts_alone():
    table = stays(1000, 100)
    parts = split(table)

    def thin(parts, fraction):
        return thin_training(parts, table["patient"], table["died"], fraction, seed=0)

    half, fifth = thin(parts, 0.5), thin(parts, 0.2)
    assert table["died"][half == "train"].value_counts().to_dict() == {False: 270, True: 30}
    assert (half[fifth == "train"] == "train").all()
    assert thin(fifth, 0.5).equals(half)
    assert thin(fifth, 1).equals(parts)
    with pytest.raises(InputError, match=r"fraction of 0\.1 leaves 6 patients of one outcome"):
        thin(parts, 0.1)

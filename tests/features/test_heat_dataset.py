from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from support.heat_world import SPLIT, dataset_of, made_up_tables

from qhealth.errors import InputError
from qhealth.features.heat.years import baseline_years, split_years

US, CATALONIA = made_up_tables(warmer={"06": 6}), made_up_tables("catalonia")


@pytest.fixture(scope="module")
def dataset():
    return dataset_of(US, CATALONIA)


def test_the_state_most_like_catalonia_trains():
    nearest = dataset_of(US, CATALONIA, n_states=1)
    assert set(nearest.rows.query("country == 'us'")["region"]) == {"41"}
    assert nearest.report["climate_distance_c"] == pytest.approx({"41": 0, "06": 6}, abs=0.6)


@pytest.mark.parametrize("last", range(2015, 2024))
@pytest.mark.parametrize("first", [2000, 2011])
def test_the_latest_years_test_and_training_keeps_each_earlier_era(first, last):
    split = split_years(range(first, last + 1), SPLIT)
    assert split.test == [last - 1, last]
    assert split.validation
    assert sorted(split.train + split.validation) == list(range(first, last - 1))
    assert {year >= 2016 for year in split.train} == {year >= 2016 for year in range(first, last - 1)}
    stated = SPLIT.model_copy(update={"baseline_first": 1990, "baseline_last": 2030})
    assert baseline_years(split, stated) == [*range(1990, first), *split.train]


def test_too_few_years_are_refused():
    with pytest.raises(InputError, match="4 years have both weather and counts"):
        dataset_of(replace(US, events=US.events.query("year > 2016")), CATALONIA)


def test_test_years_reach_neither_the_training_rows_nor_the_preprocessing(dataset):
    late = US.climate["date"].dt.year >= 2019
    totals = US.events.assign(events=US.events["events"] + 50 * (US.events["year"] >= 2019))
    other = dataset_of(
        replace(US, climate=US.climate.assign(tmax_c=US.climate["tmax_c"] + 5 * late), events=totals), CATALONIA
    )
    assert other.reduction == dataset.reduction
    assert other.rows.query("part in ['train', 'validation']").equals(
        dataset.rows.query("part in ['train', 'validation']")
    )
    assert not other.rows.equals(dataset.rows)


def test_the_reduction_is_scikit_learns_pca_of_the_filtered_z_scores(dataset):
    train, reduction = dataset.rows.query("part == 'train'"), dataset.reduction
    kept = train[reduction.kept].assign(**{name: np.log(train[name]) for name in {"pop_total"} & set(reduction.kept)})
    assert np.abs(np.triu(kept.corr(), 1)).max() <= 0.95
    assert "ratio_female" not in reduction.kept
    expected = PCA(0.98, whiten=True).fit_transform((kept - kept.mean()) / kept.std())
    design = reduction.transform(train)
    assert_allclose(np.abs(design.components[:, :-1]), np.abs(expected), rtol=2e-3, atol=1e-6)
    assert (design.components[:, -1] == (train["year"] >= 2016)).all()


def test_catalan_inputs_outside_the_training_range_are_counted():
    hot = dataset_of(US, made_up_tables("catalonia", warmer={"08": 30}))
    assert hot.report["catalonia"]["share_outside_training_range"]["t_mean"] == pytest.approx(1 / 3, abs=0.05)


def test_catalonia_without_counts_has_rows_and_no_target():
    jobless = CATALONIA.employment[1:]
    dataset = dataset_of(US, replace(CATALONIA, events=CATALONIA.events[:0], employment=jobless))
    assert dataset.targets == {"us": "synthesised", "catalonia": "none"}
    assert set(dataset.rows.query("part == 'transfer'")["area"]) == {"20", "34"}
    assert dataset.report["catalonia"]["left_out"] == {"no share_agriculture": "13"}


def test_catalonia_alone_trains_on_itself():
    assert set(dataset_of(replace(US, climate=US.climate[:0]), CATALONIA).rows["country"]) == {"catalonia"}

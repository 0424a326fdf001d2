from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from support.heat_world import SPLIT, dataset_of, made_up_tables

from qhealth.errors import InputError
from qhealth.features.heat.years import baseline_years, split_years
from qhealth.sources.heat.tables import SECTORS, HeatTables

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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"events": US.events[:0]}, "No count of events is given"),
        ({"events": US.events.assign(events=np.nan)}, "No count of events is given"),
        ({"events": US.events.assign(events=0.0)}, "The train years.*have no event"),
        ({"events": US.events.assign(events=9.0 * (US.events["year"] < 2019))}, "The test years.*have no event"),
        ({"climate": US.climate.assign(tmax_c=np.nan)}, "with a value for tmax_c"),
        ({"climate": US.climate.assign(tmax_c=30.0)}, "6 with .*the same maximum on all"),
        ({"population": US.population[:0]}, "both weather and a population"),
        ({"population": US.population.assign(pop_total=np.nan)}, "6 with no population"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_tables_that_nothing_can_be_learnt_from_are_refused_with_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        dataset_of(replace(US, **change), HeatTables.empty("catalonia"))


def test_a_feature_that_is_constant_or_absent_in_training_is_dropped_and_costs_no_row(dataset):
    climate = US.climate.assign(tmin_c=US.climate["tmin_c"].where(US.climate["date"].dt.year >= 2019))
    same_jobs = US.employment.assign(**dict.fromkeys(SECTORS, 10.0))
    other = dataset_of(replace(US, climate=climate, employment=same_jobs), CATALONIA)
    assert {"t_min", "rh", "share_industry"} <= set(dataset.reduction.scales) - set(other.reduction.scales)
    assert len(other.rows) == len(dataset.rows)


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


def test_a_value_past_the_training_range_is_held_at_its_edge(dataset):
    reduction, rows = dataset.reduction, dataset.rows[:3]
    edge = reduction.scales["t_max"].high
    inside, at, past = (reduction.transform(rows.assign(t_max=edge + step)).scores for step in (-1, 0, 9))
    assert_allclose(past, at)
    assert not np.allclose(inside, at)


def test_catalonia_is_compared_in_shared_years_and_may_lie_outside_the_baseline():
    late = made_up_tables("catalonia", years=range(2019, 2021))
    early = US.climate["date"].dt.year < 2019
    warmer_then = replace(US, climate=US.climate.assign(tmax_c=US.climate["tmax_c"] + 9 * early))
    dataset = dataset_of(warmer_then, late)
    assert dataset.report["climate_distance_c"]["41"] < 2
    assert dataset.report["catalonia"]["areas"] == 3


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

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal
from sklearn.metrics import r2_score
from support.heat_world import SUMMER, SYNTHESIS, YEARS, made_up_tables, weeks_of

from qhealth.features.heat.daily import Exposure, Weather, fit_normals
from qhealth.features.heat.new_york import new_york_tables
from qhealth.features.heat.people import profiles, residents
from qhealth.features.heat.synthesis import intensity, synthesise
from qhealth.features.heat.synthesis_fit import Constants, Series

US = made_up_tables()


def daily_events(tables):
    weather = Weather.from_table(tables.climate)
    people = residents(tables.population, YEARS), profiles(tables.population, tables.employment, YEARS)
    events = synthesise(weather, fit_normals(weather, YEARS, 95), *people, tables.events, SUMMER, SYNTHESIS, seed=0)
    return weather, pd.DataFrame(events.T, weather.days, weather.areas)


@pytest.mark.parametrize("seed", range(3))
def test_each_regions_year_sums_to_its_total(seed):
    tables = replace(US, events=US.events.assign(events=np.random.default_rng(seed).integers(0, 10**seed * 3, 16)))
    rows = weeks_of(tables, seed=seed).rows
    assert rows.groupby(["region", "year"])["events"].sum().tolist() == tables.events["events"].tolist()
    assert (rows["events"] % 1 == 0).all()


def test_days_outside_the_counted_months_and_suppressed_years_have_no_count():
    _, events = daily_events(
        replace(US, events=US.events.assign(events=US.events["events"].mask(US.events.index == 1)))
    )
    counted = events["06001"].dropna().index
    assert set(counted.month) == {5, 6, 7, 8, 9}
    assert set(counted.year) == set(YEARS) - {2014}


def test_the_seed_alone_decides_a_regions_draws():
    alone = replace(US, population=US.population[US.population["region"] == "41"])
    oregon = [
        weeks_of(tables, seed=seed).rows.query("region == '41'")["events"]
        for tables, seed in [(US, 0), (alone, 0), (US, 1)]
    ]
    assert_series_equal(oregon[0], oregon[1], check_index=False)
    assert not oregon[0].equals(oregon[2])


def test_an_area_without_weather_keeps_its_share_of_the_total():
    tables = replace(US, climate=US.climate[US.climate["area"] != "41001"], events=US.events.assign(events=1e6))
    people = US.population.set_index("area")["pop_total"]
    share = daily_events(tables)[1]["41003"].sum() / (1e6 * len(YEARS))
    assert share == pytest.approx(people["41003"] / (people["41001"] + people["41003"]), rel=0.005)


def test_the_old_get_more_of_the_total_and_record_heat_counts_as_three_deviations():
    twins = made_up_tables(areas={"06001": "06", "06003": "06"})
    tmax = np.tile(twins.climate["tmax_c"][twins.climate["area"] == "06001"], 2)
    ages = {"pop_total": 100.0, "pop_age_0_17": 20.0, "pop_age_18_64": [70.0, 50], "pop_age_65_plus": [10.0, 30]}
    twins = replace(
        twins,
        climate=twins.climate.assign(tmax_c=tmax),
        population=twins.population.assign(**ages),
        employment=twins.employment[:0],
        events=twins.events.assign(events=1e5),
    )
    young, old = daily_events(twins)[1].sum()
    assert old / young == pytest.approx(np.exp(SYNTHESIS.ratio_age_65_plus * 0.2), rel=0.15)

    anomaly, none = np.array([2.0, 3, 6]), np.zeros(3)
    rate = intensity(Exposure(none, none, none, anomaly, none, none), np.ones(3), 0.0, SYNTHESIS)
    assert np.log(rate) == pytest.approx(SYNTHESIS.today * np.array([2, 3, 3]))


def test_a_comarca_across_provinces_draws_from_both():
    catalonia = made_up_tables("catalonia")
    population = pd.concat([catalonia.population, catalonia.population[2:].assign(region="08")], ignore_index=True)
    totals = catalonia.events.assign(events=lambda t: t["events"].where(t["region"] == "08", 0))
    totals.loc[(totals["region"] == "17") & (totals["year"] == 2020), "events"] = np.nan
    events = daily_events(replace(catalonia, population=population, events=totals))[1]
    yearly = events.groupby(events.index.year).sum(min_count=1).loc[YEARS]
    assert yearly.sum(axis=1).tolist()[:-1] == totals["events"].tolist()[:7]
    assert (yearly["34"][:-1] > 0).all()
    assert yearly["20"].sum() == 0
    assert yearly.loc[2020].isna().tolist() == [False, True, True]


def test_the_fit_recovers_the_constants_that_made_the_counts():
    one = made_up_tables(areas={"06001": "06"})
    weather, events = daily_events(replace(one, events=one.events.assign(events=20_000)))
    wrong = Constants(SUMMER, SYNTHESIS).with_values(np.zeros(6))
    fitted = Series(weather, events["06001"].to_numpy(float)).fit(YEARS, wrong)[0].synthesis
    assert (fitted.today, fitted.yesterday, fitted.recent) == pytest.approx((1.3, 0.3, -0.7), abs=0.2)
    assert fitted.dispersion == pytest.approx(6, rel=0.25)


def test_new_yorks_weeks_are_explained_by_constants_fitted_on_other_years(open_data):
    series = Series.of(new_york_tables(open_data / "heat/nyc/previous_years.csv"))
    weeks = series.held_out_weeks(Constants(SUMMER, SYNTHESIS))
    assert r2_score(weeks["observed"], weeks["expected"]) >= 0.87

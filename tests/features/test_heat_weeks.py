from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from support.heat_world import ALL_YEAR, SUMMER, YEARS, made_up_tables, weeks_of

from qhealth.errors import InputError
from qhealth.features.heat.daily import Weather, exposure, fit_normals, season_gaussian
from qhealth.features.heat.people import profiles
from qhealth.features.heat.weekly import weather_weeks
from qhealth.sources.heat.humidity import saturation_pressure
from qhealth.sources.heat.tables import CLIMATE, OBSERVED

US = made_up_tables()


def test_weeks_equal_a_plain_grouping_by_iso_week_with_gaps_leap_days_and_week_53():
    climate = US.climate.sample(frac=0.97, random_state=0).sort_index()
    rows = weeks_of(replace(US, climate=climate, events=US.events[:0]), ALL_YEAR).rows
    days = climate.join(climate["date"].dt.isocalendar()).assign(mean=lambda t: (t["tmax_c"] + t["tmin_c"]) / 2)
    baseline = days[days["date"].dt.year.isin(YEARS[:4])]
    days["hot"] = days["tmax_c"] > days["area"].map(baseline.groupby("area")["tmax_c"].quantile(0.95)).astype(float)
    plain = (
        days[days["year"].isin(YEARS)]
        .groupby(["area", "year", "week"])
        .agg(t_max=("tmax_c", "max"), t_min=("tmin_c", "min"), t_mean=("mean", "mean"), days=("date", "size"))
    )
    assert set(rows["year"][rows["week"] == 53]) == {2015, 2020}
    assert rows[["area", "year", "week"]].values.tolist() == [list(key) for key in plain.index]
    assert_allclose(rows[plain.columns], plain, atol=1e-4)
    assert rows["days_p95"].sum() == pytest.approx(days["hot"].sum(), rel=0.02)


def test_a_heatwave_starts_on_its_third_day_and_then_fades():
    tmax = np.full(28, 20.0)
    tmax[[2, 3, 7, 8, 9, 10, 20, 21, 23]] = 35
    tmax[22] = np.nan
    days = pd.DataFrame({"area": "a", "date": pd.date_range("2021-07-05", periods=28), "tmax_c": tmax})
    normals = pd.DataFrame({"hot_above": 30, "warm_mean": 25, "warm_sd": 5}, index=["a"])
    heat = exposure(Weather.from_table(CLIMATE.typed(days)), normals, SUMMER)
    assert np.flatnonzero(heat.in_heatwave).tolist() == [9, 10]
    assert_allclose(heat.kernel[0], np.r_[np.zeros(9), np.exp(-0.2 * np.arange(19))])


def test_earlier_days_enter_as_yesterday_a_fading_mean_and_a_count():
    days = US.climate.query("area == '06001' and '2019-04-24' <= date <= '2019-08-31'")
    weather, normals = (
        Weather.from_table(days),
        pd.DataFrame({"hot_above": 30, "warm_mean": 25, "warm_sd": 5}, ["06001"]),
    )
    heat, known = exposure(weather, normals, SUMMER), ~np.isnan(weather.tmax[0])
    anomaly = (days["tmax_c"] - 25) / 5
    assert_allclose(heat.yesterday[0, known], anomaly.shift().fillna(anomaly), atol=1e-6)
    assert_allclose(heat.recent[0, known][30:], anomaly.shift().ewm(halflife=11).mean()[30:], atol=0.03)
    assert weather_weeks(weather, normals, SUMMER)["history_days"][:6].tolist() == [5, 12, 19, 26, 28, 28]


def test_features_never_look_ahead():
    whole = weeks_of(US).rows.drop(columns="events")
    cut = weeks_of(replace(US, climate=US.climate[US.climate["date"] <= "2019-07-14"])).rows.drop(columns="events")
    assert_frame_equal(cut, whole[whole["week_start"] <= "2019-07-08"].reset_index(drop=True))


def test_summers_alone_give_the_whole_years_percentile():
    summers = US.climate[US.climate["date"].dt.month.between(5, 9)]
    whole, part = (fit_normals(Weather.from_table(climate), YEARS, 95) for climate in (US.climate, summers))
    assert_allclose(part, whole, atol=0.1)


def test_the_season_peaks_on_one_date_and_puts_92_percent_in_may_to_september():
    for year in (2019, 2020):
        days = pd.date_range(f"{year}-01-01", f"{year}-12-31")
        season = season_gaussian(days, SUMMER.season)
        assert days[season.argmax()] == pd.Timestamp(year, 7, 15)
        assert season[days.month.isin(range(5, 10))].sum() / season.sum() == pytest.approx(0.92, abs=0.005)


def test_humidity_is_taken_where_given_and_else_estimated_and_marked():
    area = US.climate["area"]
    climate = US.climate.assign(
        vp_pa=np.where(area == "06001", 700, np.nan), rh_pct=np.where(area == "06003", 40, np.nan)
    )
    rows = weeks_of(replace(US, climate=climate)).rows.set_index("area")
    assert_allclose(rows["vp"]["06001"], 700)
    assert_allclose(rows["rh"]["06003"], 40)
    assert set(rows.index[rows["humidity_estimated"] == 0]) == {"06001", "06003"}
    assert (rows["vp"]["06005"] >= saturation_pressure(rows["t_min"]["06005"].to_numpy()) - 1e-6).all()
    assert saturation_pressure(np.array(20.0)) == pytest.approx(2339, rel=0.001)


def test_people_come_from_the_nearest_year_with_nothing_withheld():
    first = US.population[:1]
    population = pd.concat([first, first.assign(year=2018, pop_total=7), first.assign(year=2020, pop_male=np.nan)])
    table = profiles(population, US.employment, [2013, 2016, 2020]).set_index("year")
    assert table["pop_total"].tolist() == [first["pop_total"][0], first["pop_total"][0], 7]
    assert table["population_gap_years"].tolist() == [1, 2, 2]
    assert table["employment_gap_years"].tolist() == [1, 2, 6]
    assert_allclose(table.filter(like="share_").sum(axis=1), 1)
    assert_allclose(table.filter(like="ratio_").sum(axis=1), 2)


def test_areas_without_data_are_listed_under_the_reason():
    area, year = US.climate["area"], US.climate["date"].dt.year
    climate = US.climate[(area != "06001") & ((area != "06003") | (year > 2015))]
    weeks = weeks_of(replace(US, climate=climate, population=US.population[US.population["area"] != "06005"]))
    assert list(weeks.left_out.values()) == [["06001"], ["06005"], ["06003"]]
    assert set(weeks.rows["area"]) == {"06007", "41001", "41003"}


def counts(dates, days):
    events = np.random.default_rng(0).poisson(3, len(dates))
    return OBSERVED.typed(pd.DataFrame({"area": "06001", "date": dates, "events": events, "days": days}))


def test_observed_days_are_summed_and_uncounted_days_are_not_zeros():
    observed = counts(pd.date_range("2018-06-06", "2018-06-24"), 1)
    rows = weeks_of(replace(US, observed=observed)).rows.dropna(subset="events")
    assert rows["days"].tolist() == [5, 7, 7]
    assert rows["events"].tolist() == [observed["events"][a:b].sum() for a, b in [(0, 5), (5, 12), (12, 19)]]


def test_weekly_counts_keep_their_own_first_day_and_only_whole_weeks():
    observed = counts(pd.date_range("2018-04-29", periods=6, freq="W-SUN"), 7)
    rows = weeks_of(replace(US, observed=observed)).rows.dropna(subset="events")
    assert rows[["week_start", "events"]].values.tolist() == observed[["date", "events"]][1:].values.tolist()
    with pytest.raises(InputError, match="Monday and Sunday"):
        weeks_of(replace(US, observed=counts(pd.to_datetime(["2018-06-03", "2018-06-11"]), 7)))

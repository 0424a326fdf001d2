"""The simulated world, as the real loaders see it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from qhealth.errors import InputError
from qhealth.sources.heat.geography import COMARQUES, PROVINCES, STRADDLING
from qhealth.sources.heat.load import load_heat
from qhealth.sources.simulated_heat.illness import draw_admissions
from qhealth.sources.simulated_heat.people import draw_people
from qhealth.sources.simulated_heat.places import STATES, draw_counties
from qhealth.sources.simulated_heat.weather import draw_weather
from qhealth.sources.simulated_heat.world import simulate_heat

YEARS = range(2014, 2018)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heat")
    simulate_heat(folder, 0, counties_per_state=4, years=YEARS)
    return folder


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(1)
    counties = draw_counties(rng, 12)
    weather, people = draw_weather(rng, counties, range(2010, 2022)), draw_people(rng, counties)
    return counties, weather, people, draw_admissions(rng, counties, weather, people)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_states_load_with_what_was_drawn_and_with_gaps(folder):
    us = load_heat([folder], "us")
    rng = np.random.default_rng(0).spawn(2)[0]
    counties = draw_counties(rng, 4)
    weather, people = draw_weather(rng, counties, YEARS), draw_people(rng, counties)
    admissions = pd.DataFrame(draw_admissions(rng, counties, weather, people), weather.dates, counties["region"])

    tmax = us.climate.pivot(index="date", columns="area", values="tmax_c").reindex(weather.dates).to_numpy()
    assert np.nanmax(np.abs(tmax - weather.tmax_c)) < 0.006
    assert 0 < us.climate["tmax_c"].isna().mean() < 0.001
    assert_allclose(us.population["pop_age_65_plus"], people.from_65.T.ravel())
    summers = admissions[admissions.index.month.isin(range(5, 10))]
    totals = summers.groupby(summers.index.year).sum().T.groupby("region").sum().stack()
    events = us.events.set_index(["region", "year"])["events"]
    assert (len(totals) - len(events), events.isna().sum()) == (2, 1)
    assert events.dropna().to_dict().items() <= totals.to_dict().items()


def test_every_comarca_loads_and_no_file_is_set_aside(folder):
    catalonia = load_heat([folder], "catalonia")
    for table in (catalonia.climate, catalonia.population, catalonia.employment):
        assert list(table["area"].unique()) == list(COMARQUES)
    assert len(catalonia.population.query("year == 2016")) == len(COMARQUES) + len(STRADDLING)
    assert len(catalonia.events.query("events > 0")) == len(PROVINCES) * len(YEARS)
    assert 0.4 < catalonia.climate["rh_pct"].notna().mean() < 0.6
    assert [note[:13] for note in catalonia.notes] == ["Stations over", "Days of an ar"]


def test_any_part_of_the_folder_is_known_as_simulated(folder, tmp_path):
    assert load_heat([folder / "cdc"], "us").simulated
    assert not load_heat([tmp_path], "us").simulated


def test_the_seed_alone_decides_the_files_and_a_rerun_leaves_none_behind(folder, tmp_path):
    simulate_heat(tmp_path, 1, counties_per_state=5, years=range(2016, 2017))
    other = contents(tmp_path)
    simulate_heat(tmp_path, 0, counties_per_state=4, years=YEARS)
    assert contents(tmp_path) == contents(folder)
    assert all(other[name] != content for name, content in contents(folder).items() if "population" in name.name)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "mine.csv").write_text("area\n")
    with pytest.raises(InputError, match="may hold real data"):
        simulate_heat(tmp_path, 0)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]


def test_any_five_states_give_50_000_summer_weeks_in_ten_years():
    assert sum(sorted(state.counties for state in STATES.values())[:5]) * 21 * 10 > 50_000


def test_hot_spells_last_and_cover_neighbours(world):
    counties, weather, _, _ = world
    tmax = pd.DataFrame(weather.tmax_c, weather.dates, counties.index)
    anomaly = tmax - tmax.groupby(tmax.index.month).transform("mean")
    assert anomaly["37001"].corr(anomaly["37003"]) > anomaly["37001"].corr(anomaly["41001"]) + 0.2
    hot = tmax > tmax.quantile(0.95)
    assert (hot.rolling(3).sum() == 3).sum().min() > 12
    assert (weather.tmin_c < weather.tmax_c).all()


def test_admissions_follow_the_season_the_heat_and_the_coding_era(world):
    _, weather, people, admissions = world
    daily = pd.Series(admissions.sum(axis=1), weather.dates)
    summer = daily[daily.index.month.isin(range(5, 10))]
    assert 0.85 < summer.sum() / daily.sum() < 0.98
    assert 1 < summer.sum() / people.total[:12].sum() * 1e5 < 4
    assert summer["2016":].mean() > 1.2 * summer[:"2015"].mean()
    july = weather.dates.month == 7
    hotter = weather.tmax_c[july] > np.median(weather.tmax_c[july], axis=0)
    assert admissions[july][hotter].sum() > 1.5 * admissions[july][~hotter].sum()

"""The publishers' real files, each against a plain reading of its own text."""

import csv
import gzip
from collections import Counter

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from qhealth.errors import InputError
from qhealth.sources.heat import census, idescat, meteocat
from qhealth.sources.heat.geography import COMARQUES, STRADDLING
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.nyc import read_nyc


@pytest.fixture(scope="module")
def heat(open_data):
    return open_data / "heat"


def records(path, encoding="utf-8-sig"):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("outcome", "state_years"), [("hospitalizations", 131), ("deaths", 204)])
def test_cdc(heat, outcome, state_years):
    expected = Counter()
    for row in records(next((heat / "cdc").glob(f"{outcome}*"))):
        expected[row["StateFIPS"], int(row["Year"])] += float(
            row["Value"].replace(",", "").replace("Suppressed", "nan")
        )
    events = load_heat([heat / "cdc"], "us", outcome).events.set_index(["region", "year"])["events"]
    assert len(events) == state_years
    assert_allclose(events, [expected[key] for key in events.index])


def test_daymet(heat):
    for path in (heat / "daymet").iterdir():
        text = pd.read_csv(path, skiprows=7)
        climate = load_heat([path], "us").climate
        assert_allclose(climate[["tmax_c", "tmin_c", "vp_pa"]], text.iloc[:, -3:], rtol=1e-6)
        assert climate["date"].dt.strftime("%Y %-j").tolist() == [f"{y:.0f} {d:.0f}" for y, d in text.to_numpy()[:, :2]]


def test_census(heat):
    tables = load_heat([heat / "census"], "us")
    people = tables.population.set_index(["area", "year"])
    assert len(people) == 33 * 10
    for row in records(heat / "census/cc-est2019-agesex-35.csv", "latin-1"):
        if int(row["YEAR"]) >= 3:
            ours = people.loc["35" + row["COUNTY"], 2007 + int(row["YEAR"])]
            assert ours["pop_age_0_17"] == sum(int(row[f"{band}_TOT"]) for band in ("UNDER5", "AGE513", "AGE1417"))

    labels, *places = records(heat / "census/ACSDP1Y2019.DP03_data.csv.gz")
    counties = [row for row in places if row["NAME"] != "United States"]
    assert all(word in labels[f"DP03_00{n}E"] for n, word in ((33, "Agriculture"), (34, "Construction"), (35, "Manuf")))
    jobs = tables.employment.set_index("area").drop(columns="year").sum(axis=1, skipna=False)
    assert_allclose(jobs[jobs.notna()], [int(row["DP03_0032E"]) for row in counties if row["DP03_0033E"] != "N"])
    assert jobs.index.str.startswith("06").sum() == 41

    centres = census.read_centres(heat / "census/CenPop2010_Mean_CO06.csv")
    assert centres["area"].tolist() == [f"06{number:03}" for number in range(1, 116, 2)]
    assert centres["latitude"].between(32, 42).all()


def test_the_real_studys_tables(heat):
    us = load_heat([heat / "tidy"], "us")
    assert (us.climate["area"].nunique(), len(us.climate), us.events["region"].nunique()) == (58, 58 * 7671, 35)
    small_tables = sorted((heat / "tidy").glob("catalonia*"))
    catalonia = load_heat([*small_tables, heat / "meteocat/cadtep"], "catalonia")
    assert catalonia.population["area"].nunique() == catalonia.employment["area"].nunique() == 43
    assert catalonia.climate[["tmax_c", "tmin_c"]].count().tolist() == [20 * 27_394] * 2
    # Vallès Oriental is Caldes and Granollers, without the Turó de l'Home.
    valley = [pd.read_csv(heat / f"meteocat/cadtep/baic00{n}d.txt", sep="\t", skiprows=11)["TX"] for n in (14, 19)]
    assert_allclose(catalonia.climate.query("area == '41'")["tmax_c"], sum(valley) / 2, atol=1e-5)


def test_xema(heat):
    stations, daily = (
        heat / "meteocat/yqwd-vj5e_stations_export.csv",
        heat / "meteocat/2022_MeteoCat_Detall_Estacions.csv",
    )
    listed = meteocat.read_stations(stations)
    names = [row["NOM_COMARCA"].removeprefix("Val d'") for row in records(stations)]
    assert [COMARQUES[station.comarca][0] for station in listed] == names
    assert 2500 < max(station.altitude_m for station in listed) < 2600
    climate = load_heat([stations, daily], "catalonia").climate
    assert set(climate["area"]) == {"13"}
    assert_allclose(
        climate["tmax_c"], pd.read_csv(daily).query("ACRÒNIM == 'TX'").groupby("DATA_LECTURA")["VALOR"].mean()
    )
    assert climate["rh_pct"].count() == 365


def test_idescats_code_lists(heat):
    commas, semicolons = map(idescat.read_code_list, sorted((heat / "idescat").glob("codis*")))
    assert_frame_equal(commas, semicolons)
    assert (len(commas), (commas["area"] == "39").sum()) == (947, 9)
    provinces = {area: dict(Counter(rows["region"])) for area, rows in commas.groupby("area")}
    assert {area: counts for area, counts in provinces.items() if len(counts) > 1} == STRADDLING
    assert {area: max(counts, key=counts.get) for area, counts in provinces.items()} == {
        area: province for area, (_, province) in COMARQUES.items()
    }


def test_new_york(heat):
    visits = read_nyc(heat / "nyc/previous_years.csv")
    assert visits.groupby(visits["date"].dt.year)["events"].sum().tolist() == [530, 858, 830, 479, 665, 740, 504]


@pytest.mark.parametrize(
    ("country", "name", "reason"),
    [
        ("us", "census/acs_B19013_ca_counties.json", "not employment by industry"),
        ("catalonia", "idescat/ep17363cat.csv", "single years of age"),
        ("catalonia", "ine/format_sample_2021_diabetes_rows.csv", "row for heat"),
        ("catalonia", "ine/morbilidad2018.xlsx", "row for heat"),
        ("catalonia", "meteocat/4fb2-n3yi_variables_export.csv", "list of variables"),
        ("catalonia", "meteocat/cadtep/baic0029d.txt", "no temperatures"),
    ],
)
def test_files_that_only_show_a_format_are_refused(heat, country, name, reason):
    with pytest.raises(InputError, match=reason):
        load_heat([heat / name], country)

"""Each publisher's format, and the traps in it, on made-up files."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import heat_files as made
from support.heat_files import write

from qhealth.errors import InputError
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.meteocat import Station
from qhealth.sources.heat.nyc import read_nyc
from qhealth.sources.heat.stations import to_comarques

CDC_HEADER = '"StateFIPS","State","Year","Value","Data Comment",'


def rows(table):
    return table.fillna(-1).to_numpy().tolist()


def cdc_strata(year, values):
    strata = [f'"{age}""{sex}"' for age in "abcde" for sex in ("Male", "Female")]
    return "".join(f'"06","C","{year}","{value}","",,{name}\n' for value, name in zip(values, strata, strict=False))


def ine_record(province, discharge, diagnosis):
    return f"00000001281{province}2{discharge}{diagnosis}10700000000003{1:08}{'':8}\n"


def test_cdc_totals_need_every_stratum(tmp_path):
    whole, suppressed, short = ["1,200", *[1] * 9], ["Suppressed", *[1] * 9], [1] * 9
    text = CDC_HEADER + ',"Age Group""Sex"\n' + cdc_strata(2018, whole) + cdc_strata(2019, suppressed)
    events = load_heat([write(tmp_path, "hospital.csv", text + cdc_strata(2020, short))], "us").events
    assert rows(events) == [["06", 2018, 1209, 5, 9], ["06", 2019, -1, 5, 9], ["06", 2020, -1, 5, 9]]


def test_only_the_outcome_asked_for_is_read_and_a_users_totals_win(tmp_path):
    write(tmp_path, "deaths.csv", CDC_HEADER + '\n"06","C","2018","11","",\n')
    reply = made.cdc_reply(("06", "2018", "800", "0"), ("04", "2018", "0", "1"), ("41", "2018", "30", "0"))
    write(tmp_path, "hospitalizations.json", reply)
    assert load_heat([tmp_path], "us", "deaths").events["events"].tolist() == [11]
    write(tmp_path, "a.csv", "region,year,events\n41,2018,33\n")
    tables = load_heat([tmp_path], "us")
    assert rows(tables.events[["region", "events"]]) == [["04", -1], ["06", 800], ["41", 33]]
    assert "Rows of events in which a.csv overrules hospitalizations.json: 1." in tables.notes


def test_daymet_keeps_29_february_and_has_no_31_december_in_a_leap_year(tmp_path):
    text = made.daymet([2019, 2020]).replace("2019,2,0.2,", "2019,2,-9999,")
    climate = load_heat([write(tmp_path, "point_06001.csv", text)], "us").climate.set_index("date")
    assert climate["tmax_c"][["2019-12-31", "2020-02-29", "2020-12-30"]].tolist() == [36.5, 6, 36.5]
    assert climate.index[-1] == pd.Timestamp("2020-12-30")
    assert climate.index[climate["tmax_c"].isna()].tolist() == [pd.Timestamp("2019-01-02")]


def test_a_publishers_day_whose_minimum_is_above_its_maximum_is_missing(tmp_path):
    (tmp_path / "found").mkdir()
    (tmp_path / "found/linked").symlink_to(tmp_path / "real", target_is_directory=True)
    (tmp_path / "real").mkdir()
    write(tmp_path / "real", "06001.csv", made.daymet([2020]).replace("2020,2,0.2,", "2020,2,-5,"))
    tables = load_heat([tmp_path / "found"], "us")
    assert tables.climate[["tmax_c", "tmin_c"]].count().tolist() == [364, 364]
    assert "Days of an area with a missing or impossible maximum or minimum: 1." in tables.notes


def test_a_daymet_point_gets_the_county_whose_centre_it_is_and_no_other(tmp_path):
    write(tmp_path, "centres.txt", made.CENTRES)
    write(tmp_path, "a.csv", made.daymet([2020], 38.5004, -120.0003))
    write(tmp_path, "b.csv", made.daymet([2020], 37.6, -122.0))
    tables = load_heat([tmp_path], "us")
    assert list(tables.climate["area"].unique()) == ["06003", "37.6,-122.0"]
    assert any("b.csv" in note for note in tables.notes)


@pytest.mark.parametrize(
    ("name", "codes", "july_codes", "first_year"),
    [
        ("cc-est2019-agesex-35.csv", 12, range(3, 13), 2010),
        ("cc-est2020int-agesex-35.csv", 12, range(2, 12), 2010),
        ("cc-est2024-agesex-35.csv", 6, range(2, 7), 2020),
    ],
)
def test_census_year_codes_follow_the_vintage(tmp_path, name, codes, july_codes, first_year):
    people = load_heat([write(tmp_path, name, made.estimates(range(1, codes + 1)), "latin-1")], "us").population
    assert rows(people) == [
        ["35013", "35", year, 1000 + code, 500 + code, 500, 200 + code, 650, 150]
        for year, code in enumerate(july_codes, start=first_year)
    ]


def test_census_sentinels_are_missing_and_old_county_codes_become_new(tmp_path):
    reply = made.profile_reply([16, 1, 2, 3, *[1] * 10, "46", "113"], [*[-666666666] * 14, "6", "3"])
    employment = load_heat([write(tmp_path, "ACSDP5Y2014.json", reply)], "us").employment
    assert rows(employment) == [["06003", 2014, -1, -1, -1, -1], ["46102", 2014, 1, 2, 3, 10]]


def test_cadtep_series_are_averaged_by_comarca_without_summits(tmp_path):
    write(
        tmp_path, "a.txt", made.cadtep("VAL D'ARAN", "a", 900, [(2020, 7, 1, 0, 30, 20), (2020, 7, 2, 0, -999.9, 21)])
    )
    write(tmp_path, "b.txt", made.cadtep("VAL D'ARAN", "b", 1000, [(2020, 7, 1, 0, 28, 16)]))
    write(tmp_path, "c.txt", made.cadtep("VAL D'ARAN", "c", 2200, [(2020, 7, 1, 0, 15, 5)]))
    tables = load_heat([tmp_path], "catalonia")
    assert rows(tables.climate[["area", "tmax_c", "tmin_c"]].astype({"area": str})) == [["39", 29, 18], ["39", -1, 19]]
    assert any("C (2,200 m)" in note for note in tables.notes)


def test_aligning_stations_loses_no_day_of_little_range(tmp_path):
    overcast = (2020, 7, 2, 0, 20, 19.5)
    write(tmp_path, "a.txt", made.cadtep(code="a", rows=[(2020, 7, 1, 0, 34, 16), overcast]))
    write(tmp_path, "b.txt", made.cadtep(code="b", rows=[(2020, 7, 1, 0, 30, 20)]))
    assert rows(load_heat([tmp_path], "catalonia").climate[["tmax_c", "tmin_c"]]) == [[32, 18], [18, 18]]


def test_stations_that_come_and_go_put_no_step_in_their_comarca():
    rng = np.random.default_rng(0)
    dates = pd.date_range("2019-01-01", "2020-12-31")
    truth = rng.normal(20, 5, len(dates))
    # The offsets change with the month, and average zero.
    offsets = np.outer(dates.month / 6, [2, 1, -3])
    reports = rng.random(offsets.shape) < 0.6
    reports[:400, 2] = False
    days = pd.concat(
        pd.DataFrame({"station": code, "date": dates, "tmax_c": truth + offsets[:, i]})[reports[:, i]]
        for i, code in enumerate("abc")
    )
    table = to_comarques(days, {code: Station(code, code, "13", 10) for code in "abc"}, [])
    judged = table["date"].dt.month.to_numpy() > 2
    assert_allclose(table["tmax_c"][judged], truth[reports.any(axis=1)][judged], atol=1e-4)


@pytest.mark.parametrize(
    ("stations", "daily"),
    [
        (
            made.XEMA_STATIONS + "A3,Peak,41.5,1169,13\n",
            made.XEMA_HEADER
            + "A1,2022-07-13T00:00:00.000,1001,31.5,Representatiu\nA1,2022-07-13T00:00:00.000,1100,60,\n"
            "A1,2022-07-13T00:00:00.000,1002,25,No representatiu\nA1,2022-07-13T00:00:00.000,1200,1013,\n"
            "A3,2022-07-13T00:00:00.000,1001,20,\nA2,2022-07-13T00:00:00.000,1100,250,\n",
        ),
        (
            '"CODI_ESTACIO","NOM_ESTACIO","LATITUD","ALTITUD","CODI_COMARCA"\n'
            '"A1","Port","41,38943","7","13"\n"A3","Peak","41,5","1.169","13"\n',
            '"CODI_ESTACIO","DATA_LECTURA","CODI_VARIABLE","VALOR"\n'
            '"A1","13/07/2022","1.001","31,5"\n"A1","13/07/2022","1.100","60"\n"A3","13/07/2022","1.001","20"\n',
        ),
    ],
)
def test_both_of_xemas_dialects(tmp_path, stations, daily):
    write(tmp_path, "stations.csv", stations)
    write(tmp_path, "daily.csv", daily)
    climate = load_heat([tmp_path], "catalonia").climate.astype({"area": str})
    assert rows(climate) == [["13", pd.Timestamp("2022-07-13"), 31.5, -1, -1, -1, 60]]


def test_idescats_people_are_cut_at_18_and_65_and_split_over_provinces(tmp_path):
    dimensions = {"YEAR": ["2022"], "COM": ["13", "15", "TOTAL"], "AGE": [*made.AGES, "TOTAL"]}
    write(tmp_path, "people.json", made.json_stat(dimensions | {"SEX": ["M", "F", "TOTAL"], "CONCEPT": ["POP"]}))
    by_count = load_heat([tmp_path], "catalonia").population
    assert rows(by_count)[0] == ["13", "08", 2022, 202, 101, 101, 36, 94, 72]
    assert_allclose(by_count["pop_total"][1:], [202 * 11 / 17, 202 * 6 / 17])

    towns = {"14": ("089001", "259001"), "15": ("179002", "259002"), "24": ("089003",), "34": ("179004",)}
    listed = "".join(f"Comarca,{c},x\n" + "".join(f"Municipi,{m},y\n" for m in ms) for c, ms in towns.items())
    write(tmp_path, "codes.csv", "Nivell,Codi,Nom\n" + listed)
    dimensions = {"YEAR": ["2022"], "MUN": sum(towns.values(), ()), "SEX": ["TOTAL"]}
    write(tmp_path, "towns.json", made.json_stat(dimensions, [5, 5, 900, 100, 5, 5]))
    assert_allclose(load_heat([tmp_path], "catalonia").population["pop_total"], [202, 181.8, 20.2])

    write(tmp_path, "own.csv", by_count.iloc[[1]].to_csv(index=False))
    assert rows(load_heat([tmp_path], "catalonia").population[["area", "region"]]) == [["13", "08"], ["15", "17"]]


def test_idescats_jobs_are_yearly_means_and_sparse_cells_are_missing(tmp_path):
    dimensions = {"MONTH": ["2022M03", "2022M09"], "COM": ["01"], "SEC_ACTIV_G": ["A", "B-E", "F", "G-U"]}
    dataset = json.loads(made.json_stat(dimensions, {"1": 30, "2": 20, "3": 40, "5": 32, "6": 22, "7": 44}))
    dataset["dimension"]["SEC_ACTIV_G"]["category"]["index"] = {"G-U": 3, "A": 0, "F": 2, "B-E": 1}
    employment = load_heat([write(tmp_path, "jobs.json", json.dumps(dataset))], "catalonia").employment
    assert rows(employment) == [["01", 2022, -1, 21, 31, 42]]


def test_ine_counts_heat_in_both_coding_eras_by_province_of_residence(tmp_path):
    records = [("08", "140701", "9920"), ("08", "140102", "992 "), ("08", "140701", "9910"), ("17", "140701", "4280")]
    records += [("28", "140701", "9920"), ("08", "160801", "T675")]
    path = write(tmp_path, "datos.txt", "".join(ine_record(*record) for record in records))
    events = load_heat([path], "catalonia").events
    assert rows(events) == [["08", 2014, 2, 1, 12], ["08", 2016, 1, 1, 12], ["17", 2014, 0, 1, 12]]


def test_new_yorks_columns_and_dates_vary(tmp_path):
    path = write(tmp_path, "nyc.csv", "HEAT_ED_VISIT_COUNT,END_DATE,MAX_DAILY_TEMP\n9,7/20/21,95\n1,7/2/21,77\n")
    assert rows(read_nyc(path)) == [
        ["NYC", pd.Timestamp("2021-07-02"), 1, 1, 25],
        ["NYC", pd.Timestamp("2021-07-20"), 9, 1, 35],
    ]


@pytest.mark.parametrize(
    ("country", "name", "text", "message"),
    [
        ("us", "data_1.csv", CDC_HEADER + '\n"06","C","2018","11","",\n', "do not say what they count"),
        ("us", "hosp.csv", CDC_HEADER + '\n"06","C","2018","2.1","",\n', "whole number"),
        ("us", "hosp.csv", CDC_HEADER + ',"Age Group""Sex"\n' + cdc_strata(2018, [1, 1]), "every age group"),
        ("us", "hosp.csv", CDC_HEADER + "\n", "no rows"),
        ("us", "p.csv", made.daymet([2020])[:-12], "cut short"),
        ("us", "p.csv", made.daymet([2020]).replace("tmin", "prcp"), "no column for tmin"),
        ("us", "p.csv", made.daymet([2020]).replace("2020,2,0.2", "2020,2,99"), "row 6: 99 °C"),
        ("us", "people.csv", made.estimates(range(1, 13)), "own name back"),
        ("us", "cc-est2024-agesex-35.csv", made.estimates(range(1, 13)), "named for 2024"),
        ("us", "dp03.json", made.profile_reply(), "does not say its year"),
        ("us", "dp03_2019.json", made.profile_reply([99, *[1] * 13, "06", "001"]), "not the sum"),
        ("us", "dp03_2019.json", made.profile_reply()[:-9], "not whole JSON"),
        ("us", "weather.csv", "area,date,tmax_c,tmn_c\n06001,2020-07-01,30,18\n", "misspelt as 'tmn_c'"),
        ("catalonia", "c.txt", made.cadtep("ATLANTIS"), "ATLANTIS"),
        ("catalonia", "c.txt", made.cadtep(rows=[(2021, 2, 29, 0, 9, 1)]), "row 8.*not a day of that month"),
        ("catalonia", "x.csv", made.XEMA_HEADER + "A1,2022-07-13,1001,30,\n", "list of stations"),
        ("catalonia", "i.txt", ine_record("08", "140701", "9920") + "0000000228108\n", "line 2"),
        ("catalonia", "i.json", made.json_stat({"YEAR": ["2022"], "COM": ["01"]}, [1, 2]), "not a JSON-stat table"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_file_stops_the_load_even_in_a_folder(tmp_path, country, name, text, message):
    write(tmp_path, name, text)
    with pytest.raises(InputError, match=message):
        load_heat([tmp_path], country)


@pytest.mark.parametrize(
    ("country", "text", "reason"),
    [
        ("us", "A note to myself.\n", "no publisher's format"),
        ("us", "", "is empty"),
        ("us", '"StateFIPS","CountyFIPS","Year","Value"\n"06","06001","2018","3"\n', "split by 'countyfips'"),
        ("us", "SUMLEV,STATE,COUNTY,AGEGRP,TOT_POP\n", "count from age 18"),
        ("catalonia", "1" * 80, "not INE's layout"),
        ("catalonia", made.XEMA_HEADER + "A1,2022-07-13T10:30:00,32,30,\n", "none of XEMA's daily variables"),
        ("catalonia", made.json_stat({"YEAR": ["2022"], "COM": ["01"], "AGE": ["Y000_015"], "SEX": "MF"}), "cut at 18"),
    ],
    ids=lambda value: value[:24],
)
def test_a_file_of_no_use_is_refused_if_named_and_noted_if_found(tmp_path, country, text, reason):
    path = write(tmp_path, "hospitalizations.txt", text)
    assert reason in load_heat([tmp_path], country).notes[0]
    with pytest.raises(InputError, match=reason):
        load_heat([path], country)

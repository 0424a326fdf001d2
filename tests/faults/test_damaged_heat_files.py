"""However a publisher's file is damaged, it gives sound tables or a message."""

import gzip
import json
import os

import numpy as np
import pandas as pd
import pytest
from support import heat_files as made
from support.damage import SEEDS, damaged

from qhealth.errors import InputError
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.tables import LAYOUTS

PEOPLE = {"YEAR": ["2022"], "COM": ["15"], "AGE": [*made.AGES[:66], "Y_GE066"], "SEX": ["M", "F"]}
JOBS = {"MONTH": ["2022M03"], "COM": ["01"], "SEC_ACTIV_G": ["A", "B-E", "F", "G-U"]}
TOWNS = {"YEAR": ["2022"], "MUN": ["089001", "259001"], "SEX": ["TOTAL"]}
PROFILE = ",".join(["GEO_ID", *made.INDUSTRIES]) + "\n0500000US06001,16,1,2,3" + ",1" * 10 + "\n"
US = {
    "hospital.csv": '"StateFIPS","State","Year","Value","Data Comment",\n"06","C","2018","11","",\n',
    "hospital.json": made.cdc_reply(("06", "2018", "800", "0"), ("04", "2018", "0", "1")),
    "06001.csv": made.daymet([2020], days=3),
    "centres.txt": made.CENTRES,
    "cc-est2021-agesex-35.csv": made.estimates([1, 2, 3]),
    "dp03_2019.csv": PROFILE,
    "dp03_2019.json": made.profile_reply(),
}
CATALONIA = {
    "cadtep.txt": made.cadtep(rows=[(2020, 7, 1, 0, 30, 20), (2020, 7, 2, 0, 31, 21)]),
    "stations.csv": made.XEMA_STATIONS,
    "daily.csv": made.XEMA_HEADER + "A1,2022-07-13,1001,31.5,\nA1,2022-07-13,1002,21,\nA2,2022-07-13,1001,30,\n",
    "codes.csv": made.CODE_LIST,
    "people.json": made.json_stat(PEOPLE),
    "jobs.json": made.json_stat(JOBS),
    "towns.json": made.json_stat(TOWNS),
    "ine.txt": f"00000001281082140701992010700000000003{1:08}{'':8}\n" * 2,
}
# These are used only together.
BESIDE = {
    "daily.csv": "stations.csv",
    "stations.csv": "daily.csv",
    "codes.csv": "towns.json",
    "towns.json": "codes.csv",
}


@pytest.mark.parametrize("name", [*US, *CATALONIA])
def test_a_damaged_file_gives_possible_values_or_a_message(name, tmp_path):
    country, files = country_of(name), US | CATALONIA
    paths = [made.write(tmp_path, each, files[each]) for each in (name, BESIDE.get(name)) if each]
    load_heat(paths, country)
    for seed in SEEDS:
        paths[0].write_bytes(damaged(files[name].encode(), f"{name} {seed}"))
        assert_sound_or_refused(paths, country)


def assert_sound_or_refused(paths, country):
    try:
        tables = load_heat(paths, country)
    except InputError as error:
        assert any(path.name in str(error) for path in paths)  # noqa: PT017
        return
    for layout in LAYOUTS:
        table = getattr(tables, layout.name)
        assert not table.duplicated(list(layout.keys)).any()
        assert table[list(layout.keys)].notna().all(axis=None)
        for column in layout.values:
            values = table[column.name].dropna()
            assert (np.isfinite(values) & values.between(*column.limits)).all()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("hospital.csv", '"11"', "1e39", "outside the possible range"),
        ("hospital.json", '"tableResult"', '"tableResult": 3, "other"', "with no rows"),
        ("hospital.json", '"800"', "[" * 100_000, "not whole JSON"),
        ("06001.csv", "-122.0", "-122.0.5", "line of coordinates"),
        ("cc-est2021-agesex-35.csv", "1002", "1e39", "outside the possible range"),
        ("jobs.json", "1.0", "Infinity", "a count above"),
        ("jobs.json", "2022M03", "M03", "MONTH that names no year"),
        ("jobs.json", '"B-E"', '"A"', "repeats a code"),
        ("people.json", "2022", "x", "YEAR that names no year"),
    ],
    ids=lambda value: value[:24],
)
def test_faults_that_a_longer_search_finds(name, old, new, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_heat([made.write(tmp_path, name, (US | CATALONIA)[name].replace(old, new))], country_of(name))


def test_a_file_past_its_limit_is_refused_before_it_is_parsed(tmp_path):
    for name, megabytes in {"ine.txt": 1025, "hospital.json": 257, "06001.csv": 33}.items():
        # Sparse, past the start by which it is recognised.
        os.truncate(path := made.write(tmp_path, name, (US | CATALONIA)[name] * 1000), megabytes << 20)
        with pytest.raises(InputError, match=f"over {megabytes - 1:,} MB"):
            load_heat([path], country_of(name))
    (path := tmp_path / "06001.csv.gz").write_bytes(
        gzip.compress(US["06001.csv"].encode()) + gzip.compress(bytes(1 << 20)) * 10_000
    )
    with pytest.raises(InputError, match="over 32 MB"):
        load_heat([path], "us")


def test_a_small_file_cannot_name_a_vast_table(tmp_path):
    cube = json.loads(made.json_stat(JOBS, {}))
    for dimension in cube["dimension"].values():
        dimension["category"]["index"] = list(map(str, range(1000)))
    with pytest.raises(InputError, match="1,000,000,000 cells"):
        load_heat([made.write(tmp_path, "jobs.json", json.dumps(cube))], "catalonia")


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("days.csv.gz", pd.DataFrame.to_csv, "cannot be read.*[Tt]runcated"),
        ("days.parquet", pd.DataFrame.to_parquet, "cannot be read as a table"),
        ("days.xlsx", pd.DataFrame.to_excel, "not a whole Excel workbook"),
    ],
)
def test_a_users_table_that_is_cut_short_stops_the_load(name, save, message, tmp_path):
    # Longer than the start by which text is recognised.
    dates = pd.date_range("2000-01-01", periods=2 if name.endswith("xlsx") else 5000)
    save(pd.DataFrame({"area": "06001", "date": dates, "tmax_c": 30, "tmin_c": 18}), path := tmp_path / name)
    assert len(load_heat([tmp_path], "us").climate) == len(dates)
    os.truncate(path, path.stat().st_size * 9 // 10)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_heat([tmp_path], "us")


def test_a_users_table_past_its_limit_is_refused_before_it_is_parsed(tmp_path):
    for name, megabytes in {"days.csv": 8193, "days.xlsx": 1025}.items():
        text = "area,date,tmax_c,tmin_c\n" + "06001,2020-07-01,30,18\n" * 2000
        os.truncate(path := made.write(tmp_path, name, text), megabytes << 20)
        with pytest.raises(InputError, match=f"over {megabytes - 1:,} MB"):
            load_heat([path], "us")


def country_of(name):
    return "us" if name in US else "catalonia"

"""Users' own tables: the same result however they were saved, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from support.heat_files import write

from qhealth.errors import InputError
from qhealth.sources.heat import cells
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.tables import CLIMATE, EMPLOYMENT, EVENTS, OBSERVED, POPULATION
from qhealth.sources.heat.tidy import read_tidy
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_values import parse_columns

WEATHER = "area,date,tmax_c,tmin_c\n"
PEOPLE = "area,region,year,pop_total,pop_male,pop_female,pop_age_0_17,pop_age_18_64,pop_age_65_plus\n"
JOBS = "area,year,sector_agriculture,sector_construction,sector_industry,sector_services\n"
CLEAN = WEATHER + "06001,2020-07-01,30.5,18\n06001,2020-07-13,31,\n06003,2020-07-01,25,9.5\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Weather\n\n Area ;DATE;Tmax C;tmin_c\n6003;01/07/2020;25;9,5\n6001;13/07/2020;31;NA\n6001;1/7/2020;30,5;18\n",
        WEATHER + "6001.0,7/1/20,30.5,18\n6001.0,7/13/20,31,-9999\n6003.0,7/1/20,25,9.5\n6003.0,7/1/20,25,9.5\n",
        WEATHER + '"6,001",2020-07-01,30.5,18\n6.001,2020-07-13,31,\n6\u00a0003,2020-07-01,25,9.5\n',
        WEATHER + "06001,20200701,30.5,18\n06001,20200713,31,-999.9\n06003,20200701,25,9.5\n",
        WEATHER + "06001,1 Jul 2020 00:00,30.5,18\n06001,13 Jul 2020 00:00,31,..\n06003,1 Jul 2020 00:00,25,9.5\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = read_tidy(write(tmp_path, "weather.csv", text), CLIMATE)
    expected = {
        "area": ["06001", "06001", "06003"],
        "date": pd.to_datetime(["2020-07-01", "2020-07-13", "2020-07-01"]),
        "tmax_c": [30.5, 31, 25],
        "tmin_c": [18, np.nan, 9.5],
    }
    assert_frame_equal(table, CLIMATE.typed(pd.DataFrame(expected)))


@pytest.mark.parametrize("as_dates", [lambda dates: dates, lambda dates: dates.dt.date])
def test_parquet_with_numbers_for_codes_reads_like_text(tmp_path, as_dates):
    clean = read_tidy(write(tmp_path, "weather.csv", CLEAN), CLIMATE)
    typed = clean.assign(area=clean["area"].astype(int), date=as_dates(clean["date"])).fillna({"tmin_c": -999.9})
    typed.to_parquet(tmp_path / "weather.parquet")
    assert_frame_equal(load_heat([tmp_path / "weather.parquet"], "us").climate, clean)


def test_the_tables_that_loading_gives_can_be_loaded_again(tmp_path):
    clean = read_tidy(write(tmp_path, "weather.csv", CLEAN), CLIMATE)
    clean.to_parquet(tmp_path / "again.parquet")
    assert_frame_equal(read_tidy(tmp_path / "again.parquet", CLIMATE), clean)


@pytest.mark.parametrize(
    ("layout", "text", "message"),
    [
        (CLIMATE, WEATHER + "01,2020-07-01,95,70\n", "row 2, column tmax_c.*outside the possible range"),
        (CLIMATE, WEATHER + "01,2020-07-01,18,30\n", "above that day's tmax_c"),
        (CLIMATE, WEATHER + "01,01/07/2020,30,18\n", "day or the month first"),
        (CLIMATE, WEATHER + "01,2020-07-01,30,18\n01,2020-02-30,30,18\n", "row 3.*is not a date"),
        (CLIMATE, WEATHER + "01,2020-07-01,30,18\n1,2020-07-01,31,18\n", "row 3.*repeats an earlier row"),
        (CLIMATE, WEATHER + ",2020-07-01,30,18\n", "is not a code"),
        (CLIMATE, WEATHER + "01,2020-07-01,hot,18\n01,2020-07-02,hot,18\n", "'hot' is not a number.* 1 more"),
        (CLIMATE, "area,date,tmax_c,tmin_c,vp_pa\n01,2020-07-01,30,18,21\n", "hPa"),
        (CLIMATE, "area,date,tmax_c,tmin_c,rh_pct\n01,2020-07-01,30,18,0.6\n", "per cent"),
        (CLIMATE, WEATHER, "no rows"),
        (EMPLOYMENT, JOBS + "01,2020,inf,2,3,4\n", "outside the possible range"),
        (POPULATION, PEOPLE + "01,43,2020,1000,500,500,20,60,20\n", "not the sum of pop_age_0_17"),
        (EMPLOYMENT, JOBS + "01,20,1,2,3,4\n", "is not a year"),
        (EVENTS, "region,year,events\n08,2020,2\nTotal,2020,2\n", "'Total' is not a code"),
        (EVENTS, "region,year,events\n06,2020,2.5\n", "whole number"),
        (EVENTS, "region,year,events\n06,2020,-1\n", "outside the possible range"),
        (EVENTS, "region,year,events,first_month,last_month\n06,2020,2,9,5\n", "after last_month"),
        (EVENTS, "region,year,events,first_month\n06,2020,2,5\n", "both first_month and last_month"),
        (EVENTS, "region,year,events\n08,2020,2\n", "US states or Catalan provinces"),
        (OBSERVED, "area,date,events\n01,2020-07-06,2\n01,2020-07-13,2\n", "week_start"),
        (OBSERVED, "area,week_start,events\n01,2020-07-06,2\n01,2020-07-10,2\n", "row 2.*overlaps"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, layout, text, message):
    with pytest.raises(InputError, match=message):
        read_tidy(write(tmp_path, "table.csv", text), layout)


def test_totals_carry_the_months_that_they_count(tmp_path):
    write(tmp_path, "a.csv", "region,year,events\n6,2020,Suppressed\n6,2021,0\n")
    write(tmp_path, "b.csv", "region,year,events\n8,2020,5\n43,2020,<5\n")
    write(tmp_path, "c.csv", "region,year,events,first_month,last_month,country\n08,2020,7,6,8,US\n")
    us, catalonia = (load_heat([tmp_path], country).events.fillna(-1) for country in ("us", "catalonia"))
    assert us.to_numpy().tolist() == [["06", 2020, -1, 5, 9], ["06", 2021, 0, 5, 9], ["08", 2020, 7, 6, 8]]
    assert catalonia.to_numpy().tolist() == [["08", 2020, 5, 1, 12], ["43", 2020, -1, 1, 12]]


def test_all_of_spains_provinces_are_not_taken_for_states(tmp_path):
    write(tmp_path, "spain.csv", "region,year,events\n06,2020,1\n08,2020,5\n43,2020,2\n")
    assert (len(load_heat([tmp_path], "catalonia").events), len(load_heat([tmp_path], "us").events)) == (3, 0)


def test_codes_that_fit_both_countries_follow_the_other_files(tmp_path):
    write(tmp_path, "events.csv", "region,year,events\n08,2020,5\n")
    write(tmp_path, "barcelona.csv", PEOPLE + "13,08,2020,100,50,50,20,60,20\n")
    assert (len(load_heat([tmp_path], "catalonia").events), len(load_heat([tmp_path], "us").events)) == (1, 0)
    write(tmp_path, "denver.csv", PEOPLE + "08031,08,2020,100,50,50,20,60,20\n")
    with pytest.raises(InputError, match="Add a column `country`"):
        load_heat([tmp_path], "us")


def test_observed_counts_are_daily_or_weekly(tmp_path):
    write(tmp_path, "daily.csv", "area,date,events\nQueens,2020-07-01,2\nQueens,2020-07-02,\n")
    write(tmp_path, "weekly.csv", "area,week_start,events\n6001,2020-07-06,9\n6001,2020-07-13,0\n")
    observed = load_heat([tmp_path], "us").observed.fillna(-1)
    assert observed[["area", "events", "days"]].to_numpy().tolist() == [
        ["06001", 9, 7],
        ["06001", 0, 7],
        ["Queens", 2, 1],
        ["Queens", -1, 1],
    ]


def test_one_table_may_hold_both_countries(tmp_path):
    path = write(tmp_path, "weather.csv", CLEAN + "13,2020-07-01,29,22\n")
    assert list(load_heat([path], "us").climate["area"].cat.categories) == ["06001", "06003"]
    assert list(load_heat([path], "catalonia").climate["area"].cat.categories) == ["13"]


def test_a_users_tables_may_overlap_but_not_disagree(tmp_path):
    write(tmp_path, "a.csv", CLEAN)
    write(tmp_path, "b.csv", WEATHER + "06003,2020-07-01,25,9.5\n06001,2020-07-01,,\n06001,2020-06-30,20,10\n")
    assert load_heat([tmp_path], "us").climate["tmax_c"].tolist() == [20, 30.5, 31, 25]
    write(tmp_path, "c.csv", WEATHER + "06001,2020-07-01,32,18\n")
    with pytest.raises(InputError, match=r"a\.csv and c\.csv give different climate for area 06001, date 2020-07-01\."):
        load_heat([tmp_path], "us")


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(*[st.sampled_from(["1,5", "-3", "20", "", "7,25", "NA"])] * 2), min_size=1, max_size=12))
def test_parsing_distinct_cells_equals_parsing_them_all(rows):
    table = pd.DataFrame(rows, columns=["tmax_c", "tmin_c"], index=range(5, 5 + len(rows)))
    file = TableFile("made-up.csv", table, ";")
    assert_frame_equal(cells.numbers(file, CLIMATE.values), parse_columns(file, CLIMATE.values))


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, startrow=2)
    return path


def test_a_workbook_gives_a_table_from_each_sheet(tmp_path):
    texts = {
        "climate": CLEAN,
        "population": PEOPLE + "06001,06,2020,100,50,50,20,60,20\n",
        "employment": JOBS + "06001,2020,1,2,3,<5\n",
        "events": "region,year,events\n06,2020,7\n",
        "observed": "area,date,events\n06001,2020-07-01,2\n",
    }
    paths = [write(tmp_path, f"{name}.csv", text) for name, text in texts.items()]
    # As Excel takes them in: codes as numbers, and dates as dates.
    sheets = {path.stem: pd.read_csv(path, parse_dates=["date"] * ("date" in texts[path.stem])) for path in paths}
    (folder := tmp_path / "excel").mkdir()
    workbook(folder / "all.xlsx", about=pd.DataFrame({"source": ["made up"]}), **sheets)
    write(folder, "~$all.xlsx", "who has it open")
    expected, tables = load_heat(paths, "us"), load_heat([folder], "us")
    for name in texts:
        assert len(getattr(tables, name))
        assert_frame_equal(getattr(tables, name), getattr(expected, name))


def test_a_workbook_that_is_doubtful_is_refused_with_the_cause(tmp_path):
    days = pd.read_csv(write(tmp_path, "weather.csv", CLEAN))
    stations = pd.DataFrame({"codi_estacio": ["A1"], "codi_comarca": 13})
    for sheets, message in [
        ({"north": days, "south": days}, "a table in each of the sheets"),
        ({"days": days.rename(columns={"tmin_c": "tmn_c"})}, "misspelt as 'tmn_c'"),
        ({"days": days.assign(tmax_c=95)}, "row 4, column tmax_c"),
        ({"list": stations}, "Give it as it came"),
    ]:
        with pytest.raises(InputError, match=message):
            load_heat([workbook(tmp_path / "book.xlsx", **sheets)], "us")


def test_a_file_with_the_columns_of_two_tables_gives_both(tmp_path):
    write(tmp_path, "days.csv", "area,region,year,date,tmax_c,tmin_c,events\n06001,06,2020,2020-07-01,30,18,4\n")
    header = PEOPLE.strip() + JOBS.removeprefix("area,year")
    write(tmp_path, "people.csv", header + "06001,06,2020,100,50,50,20,60,20,1,2,3,4\n")
    tables = load_heat([tmp_path], "us")
    assert (tables.climate["tmax_c"].item(), tables.observed["events"].item(), len(tables.events)) == (30, 4, 0)
    assert (tables.population["pop_total"].item(), tables.employment["sector_services"].item()) == (100, 4)
    assert "days.csv is read as climate and as observed." in tables.notes


def test_a_repeat_is_seen_across_the_parts_in_which_order_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr("qhealth.sources.heat.merge._ROWS_AT_ONCE", 3)
    with pytest.raises(InputError, match=r"row 5.*repeats an earlier row"):
        read_tidy(write(tmp_path, "weather.csv", CLEAN + "06003,2020-07-01,26,9.5\n"), CLIMATE)

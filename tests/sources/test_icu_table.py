import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from qhealth.errors import InputError
from qhealth.sources.giveaway import sign_of_giving_away
from qhealth.sources.icu_choice import TableSettings
from qhealth.sources.icu_table import read_cohort


@pytest.fixture
def table(made_up_cohort):
    return made_up_cohort[["stay_id", "age", "gender", "care_unit", "ventilated", "lactate_max", "died"]].head(600)


@pytest.fixture
def read(tmp_path):
    def read(table, to_csv=None, **settings):
        table.to_csv(tmp_path / "t.csv", index=False, **to_csv or {})
        return read_cohort(tmp_path / "t.csv", TableSettings(**{"outcome": "died"} | settings))

    return read


def kinds(cohort):
    return {column.name: column.kind for column in cohort.inputs}


def test_each_column_takes_its_role(read, table):
    table = table.assign(status=table.pop("died").map({0: "Alive", 1: "Dead"}))
    roles = {"severity_score": "lactate_max", "subgroups": ["gender", "age"], "ignore": ["gender"]}
    cohort = read(table, outcome="status", event="dead", **roles)
    assert kinds(cohort) == {"age": "number", "care_unit": "category", "ventilated": "flag"}
    assert [column.name for column in (cohort.severity_score, *cohort.subgroups)] == ["lactate_max", "gender", "age"]
    dead = table[table["status"] == "Dead"]
    assert sorted(cohort.table.query("died == 1")["age"]) == sorted(dead["age"])
    assert cohort.table["subject_id"].is_unique


def test_order_and_dialect_have_no_effect(read, table):
    clean = read(table, patient_id="stay_id")
    saved = table.sample(frac=1, random_state=0).iloc[:, ::-1].astype({"stay_id": float})
    other = read(saved, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}, patient_id="stay_id")
    assert other.inputs == clean.inputs
    pd.testing.assert_frame_equal(other.table, clean.table)


def test_what_cannot_be_an_input_is_left_out_by_name(read, table, capsys):
    row = np.arange(600)
    extra = {"number": row * 3, "note": [f"seen by {k}" for k in row], "hospital": "one", "empty": None}
    extra["admitted"] = pd.date_range("2020-01-01", periods=600)
    assert kinds(read(table.assign(**extra))) == kinds(read(table))
    said = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Left out")]
    assert all(name in " ".join(said) for name in [*extra, "stay_id"])
    assert "number" in kinds(read(table.assign(number=row), numbers=["number"]))


def test_a_rare_value_stays_a_level_so_that_its_rows_can_be_scored(read, table):
    cohort = read(table.assign(gender=["X", *table["gender"][1:]]))
    assert next(column.levels for column in cohort.inputs if column.name == "gender") == ("F", "M", "X")


def test_a_no_break_space_makes_no_new_level(read, table):
    wards = np.resize(["ward 1", "Ward\u00a01", "ward 2"], 600)
    assert read(table.assign(ward=wards)).table["ward"].nunique() == 2


def test_a_patient_is_one_patient_however_the_id_is_spelt(read, table):
    ids = [spelling.format(k) for k in range(200) for spelling in ("{}", "00{}", "{}.0")]
    assert set(read(table.assign(chart=ids), patient_id="chart").table["subject_id"].value_counts()) == {3}


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"patient_id": np.arange(600) // 2}, {}, "patient_id looks like an identifier, and its values repeat"),
        ({"Patient No": np.arange(600) // 2}, {}, "Patient No looks like an identifier"),
        ({"chart": [None, *range(599)]}, {"patient_id": "chart"}, "row 2, column chart: an empty cell is no patient"),
        ({"died": 0}, {}, "an outcome has two values, and this has 1"),
        ({"ratio": [np.inf] * 590 + [*range(2, 12)]}, {}, "row 2, column ratio: 'inf' is outside the possible range"),
        ({"ratio": [*range(599), 8.9e307]}, {}, "row 601, column ratio: .* leave a missing value empty"),
        ({}, {"ignore": ["lactate_mx"]}, "no column for lactate_mx"),
        ({}, {"outcome": "ventilated"}, "keeps the name died for itself"),
        ({}, {"severity_score": "gender"}, "column gender: '.' is not a number"),
        ({"score": 3}, {"severity_score": "score"}, "severity score score never varies"),
        ({}, {"subgroups": ["stay_id"]}, "column stay_id: a category may have 100 values"),
        ({}, {"ignore": ["age", "gender", "care_unit", "ventilated", "lactate_max"]}, "no column left"),
        ({f"c{k}": np.char.add("v", (np.arange(600) % 99).astype(str)) for k in range(11)}, {}, "limit is 1,000"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, table, change, settings, message):
    with pytest.raises(InputError, match=message):
        read(table.assign(**change), **settings)


def test_a_table_far_too_wide_is_refused_before_its_columns_are_examined(read):
    wide = pd.DataFrame(np.arange(2)[:, None].repeat(2001, axis=1)).add_prefix("gene").assign(died=[0, 1])
    with pytest.raises(InputError, match="2,001 columns to learn from, and the limit is 1,000"):
        read(wide)


def test_inf_among_words_is_a_level(read, table):
    assert kinds(read(table.assign(wall=["inf", "inf", "ant"] * 200)))["wall"] == "category"


def test_a_column_has_one_role():
    with pytest.raises(ValidationError, match="y is named twice"):
        TableSettings(outcome="y", subgroups=["y"])


GIVEAWAYS = {
    "a copy": lambda died, rng: died,
    "a copy with slips": lambda died, rng: died ^ (rng.random(len(died)) < 0.03),
    "a ticked box": lambda died, rng: np.where(died, "x", None),
    "a cause, where known": lambda died, rng: np.where(died & (rng.random(len(died)) < 0.4), died * 7, np.nan),
    "a day of death": lambda died, rng: np.where(died, rng.integers(1, 90, len(died)), -1),
    "a destination": lambda died, rng: np.where(rng.random(len(died)) < 0.5, None, np.where(died, "morgue", "home")),
    "one telling value": lambda died, rng: np.where(died & (rng.random(len(died)) < 0.5), "expired", "ward"),
    "a survivor's weight": lambda died, rng: np.where(died, np.nan, rng.normal(70, 9, len(died))),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_column_that_gives_the_outcome_away_stops_the_run_by_name(read, table, kind):
    table = table.assign(later=GIVEAWAYS[kind](table["died"].to_numpy(), np.random.default_rng(0)))
    with pytest.raises(InputError, match=r"t.csv: later gives the outcome away"):
        read(table)


def test_a_suspect_column_can_be_ignored_or_trusted(read, table):
    table = table.assign(later=table["died"])
    assert "later" not in kinds(read(table, ignore=["later"]))
    assert "later" in kinds(read(table, trusted=["later"]))


def test_a_number_that_all_but_separates_the_outcomes_is_suspect_for_its_auroc():
    outcome = pd.Series(np.arange(2000) % 2)
    values = pd.Series(np.random.default_rng(0).normal(3 * outcome))
    assert sign_of_giving_away(values, outcome) == "it alone reaches an AUROC of 0.98"


def test_ids_that_are_left_out_do_not_count_as_repeated(read, table):
    assert len(read(table.assign(mrn=[None, None, *range(598)])).table) == 600


def test_an_honest_predictor_is_seldom_suspected():
    rng, outcome = np.random.default_rng(0), pd.Series(np.arange(400) < 80).astype(int)
    strong = [rng.normal(1.4 * outcome) for _ in range(100)]
    sparse = [np.where(rng.random(400) < 0.02, rng.random(400), np.nan) for _ in range(20)]
    assert sum(bool(sign_of_giving_away(pd.Series(values), outcome)) for values in strong + sparse) <= 2


def test_of_challenge_2012s_columns_only_survival_is_suspect(open_data):
    folder = open_data / "challenge-2012"
    outcomes = pd.concat(pd.read_csv(folder / f"Outcomes-{name}.txt") for name in "ab").reset_index(drop=True)
    died = outcomes.pop("In-hospital_death")
    assert [name for name, values in outcomes.items() if sign_of_giving_away(values, died)] == ["Survival"]


def test_indo_rct_is_read_whole(open_data):
    cohort = read_cohort(open_data / "tables/indo_rct.csv", TableSettings(outcome="outcome", ignore=["bleed"]))
    assert len(cohort.inputs) == 30
    assert cohort.table.groupby("rx")["died"].agg(["sum", "size"]).to_numpy().tolist() == [[52, 307], [27, 295]]

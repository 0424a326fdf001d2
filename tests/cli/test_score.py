"""The ways into and out of `qhealth score`."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.fitted import fitted
from support.patients import INPUTS
from support.stage_code import ROOT

from qhealth.cli import csv_text
from qhealth.cli.score_table import print_scores
from qhealth.models.bundle import RiskModel
from qhealth.models.linear import Linear
from qhealth.sources import table_file

LEAK = ROOT / "tests/leak/format_1"
HEAT = ROOT / "tests/models/saved_heat_models"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "src")}
NAMES = [column.name for column in INPUTS]
WRITERS = {
    "rows.tsv": lambda rows, path: rows.to_csv(path, sep="\t", index=False),
    "rows.txt": lambda rows, path: rows.to_csv(path, sep=";", decimal=",", na_rep="NA", index=False),
    "rows.parquet": lambda rows, path: rows.set_index("stay_id").to_parquet(path),
    "rows.json": lambda rows, path: rows.to_json(path, orient="records"),
    "rows.jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    "columns.json": lambda rows, path: rows.to_json(path),
    "rows.xlsx": lambda rows, path: rows.to_excel(path, index=False, startrow=2, startcol=1, na_rep="NA"),
}


@pytest.fixture
def rows(made_up_cohort):
    return made_up_cohort.head(12)


def table(text):
    return pd.read_csv(io.StringIO(text))


def settings(values):
    return [part for name, value in values.items() for part in ("--set", f"{name}={value}")]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_scores_from_a_file_or_a_pipe(name, qhealth, score, rows):
    expected = score(rows)
    WRITERS[name](rows, name)
    assert qhealth("score", "model", name) == expected
    assert qhealth("score", "model", "-", stdin=Path(name).read_bytes()) == expected


def test_every_output_holds_the_same_scores(score, rows):
    expected = fitted("logistic").risk(rows)
    for name, read in {"out.csv": pd.read_csv, "out.JSON": pd.read_json, "out.parquet": pd.read_parquet}.items():
        assert score(rows, "-o", name) == ""
        assert_allclose(read(name)[["stay_id", "risk"]].astype(float), np.c_[rows["stay_id"], expected])
    assert_allclose([row["risk"] for row in json.loads(score(rows, "--format", "json"))], expected)
    assert "must end in" in score(rows, "-o", "out.xls", succeeds=False)
    assert "Leave out --format" in score(rows, "-o", "out.csv", "--format", "json", succeeds=False)
    assert "not for a terminal" in score(rows, "--format", "parquet", terminal=True, succeeds=False)
    assert "is the input" in score(rows, "-o", "model/manifest.json", succeeds=False)


def test_one_patient_can_be_set_and_nothing_is_left_out_quietly(qhealth, model, made_up_cohort):
    row = made_up_cohort.dropna().head(1)
    values = row[NAMES].iloc[0].to_dict()
    scores = table(qhealth("score", model, *settings(values | {"MRN": "a7", "ward": 3})))
    assert list(scores.loc[0, ["MRN", "imputed"]]) == ["a7", 0]
    assert_allclose(scores["risk"], fitted("logistic").risk(row))

    del values["age"]
    assert list(table(qhealth("score", model, *settings(values)))["imputed"]) == [1]
    assert "No value is given for age." in qhealth.notes
    for arguments, message in (
        (settings(values | {"agee": 60}), "no input named 'agee'. Is it a misspelt age?"),
        (settings(values | {"age": 600}), "column age: '600' is outside the possible range"),
        (settings(values | {"age": 60, "Age": 61}), "more than one column named age"),
        (settings({"age": 60}), "each needs at least 2 of the model's 8 inputs, and the fullest has 1"),
        (["--set", "age"], "NAME=VALUE"),
        (["rows.csv", "--set", "age=60"], "not both"),
        ([], "standard input is empty"),
    ):
        assert message in qhealth("score", model, *arguments, succeeds=False)


def test_other_columns_are_copied_on_request(score, rows):
    scores = table(score(rows.assign(Ward="north"), "--id", "ward", "--id", "age"))
    assert list(scores.columns[:4]) == ["stay_id", "age", "ward", "risk"]
    copied = score(rows.assign(age="064"), "--id", "age")
    assert copied.splitlines()[1].split(",")[1] == "064"
    assert "has no column for bed" in score(rows, "--id", "bed", succeeds=False)
    assert "a column risk of their own" in score(rows.assign(risk=1), "--id", "risk", succeeds=False)


def test_a_level_that_training_never_had_is_outside_its_range(qhealth, made_up_cohort):
    usual = fitted("logistic")
    train = made_up_cohort[made_up_cohort["care_unit"] != "trauma"]
    RiskModel.calibrated(usual.preprocessor, usual.estimator, train, train, name="m", source="s", outcome="died").save(
        Path("narrow")
    )
    train.head(2).assign(care_unit=["trauma", "medical"]).to_csv("rows.csv")
    assert list(table(qhealth("score", "narrow", "rows.csv"))["outside_training_range"].fillna("")) == ["care_unit", ""]


def test_a_terminal_gets_a_table_in_which_text_stays_text(score, rows, made_up_cohort):
    ids = ["[red]a[/b]", "\x1b[2Jb", ":cat:\u202ec"]
    shown = score(rows.head(3).assign(stay_id=ids), terminal=True)
    for line, label, risk in zip(
        shown.splitlines()[2:],
        ["[red]a[/b]", r"\x1b[2Jb", r":cat:\u202ec"],
        fitted("logistic").risk(rows),
        strict=False,
    ):
        assert line.split()[:2] == [label, f"{risk:.1%}"]
    assert "Trained on: made up." in shown
    assert "\x1b" not in shown + score(rows.head(3).assign(stay_id=ids), "--format", "csv", terminal=True)
    assert "\x1b" not in score(rows.assign(**{"\x1b[2J": 1, " \x1b[2J": 2}), succeeds=False)
    assert "first 200 of 201 rows" in score(made_up_cohort.head(201), terminal=True)


def test_no_cell_of_a_csv_starts_a_formula_however_a_spreadsheet_splits_it(qhealth, model, rows):
    ids = [" =1+1", "a;=1+1", "a\t@x", "a\r=1", "a\n+x", "\uff1d1", "a-b", "-1.5"]
    rows.head(8).assign(**{"=x_id": ids}).to_parquet("rows.parquet")
    written = list(csv.reader(io.StringIO(qhealth("score", model, "rows.parquet"), newline="")))
    assert [row[1] for row in written] == [
        *("'=x_id", "' =1+1", "a;'=1+1", "a\t'@x", "a\n'=1", "a\n'+x", "'\uff1d1", "a-b", "-1.5")
    ]


def test_csv_is_written_as_pandas_writes_it(monkeypatch):
    floats = [0.1, -17.0, 1 / 3, 123456789012345.0, 1e22, np.inf, np.nan]
    kinds = {"float": floats, "single": np.float32(floats[:3] * 2 + [np.nan]), "whole": range(7), "true": True}
    kinds |= {"gaps": pd.array([None, *range(6)]), "day": pd.date_range("2024-06-03", periods=7), "none": None}
    kinds |= {'a "b", c': ["", None, "007", "a,b", '5"', "a\nb", "\u00e9"], "level": pd.Categorical([*"abcabc", None])}
    table = pd.concat([pd.DataFrame(kinds)[:2], pd.DataFrame(kinds)[2:]])
    monkeypatch.setattr(csv_text, "_ROWS_AT_ONCE", 3)
    for rows in table, table[:0]:
        assert b"".join(csv_text.csv_blocks(rows)).decode() == rows.to_csv(index=False, lineterminator="\n")


def test_a_fault_in_a_late_part_leaves_no_output(qhealth, score, made_up_cohort, monkeypatch):
    many = pd.concat([made_up_cohort] * 20, ignore_index=True)
    many.loc[100:, "urineoutput"] = np.nan
    whole = score(many)
    monkeypatch.setattr(table_file, "CELLS_AT_ONCE", 1000)
    assert_allclose(table(score(many))[["stay_id", "risk"]], table(whole)[["stay_id", "risk"]])
    assert "No value is given" not in qhealth.notes
    many.loc[29_999, "age"] = np.inf
    assert "row 30001, column age: 'inf' is outside" in score(many, succeeds=False)


def test_the_file_on_standard_input_is_not_overwritten(model, rows):
    rows.to_csv("rows.csv")
    command = [sys.executable, "-c", "from qhealth.cli.main import main; main()", "score", "model", "-o", "rows.csv"]
    with Path("rows.csv").open() as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True, env=ENVIRONMENT)
    assert (done.returncode, done.stderr.split(". ")[0]) == (1, "Error: rows.csv is the input")


def test_no_risk_is_shown_as_impossible_or_certain(capsys):
    notes = {"imputed": 0, "outside_training_range": "", "problem": "", "trained_on": "simulated"}
    print_scores(pd.DataFrame({"risk": [0.0004, 0.0006, 0.9996], **notes}))
    shown = capsys.readouterr().out
    assert re.findall(r"\S+%", shown) == ["<0.1%", "0.1%", ">99.9%"]
    assert "These data are made up" in shown


def test_a_full_disk_loses_nothing(score, rows, tmp_path, monkeypatch):
    def fill_disk(_):
        yield b"half"
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr(csv_text, "csv_blocks", fill_disk)
    assert "Cannot write out.csv: No space left" in score(rows, "-o", "out.csv", succeeds=False)
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "out.csv", "rows.csv"]


def test_explanations_are_shapley_values_against_a_typical_patient(score, made_up_cohort):
    model = fitted("logistic")
    typical = pd.DataFrame([{name: summary.typical for name, summary in model.description.input_summaries.items()}])
    other_unit = next(level for level in INPUTS[2].levels if level != typical["care_unit"][0])
    older, moved = typical.assign(age=90.0), typical.assign(care_unit=other_unit)
    rows = pd.concat([typical, older, moved, older.assign(care_unit=other_unit), typical.reindex([9])])
    neither, age, unit, both = model.risk(rows.head(4))
    scores = table(score(rows.assign(id=range(5)), "--explain"))
    assert_allclose(scores["baseline"][:4], neither)
    assert scores["input_1"].fillna("").tolist() == ["", "age", "care_unit", "age", ""]
    assert scores["value_1"][1:3].tolist() == ["90", other_unit]
    assert_allclose(scores["contribution_1"][1:3], [age - neither, unit - neither])
    assert_allclose(scores["contribution_1"][3], (age - neither + both - unit) / 2)
    assert_allclose(scores["contribution_2"][3], (unit - neither + both - age) / 2)
    assert scores["input_3"].isna().all()

    together, alone = (table(score(part, "--explain")).tail(1) for part in (made_up_cohort[:5], made_up_cohort[4:5]))
    assert_allclose(together.filter(like="contribution"), alone.filter(like="contribution"))
    assert f"{100 * (age - neither):+.1f} points age 90" in " ".join(score(older, "--explain", terminal=True).split())


def test_a_stored_leak_model_explains_all_of_its_risk(qhealth):
    scores = table(qhealth("score", LEAK / "qnn_su2_cma", LEAK / "rows.csv", "--explain"))
    assert_allclose(scores["risk"], pd.read_csv(LEAK / "risks.csv")["qnn_su2_cma"], atol=1e-6)
    assert_allclose(scores["baseline"] + scores.filter(like="contribution").sum(axis=1), scores["risk"], atol=1e-6)


def test_a_heat_model_takes_the_same_options(qhealth):
    folder = HEAT / "poisson_regression"
    qhealth("extract", "weather", HEAT / "weather.csv", "--model", folder, "-o", "weeks.json")
    scores = table(qhealth("score", folder, "weeks.json", "--explain"))
    assert_allclose(scores["expected_events"], pd.read_csv(HEAT / "expected_events.csv")["poisson_regression"])
    assert not scores.filter(like="input_").isin(["pop_total", "week", "days"]).any(axis=None)

    described = json.loads((folder / "manifest.json").read_text())["model"]
    scales = described["preparation"]["reduction"]["scales"]
    average = {name: scale["mean"] for name, scale in scales.items()} | {"pop_total": 50_000, "heatwave_indicator": 0}
    hot = average | {"area": "06001", "week": 28, "days": 7, "new_coding": 1, "t_max": scales["t_max"]["high"]}
    (row,) = json.loads(qhealth("score", folder, *settings(hot), "--explain", "--format", "json"))
    assert (row["area"], row["input_1"]) == ("06001", "t_max")
    assert_allclose(row["baseline"] + row["contribution_1"] + (row["contribution_2"] or 0), row["expected_events"])
    assert f"{row['events_low']} to {row['events_high']}" in qhealth(
        "score", folder, *settings(hot), "--explain", terminal=True
    )


def edit_manifest(change):
    def edit(folder):
        manifest = json.loads((folder / "manifest.json").read_text())
        change(manifest)
        (folder / "manifest.json").write_text(json.dumps(manifest))

    return edit


@pytest.mark.parametrize("command", [["score", "rows.csv"], ["describe"], ["validate", "rows.csv"]])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "is not a model folder"),
        (lambda folder: os.truncate(folder / "manifest.json", 200), "manifest.json is damaged"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "manifest.json is damaged"),
        (lambda folder: os.truncate(folder / "linear.safetensors", 50), "linear.safetensors is missing or damaged"),
        (lambda folder: (folder / "preprocessing.json").unlink(), "preprocessing.json is missing or damaged"),
        (edit_manifest(lambda manifest: manifest["model"].pop("calibration")), "is damaged"),
        (edit_manifest(lambda manifest: manifest["model"].update(threshold=0.5)), "is damaged, or was edited"),
        (edit_manifest(lambda old: old.update(model=old["model"] | {"new": 1}, model_sha256=None)), "a newer release"),
        (edit_manifest(lambda manifest: manifest.update(format_version=2, novelty=1)), "format version 2.*Upgrade"),
        (edit_manifest(lambda manifest: manifest.update(predicts="survival")), "'survival'.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(command, damage, message, qhealth, model, rows):
    rows.to_csv("rows.csv")
    damage(model)
    assert re.search(message, qhealth(command[0], model, *command[1:], "-o", "out.csv", succeeds=False))
    assert not Path("out.csv").exists()


def test_a_model_that_gives_no_number_gives_no_scores(qhealth, rows):
    usual = fitted("logistic")
    replace(usual, estimator=Linear(usual.estimator.slopes, np.array([np.nan]))).save(Path("broken"))
    rows.to_csv("rows.csv")
    with np.errstate(invalid="ignore"):
        assert "gives no number as a risk" in qhealth("score", "broken", "rows.csv", succeeds=False)


def test_a_command_loads_only_what_it_needs(model, rows):
    script = """
import sys
from qhealth.cli.main import app
assert not {"numpy", "pandas"} & sys.modules.keys()
app(["score", "model"], standalone_mode=False)
assert not {"torch", "qiskit", "sklearn", "xgboost", "duckdb"} & sys.modules.keys()
"""
    output = subprocess.check_output([sys.executable, "-c", script], input=rows.to_csv(), text=True, env=ENVIRONMENT)
    assert_allclose(table(output)["risk"], fitted("logistic").risk(rows))

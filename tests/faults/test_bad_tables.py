"""The same faults of a table through each way in: the ICU study's source, the leak study's, and `qhealth score`."""

import gzip
import io
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.fitted import fitted
from support.patients import INPUTS
from support.project import set_params
from support.stage_code import ROOT

from qhealth.cli.main import main
from qhealth.studies import stage
from qhealth.studies.icu import extract as icu
from qhealth.studies.leak import extract as leak

PARAMS = {"icu.source": "table", "icu.table.outcome": "died", "leak.source": "table", "leak.outcome": "died"}
PARAMS |= {"leak.factors": ["age", "gender", "ventilated"], "icu.path": "t.gz", "leak.path": "t.gz"}
WAYS = {"icu": lambda: stage.run(icu.main), "leak": lambda: stage.run(leak.main), "score": main}


def packed(table):
    return gzip.compress(table.to_csv(index=False).encode())


def cut_short(write):
    def damage(table):
        write(table, content := io.BytesIO())
        return gzip.compress(content.getvalue()[:-200])

    return damage


def everywhere(message):
    return dict.fromkeys(WAYS, message)


# For each way that refuses the table, its message. `score` reads no outcome, and scores each row by itself.
FAULTS = {
    "one outcome class": (
        lambda table: packed(table.assign(died=0)),
        dict.fromkeys(["icu", "leak"], "column died: an outcome has two values, and this has 1"),
    ),
    "an empty outcome": (
        lambda table: packed(table.assign(died=None)),
        dict.fromkeys(["icu", "leak"], "row 2, column died: an empty cell is no outcome"),
    ),
    "a constant column": (lambda table: packed(table.assign(age=60)), {"leak": "age never varies"}),
    "an empty column": (lambda table: packed(table.assign(age=None)), {"leak": "age never varies"}),
    "only empty columns": (
        lambda table: packed(table.assign(**{column.name: None for column in INPUTS})),
        {"icu": "no column left", "leak": "age, gender, ventilated never varies", "score": "no row that can be scored"},
    ),
    "duplicate ids": (
        lambda table: packed(table.assign(patient_id=[*range(199), "007"])),
        {"icu": "patient_id looks like an identifier, and its values repeat", "leak": "row 201, .* '007' is in an"},
    ),
    "an infinity": (
        lambda table: packed(table.assign(age=table["age"].mask(table.index == 5, -np.inf))),
        everywhere("row 7, column age: '-inf' is outside the possible range"),
    ),
    "an empty file": (lambda _: gzip.compress(b""), everywhere("t.gz is empty")),
    "a truncated gzip": (lambda table: packed(table)[:-200], everywhere("cannot be read .* Truncated compressed")),
    "a truncated workbook": (cut_short(pd.DataFrame.to_excel), everywhere("is not a whole Excel workbook")),
    "a truncated Parquet file": (cut_short(pd.DataFrame.to_parquet), everywhere("cannot be read as a table")),
}
NOTES = {
    ("icu", "a constant column"): "Left out as having one value or none: age",
    ("icu", "an empty column"): "Left out as having one value or none: age",
    ("score", "an empty column"): "No value is given for age",
}


def outcome_of(way, content):
    """What the process would exit with: a message makes the status 1."""
    Path("t.gz").write_bytes(content)
    try:
        WAYS[way]()
    except SystemExit as ended:
        return ended.code


def outputs():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != "t.gz"}


@pytest.fixture
def table(made_up_cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setattr(sys, "argv", ["qhealth", "score", "model", "t.gz", "-o", "scores.csv"])
    set_params(Path(shutil.copy(ROOT / "params.yaml", ".")), PARAMS)
    fitted("logistic").save(Path("model"))
    for folder in "data/icu", "data/leak":
        Path(folder).mkdir(parents=True)
    return made_up_cohort[[*(column.name for column in INPUTS), "died"]].head(200)


@pytest.mark.parametrize("way", WAYS)
def test_a_bad_table_ends_with_its_cause_and_loses_no_earlier_result(way, table, capsys):
    assert not outcome_of(way, packed(table))
    for fault, (damage, messages) in FAULTS.items():
        earlier, _ = outputs(), capsys.readouterr()
        ended = outcome_of(way, damage(table))
        if way in messages:
            assert re.match(f"Error: .*{messages[way]}", ended or ""), (fault, ended)
            assert outputs() == earlier, fault
        else:
            assert not ended, fault
            assert NOTES.get((way, fault), "") in capsys.readouterr().err
    assert not outcome_of(way, packed(table))

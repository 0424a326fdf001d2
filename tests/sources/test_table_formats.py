"""Excel, JSON and Parquet, reading in parts, the limits, and laws of the reader."""

import csv
import io
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from support.damage import SEEDS

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources import table_file
from qhealth.sources.column_kinds import read_outcome
from qhealth.sources.table_file import read_parts, read_table
from qhealth.sources.table_formats import lines, origin
from qhealth.sources.table_values import parse_columns

COLUMNS = (Column(name="dose"), Column(name="smoker", kind="flag"))
NAMES = ["dose", "smoker"]
seeded = settings(max_examples=10 * len(SEEDS), derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def parse(path, content=None):
    """In parts, as scoring does."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    marks = set()
    return pd.concat([parse_columns(part, COLUMNS, marks) for part in read_parts(path, NAMES, numbers=["dose"])])


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_a_workbook_is_read_from_the_sheet_with_the_columns(path):
    rows = [["Ward 3"], [], [None, "Dose ", "SMOKER", "id"], [None, 1.234, True, 17], [], [None, "2,5", "no", 18]]
    found = parse(path, workbook(notes=[["dose", "in mg"]], hidden=rows, patients=rows))
    assert_frame_equal(found, pd.DataFrame({"dose": [1.234, 2.5], "smoker": [1.0, 0.0]}, index=[4, 6]))
    assert read_table(path, NAMES).cells["id"].astype(str).tolist() == ["17", "18"]


@pytest.mark.parametrize(
    "content",
    [
        '[{"dose": 1.234, "smoker": true}, {"smoker": 0}]',
        '\ufeff {"Dose": "1.234", "smoker": "yes"}\n\n{"Dose": null, "smoker": false}\n',
        '{"patients": [{"dose": 1.234, "smoker": 1, "notes": {"a": []}}, {"dose": "NA", "smoker": "no"}]}',
        '{"dose": [1.234, NaN], "smoker": [1.0, 0.0]}',
    ],
)
def test_json_in_each_usual_shape(content, path):
    assert_frame_equal(parse(path, content), pd.DataFrame({"dose": [1.234, np.nan], "smoker": [1.0, 0]}, index=[1, 2]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n\n", "is empty"),
        (workbook(), "is empty"),
        (workbook(a=[NAMES, [1, 1]], b=[NAMES, [2, 0]]), "each of the sheets 'a', 'b'"),
        (workbook(a=[NAMES, [1, 1], ["#DIV/0!", 1]]), "row 3, column dose: '#DIV/0!' is not a number"),
        (workbook(a=[NAMES, [pd.Timestamp("2024-05-01"), 1]]), "row 2, column dose: '2024-05-01.* is not a number"),
        (workbook(a=[NAMES, [0.5, 1], ["1,250", 1]]), "'1,250' could be thousands or decimals"),
        (workbook(a=[NAMES, [1, 1]])[:-50], "is not a whole Excel workbook"),
        (workbook().replace(b"PK\x01\x02\x14\x03\x14", b"PK\x01\x02\x14\x03\xff"), "is not a whole Excel workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "is an .xls file or has a password"),
        (b"PAR1" + bytes(20), "cannot be read as a table"),
        (b"dose,smoker,note\n" + b"1,1,a\n" * 60 + b"1,1,\xe9\n", "is not UTF-8"),
        ('[{"dose": 1, "smoker": 1},', "line 1: this is not whole JSON"),
        ('[{"dose": 1, "smoker": 1}, 5]', "row 2: a row is an object"),
        ('{"dose": 1, "smoker": 1, "dose": 2}', "gives dose twice"),
        ('[{"dose": 1, "smoker": 1}, {"dose": 1, "smokr": 1}]', "row 2: is 'smokr' a misspelt smoker"),
        ('{"dose": -Infinity, "smoker": 1}', "'-inf' is outside the possible range"),
        ('{"dose": 1' + "0" * 400 + ', "smoker": 1}', "is outside the possible range"),
        ('{"dose": true, "smoker": 1}', "'True' is not a number"),
        ('{"dose": [1], "smoker": 1}', r"'\[1\]' is not a number"),
        ("[" * 100_000, "cannot be read as a table"),
        ("dose (mg),smoker\n1,1\n", r"no column for dose \(misspelt as 'dose \(mg\)'"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else value[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(content, message, path):
    with pytest.raises(InputError, match=message):
        parse(path, content)


def test_parquet_keeps_long_ids_and_refuses_infinities(path):
    ids = [2**60 + 1, None]
    pyarrow.parquet.write_table(pa.table({"id": ids, "dose": [1, np.inf], "smoker": [True, None]}), path)
    assert read_table(path, NAMES).cells["id"][1] == ids[0]
    with pytest.raises(InputError, match="row 2, column dose: 'inf' is outside"):
        parse(path)


def test_parts_hold_the_rows_and_the_decimal_mark_of_the_whole(path, monkeypatch):
    monkeypatch.setattr(table_file, "CELLS_AT_ONCE", 1000)
    padding = "x" * 1000
    rows = [f"1.{row % 1000:03};1;{padding}\n" + " \n;;\n\n" * (row % 7 == 0) for row in range(3000)]
    content = "".join(["dose;smoker;note\n0,5;0;\n", *rows])
    found = parse(path, content)
    assert len(list(read_parts(path, NAMES))) > 2
    assert_frame_equal(found, parse_columns(read_table(path, NAMES), COLUMNS))
    assert found["dose"].tolist() == [0.5, *(1000 + row % 1000 for row in range(3000))]
    assert found.index.tolist() == [row for row, line in enumerate(content.split("\n"), 1) if line[:1].isdigit()]
    with pytest.raises(InputError, match=r"'0\.5' has another decimal mark"):
        parse(path, content + "0.5;1;\n")

    found.set_axis(pd.RangeIndex(5, 3006, name="id")).to_parquet(path)
    assert_frame_equal(pd.concat(part.cells for part in read_parts(path, NAMES)), read_table(path, NAMES).cells)


def test_floats_give_way_to_text_in_a_late_part_with_no_row_lost_or_repeated(path, monkeypatch):
    monkeypatch.setattr(table_file, "CELLS_AT_ONCE", 30)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 64)
    start = "dose;smoker;id\n" + "".join(f"{row},5;1;00{row}\n" for row in range(60))
    expected = {row + 2: row + 0.5 for row in range(60)} | {62: 1250}
    assert parse(path, start + "1.250;0;x\n")["dose"].to_dict() == expected
    parts = list(read_parts(path, NAMES, numbers=["dose"]))
    assert [part.cells["dose"].dtype for part in (parts[1], parts[-1])] == ["float64", "str"]
    assert [cell for part in parts for cell in part.cells["id"]] == [*(f"00{row}" for row in range(60)), "x"]
    with pytest.raises(InputError, match=r"row 62, column dose: '0\.5' has another decimal mark"):
        parse(path, start + "0.5;0;x\n" * 30)
    with pytest.raises(InputError, match="row 62, column dose: '1,0E999' is outside"):
        parse(path, start + "1,0E999;0;x\n")


def test_a_note_of_two_lines_is_one_cell_wherever_the_file_is_cut(path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 4)
    path.write_text('dose,smoker,note\n1,1,"a\n2,0,b"\n')
    with pytest.raises(InputError, match="row 2, column note: a quotation mark"):
        read_table(path, NAMES, numbers=["dose"])


def test_an_outcome_in_words_is_read_beside_floats(path):
    path.write_text("dose,status\n1.5,dead\n2,alive\n")
    assert read_outcome(read_table(path, ["dose", "status"], numbers=["dose"]), "status", "dead").tolist() == [1, 0]


def test_a_number_column_that_is_optional_may_be_absent(path):
    path.write_text("dose\n1.5\n")
    assert read_table(path, ["dose"], ["age"], ["age", "dose"]).cells.to_dict("list") == {"dose": [1.5]}


def test_a_sheets_styled_empty_cells_are_not_counted(path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[NAMES, [1, 0]])))
    book["a"]["XFD99999"].number_format = "0.0"
    book.save(path)
    assert parse(path).to_numpy().tolist() == [[1, 0]]


def test_parquet_is_held_to_the_limit_unpacked(path, monkeypatch):
    pd.DataFrame({"dose": [1], "smoker": "n" * (3 << 20)}).to_parquet(path)
    monkeypatch.setattr(origin, "MAX_FILE_BYTES", 2 << 20)
    with pytest.raises(InputError, match="2 MB, the limit for an unpacked table"):
        parse(path)


def test_a_pipe_past_its_limit_is_not_read_to_its_end(monkeypatch):
    monkeypatch.setattr(origin, "MAX_PIPED_BYTES", 2 << 20)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(pipe := io.BytesIO(bytes(9 << 20))))
    with pytest.raises(InputError, match="2 MB, the limit for a pipe"):
        parse(origin.STANDARD_INPUT)
    assert pipe.tell() < 4 << 20


doses = st.none() | st.floats(-1e9, 1e9).map(lambda dose: round(dose, 3))
notes = st.text("ab ,;\t|\"'=\u00e9", max_size=6).map(str.strip)


@seeded
@given(
    st.lists(st.tuples(doses, st.booleans(), notes), max_size=6),
    st.permutations(range(3)),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff", "Ward 3; doses, by day\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_way_of_saving_a_table_gives_it_back(path, rows, order, delimiter, mark, ending, above, quoting):
    rows = [(0.5, True, ""), *rows]
    cells = [("" if dose is None else repr(dose).replace(".", mark), smoker, note) for dose, smoker, note in rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([row[position] for position in order] for row in [(" DOSE", "Smoker", "note"), *cells])
    expected = pd.DataFrame(rows, columns=[*NAMES, "note"])
    assert_frame_equal(parse(path, above + text.getvalue()).reset_index(drop=True), expected[NAMES].astype(float))
    assert read_table(path, NAMES).cells["note"].tolist() == expected["note"].tolist()


@seeded
@given(st.lists(st.text("0123456789.,-+e ", min_size=1, max_size=6), min_size=1, max_size=3))
def test_a_number_is_refused_or_has_the_digits_that_were_typed(path, cells):
    with suppress(InputError):
        found = parse(path, "dose;smoker\n" + "".join(f"{cell};1\n" for cell in cells))["dose"]
        for cell, value in zip(cells, found, strict=True):
            typed, readings = cell.replace(" ", ""), []
            for reading in typed.replace(",", ""), typed.replace(".", "").replace(",", "."):
                with suppress(ValueError):
                    readings.append(float(reading))
            assert value in readings or (np.isnan(value) and cell.strip() in ("", ".", "-"))


USUAL = ["", "NA", "-", "7", "0.5", "-2.25", "1.250", "1.5E3", "1e999"]
UNUSUAL = ["Na", " 1", "1 250", "1,250", "0,5", "x", '"1"', '"1\n"', '5"', '"']


@seeded
@given(
    st.lists(st.lists(st.sampled_from(USUAL * 6 + UNUSUAL), min_size=3, max_size=3), max_size=4),
    st.sampled_from([",.", ";.", ";,"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([8, 4096]),
)
def test_naming_the_numbers_changes_no_result_and_no_message(path, rows, dialect, ending, block_bytes):
    def outcome(numbers):
        try:
            file = read_table(path, ["a", "b"], numbers=numbers)
            return parse_columns(file, [Column(name="b", low=0), Column(name="a")]).join(file.cells["id"]).to_csv()
        except InputError as error:
            return str(error)

    text = ending.join(map(dialect[0].join, [["a", "b", "id"], *rows]))
    path.write_bytes(text.replace(".", dialect[1]).encode())
    with patch.object(lines, "BLOCK_BYTES", block_bytes):
        assert outcome(["b", "a"]) == outcome([])


def parquet():
    return pd.DataFrame({"dose": [1.5], "smoker": ["no"]}).to_parquet()


@pytest.mark.parametrize(
    "whole",
    [
        b'dose,smoker,note\n1.5,no,"a,b"\n2,1,\n',
        b'[{"dose": 1.5, "smoker": "no"}]',
        workbook(a=[NAMES, [1, 0]]),
        parquet(),
    ],
    ids=["csv", "json", "excel", "parquet"],
)
@seeded
@given(st.data())
def test_a_damaged_file_gives_finite_values_or_a_message(path, whole, data):
    at, junk = data.draw(st.integers(0, len(whole))), data.draw(st.binary(max_size=3))
    with suppress(InputError):
        found = parse(path, whole[:at] + junk + whole[at + data.draw(st.sampled_from([0, len(junk), len(whole)])) :])
        assert not np.isinf(found).any(axis=None)

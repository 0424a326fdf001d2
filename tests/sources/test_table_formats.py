"""Excel, JSON and Parquet, reading in parts, the limits, and laws of the reader."""

import csv
import gzip
import io
import json
import os
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources import table_file
from qhealth.sources.table_file import read_parts, read_table
from qhealth.sources.table_formats import origin
from qhealth.sources.table_values import parse_columns

COLUMNS = (Column(name="dose"), Column(name="smoker", kind="flag"))
NAMES = ["dose", "smoker"]
seeded = settings(max_examples=60, derandomize=True, deadline=None)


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
    lines = [f"1.{row % 1000:03};1;{padding}\n" + " \n;;\n\n" * (row % 7 == 0) for row in range(3000)]
    content = "".join(["dose;smoker;note\n0,5;0;\n", *lines])
    found = parse(path, content)
    assert len(list(read_parts(path, NAMES))) > 2
    assert_frame_equal(found, parse_columns(read_table(path, NAMES), COLUMNS))
    assert found["dose"].tolist() == [0.5, *(1000 + row % 1000 for row in range(3000))]
    assert found.index.tolist() == [row for row, line in enumerate(content.split("\n"), 1) if line[:1].isdigit()]
    with pytest.raises(InputError, match=r"'0\.5' has another decimal mark"):
        parse(path, content + "0.5;1;\n")

    found.set_axis(pd.RangeIndex(5, 3006, name="id")).to_parquet(path)
    assert_frame_equal(pd.concat(part.cells for part in read_parts(path, NAMES)), read_table(path, NAMES).cells)


def test_input_past_a_limit_is_refused_before_it_is_read(path, tmp_path, monkeypatch):
    wide = [*NAMES, *(f"column_{number}" for number in range(16_383))]
    for content, message in (
        (",".join(wide) + "\n", "16,385 columns, and the limit is 16,384"),
        (json.dumps(dict.fromkeys(wide)), "16,385 columns"),
        (workbook(a=[NAMES, *[[]] * 2000, {"XFD": 1}]), "2,002 rows of 16,384 columns, and the limit is 20,000,000"),
    ):
        with pytest.raises(InputError, match=message):
            parse(path, content)
    # These files are sparse: reading one would take many seconds, and give another error.
    for start, size, message in (("dose,smoker\n", 8193, "8,192 MB"), ('[{"dose": 1}', 257, "256 MB")):
        path.write_text(start)
        os.truncate(path, size << 20)
        with pytest.raises(InputError, match=message):
            parse(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = 1025 << 20
    with pytest.raises(InputError, match="1,024 MB, the limit for an unpacked workbook"):
        parse(path)
    with pytest.raises(InputError, match="a line of over 1 MB"):
        parse(tmp_path / "zeros.csv.gz", gzip.compress(bytes(1 << 20)) * 10_000)

    monkeypatch.setattr(origin, "MAX_FILE_BYTES", 2 << 20)
    with pytest.raises(InputError, match="2 MB, the limit for an unpacked table"):
        parse(tmp_path / "long.csv.gz", gzip.compress(b"dose,smoker\n" + (b"1" * 999 + b",no\n") * 3000))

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

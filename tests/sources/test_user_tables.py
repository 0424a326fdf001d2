"""Tables as people save and type them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.table_file import read_table
from qhealth.sources.table_values import parse_columns, plain_text

COLUMNS = (
    Column(name="urine_ml", unit="mL", low=0, high=9000),
    Column(name="excess"),
    Column(name="gender", kind="category", levels=("F", "M")),
    Column(name="ventilated", kind="flag"),
)
HEADER = "urine_ml,excess,gender,ventilated\n"
CLEAN = HEADER + "1250,-2.5,F,1\n80.5,,M,0\n"
EXPECTED = pd.DataFrame(
    {"urine_ml": [1250, 80.5], "excess": [-2.5, np.nan], "gender": ["F", "M"], "ventilated": [1.0, 0.0]}
)


def parse(path, content=None, columns=COLUMNS):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return parse_columns(read_table(path, [column.name for column in columns]), columns).reset_index(drop=True)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        CLEAN.replace("1250", '"1,250"'),
        CLEAN.replace("1250", "1 250").replace("-", "\u2212"),
        CLEAN.replace("1250", "1.25E3").replace(",,", ",N/A,"),
        CLEAN.replace("\n", "\n\n,,,\n  \n"),
        CLEAN.replace("urine_ml", '"urine\nml"'),
        "Ward 3, January\n\n" + CLEAN,
        'Ventilated,note, GENDER ,Excess,Urine mL\nYes,"a,\nb",female,-2.5,1250\nFALSE,,m,,80.5',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, tmp_path):
    assert_frame_equal(parse(tmp_path / "rows.csv", content), EXPECTED)


def test_one_column_keeps_its_empty_rows(tmp_path):
    assert parse(tmp_path / "rows.csv", "x\n5\n\n30\n\n", [Column(name="x")])["x"].fillna(0).tolist() == [5, 0, 30]


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_a_cell_loses_the_spaces_around_it_and_nothing_else(space, tmp_path):
    (tmp_path / "rows.csv").write_text(f"id,x\n{space}007{space},1\n", encoding="utf-8")
    assert read_table(tmp_path / "rows.csv", ["x"], numbers=["x"]).cells["id"].tolist() == ["007"]


def test_codes_that_a_gap_has_made_floats_are_the_same_levels(tmp_path):
    ward = Column(name="ward", kind="category", levels=("1", "2"))
    assert parse(tmp_path / "rows.csv", "ward\n2.0\nNA\n1\n", [ward])["ward"].fillna("").tolist() == ["2", "", "1"]


def test_accents_and_spaces_match_however_they_are_saved(tmp_path):
    column = Column(name="unit\u00e9", kind="category", levels=("r\u00e9a", "type\u00a02"))
    assert set(parse(tmp_path / "rows.csv", "unit\u00e9\ntype 2\nType  2\ntype\u202f2", [column])[column.name]) == {
        "type\u00a02"
    }
    assert plain_text(pd.Series(["type 2", "type\u00a02", None])).nunique() == 1
    assert parse(tmp_path / "rows.csv", "Unite\u0301\nRe\u0301a\n", [column])[column.name].tolist() == ["r\u00e9a"]


def test_gzip_and_parquet_read_like_text(tmp_path):
    assert_frame_equal(parse(tmp_path / "rows.csv.gz", gzip.compress(CLEAN.encode())), EXPECTED)
    EXPECTED.astype({"ventilated": bool, "gender": "category"}).to_parquet(tmp_path / "rows.parquet")
    assert_frame_equal(parse(tmp_path / "rows.parquet"), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
        (CLEAN.replace("excess", "exess"), r"no column for excess \(misspelt as 'exess'\?\)"),
        (HEADER.replace("\n", ",Gender\n") + "1,1,F,1,M", "more than one column named gender"),
        (CLEAN + "1,2\n", "row 4: 2 cells, but the header in row 1 has 4"),
        (HEADER.replace("\n", ",note\n") + '1,1,F,1,"big\n2,2,M,0,x\n', "row 2, column note: a quotation mark"),
        (HEADER.replace("\n", ",note\n") + '1,1,F,1,"\n\n2,2,M,0,"\n', "row 2, column note: a quotation mark"),
        (CLEAN + "\uff14\uff19,1,F,1", "row 4, column urine_ml: .* is not a number"),
        (CLEAN + "1,1,F,-", "column ventilated: '-' is not one of"),
        (HEADER + "80,5,1,F,1\n", "row 2: 5 cells"),
        ("title\n" + CLEAN + "\n \n>100,1,F,1", "row 7, column urine_ml: '>100' is not a number"),
        (CLEAN + "inf,1,F,1", "row 4, column urine_ml: 'inf' is outside"),
        (CLEAN + "1,1e999,F,1", "row 4, column excess: '1e999' is outside the possible range"),
        (CLEAN + "-1,1,F,1", "'-1' is outside the possible range, 0 to 9000 mL"),
        (CLEAN + "1,1,1,1", "column gender: '1' is not one of F, M"),
        (CLEAN + "1,1,F,2", "column ventilated: '2' is not one of 1, 0"),
        (HEADER + '"1,250",1,F,1', "'1,250' could be thousands or decimals"),
        ((HEADER + "1.250,1,F,1").replace(",", ";"), "'1.250' could be thousands or decimals"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        parse(tmp_path / "rows.csv", content)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.floats(-1e7, 1e7).map(lambda value: round(value, 3)), max_size=5), st.sampled_from([".,", ",.", ", "])
)
def test_numbers_survive_any_locale(tmp_path_factory, numbers, marks):
    numbers = [*numbers, 0.5]
    cells = [f"{number:,}".translate(str.maketrans(".,", marks)) for number in numbers]
    content = "\n".join(["id;x", *(f"1;{cell}" for cell in cells)])
    assert list(parse(tmp_path_factory.getbasetemp() / "locale.csv", content, [Column(name="x")])["x"]) == numbers

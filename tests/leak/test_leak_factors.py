from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit

from qhealth.errors import InputError
from qhealth.features.stepwise import aic, factor_names, select_factors, stepwise
from qhealth.schema import Column
from qhealth.sources.factor_table import read_factor_table


@pytest.fixture
def patients():
    """Columns 1, 2 and 4 bear on the outcome, and 4 the most."""
    rng = np.random.default_rng(1)
    rows = (rng.random((400, 5)) < 0.4).astype(float)
    return rows, (rng.random(400) < expit(rows @ [0, 1.2, -1.2, 0, 2.5] - 2)).astype(np.int64)


def test_stepwise_finds_the_best_of_statsmodels_subsets(patients):
    rows, outcome = patients
    subsets = [list(subset) for size in range(2, 6) for subset in combinations(range(5), size)]
    theirs = [sm.Logit(outcome, sm.add_constant(rows[:, subset])).fit(disp=0).aic for subset in subsets]
    assert_allclose([aic(rows[:, subset], outcome) for subset in subsets], theirs, atol=1e-4)
    assert stepwise(rows, outcome, 2, 5) == subsets[np.argmin(theirs)]


def test_stepwise_drops_a_factor_that_later_ones_make_needless():
    rng = np.random.default_rng(0)
    parts = rng.normal(size=(600, 2))
    outcome = (rng.random(600) < expit(2 * parts.sum(axis=1))).astype(np.int64)
    rows = np.c_[parts.sum(axis=1) + rng.normal(0, 0.6, 600), parts]
    assert stepwise(rows, outcome, 1, 1) == [0]
    assert stepwise(rows, outcome, 1, 3) == [1, 2]


def test_stepwise_keeps_within_its_limits(patients):
    rows, outcome = patients
    assert len(stepwise(rows[:, [0, 3]], outcome, 2, 5)) == 2
    assert stepwise(rows, outcome, 2, 2) in ([1, 4], [2, 4])


@pytest.mark.filterwarnings("error")
def test_stepwise_survives_separation_and_repeated_columns(patients):
    rows, outcome = patients
    assert_allclose(aic(outcome[:, None].astype(float), outcome), 4, atol=0.01)
    kept = stepwise(np.c_[outcome, outcome, rows], outcome, 2, 7)
    assert (kept[0], len(kept)) == (0, 2)


def test_selection_reads_only_what_it_keeps(patients):
    rows, outcome = patients
    table = pd.DataFrame(
        {
            "noise": rows[:, 0],
            "site": np.where(rows[:, 4], "b", np.where(rows[:, 3], "a", "c")),
            "dose": 10 * rows[:, 1],
        }
    ).assign(y=outcome)
    columns = [Column(name="noise"), Column(name="site", kind="category", levels=("a", "b", "c")), Column(name="dose")]
    preprocessor = select_factors(table, columns, "y", 2, 2)
    assert factor_names(preprocessor) == ["site=b", "dose"]
    features = preprocessor.transform(table[["site", "dose"]])
    assert_allclose(features, np.c_[rows[:, 4], (rows[:, 1] - rows[:, 1].mean()) / rows[:, 1].std()], atol=1e-6)
    with pytest.raises(InputError, match="only 1 vary"):
        select_factors(table, columns[:1], "y", 2, 2)


def read(tmp_path, text, event=None):
    (tmp_path / "t.csv").write_text(text)
    return read_factor_table(tmp_path / "t.csv", "y", event, ["x"])


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ("1_yes 0_no NA_NA 0_no", "flag", [1, 0, np.nan, 0]),
        ("Yes no TRUE 0", "flag", [1, 0, 1, 0]),
        ("0 1 1 2", "number", [0, 1, 1, 2]),
        ("1,5 2,25 n/a -3", "number", [1.5, 2.25, np.nan, -3]),
        ("1_female 2_Male 2_male ?", "category", ["1_female", "2_Male", "2_Male", np.nan]),
        ("F M F F", "category", ["F", "M", "F", "F"]),
        ("F female M male", "category", ["F", "F", "M", "M"]),
        ("- + ++ -", "category", ["-", "+", "++", "-"]),
        ("no no former no", "category", ["no", "no", "former", "no"]),
    ],
)
def test_a_factors_kind_is_read_from_its_values(tmp_path, cells, kind, values):
    table, (column,) = read(tmp_path, "x;y\n" + "".join(f"{x};{k // 2}\n" for k, x in enumerate(cells.split())))
    expected = pd.DataFrame({"x": values, "y": [0, 0, 1, 1]}).sort_values(["y", "x"], ignore_index=True)
    assert column.kind == kind
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)


@pytest.mark.parametrize(
    ("no", "yes", "event"), [("alive", "Died", "died"), ("1.0", "2.0", "2"), ("yes", "no", "False")]
)
def test_event_names_the_outcome(tmp_path, no, yes, event):
    table, _ = read(tmp_path, f"x,y\n5,{yes}\n6,{no}\n7,{no}\n", event)
    assert table.to_numpy().tolist() == [[6, 0], [7, 0], [5, 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows"),
        ("51,0 62,1 7o,0", "row 4, column x: '7o' is not a number"),
        ("yes,0 no,1 yse,0", "row 4, column x: 'yse' is not one of"),
        ("0,0 1,1 " * 20 + "9,0", "row 42, column x: '9' is not one of .* `categories` or `numbers`"),
        ("1,0 2,1 3,", "row 4, column y: an empty cell is no outcome"),
        ("1,0 2,1 3,2", "an outcome has two values, and this has 3"),
        ("1,well 2,ill", "set `event` to .* 'ill' or 'well'"),
        ("1,0 2,0", "an outcome has two values, and this has 1"),
        ("5,0 inf,1 -inf,1", "row 3, column x: 'inf' is outside the possible range"),
        ("5,0 1.7e308,1", "row 3, column x: .* leave a missing value empty"),
        ("1,0 1,1", "x never varies"),
        (",0 ,1", "x never varies"),
        (" ".join(f"name{k},{k % 2}" for k in range(30)), "30 different values"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "\n".join(["x,y", *rows.split(), ""]))


def test_a_kind_can_be_given(tmp_path):
    (tmp_path / "t.csv").write_text("smoker,operations,y\n" + "yes,0,0\nno,1,1\n" * 20 + "former,2,0\n")
    _, columns = read_factor_table(tmp_path / "t.csv", "y", None, ["smoker", "operations"], ["smoker"], ["operations"])
    assert [(column.kind, column.levels) for column in columns] == [
        ("category", ("former", "no", "yes")),
        ("number", ()),
    ]


def test_indo_rct_gives_the_trials_own_counts(open_data):
    path = open_data / "tables" / "indo_rct.csv"
    table, columns = read_factor_table(path, "outcome", None, ["rx", "age", "asa", "site"])
    assert [column.kind for column in columns] == ["category", "number", "flag", "category"]
    assert table.groupby("rx")["outcome"].agg(["sum", "size"]).to_numpy().tolist() == [[52, 307], [27, 295]]

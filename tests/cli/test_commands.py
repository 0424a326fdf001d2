import io

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from support.fitted import fitted
from support.patients import INPUTS, write_challenge_set
from support.postgres import cluster


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"Patient ID": str})


def test_score_gives_each_row_its_risk_in_order(score, made_up_cohort):
    rows = made_up_cohort.iloc[[5, 3, 3, 9, 40]]
    scores = table(score(rows))
    assert list(scores["stay_id"]) == list(rows["stay_id"])
    assert_allclose(scores["risk"], fitted("logistic").risk(rows))
    assert list(scores["imputed"]) == list(rows.isna().sum(axis=1))
    assert set(scores["trained_on"]) == {"made up"}


def test_rows_that_are_unusual_or_nearly_empty_say_so(score, made_up_cohort):
    rows = made_up_cohort.dropna().head(3).reset_index(drop=True)
    rows.loc[1, ["age", "heart_rate_mean"]] = 5, 250
    rows.loc[2, [column.name for column in INPUTS[1:]]] = np.nan
    scores = pd.read_csv(io.StringIO(score(rows)), keep_default_na=False)
    assert list(scores["outside_training_range"]) == ["", "age heart_rate_mean", ""]
    assert list(scores.loc[2, ["risk", "imputed", "problem"]]) == ["", 7, "too few values to score"]
    assert "has no row that can be scored" in score(rows.tail(1), succeeds=False)


def test_a_row_may_lack_three_quarters_of_its_inputs(score, made_up_cohort):
    rows = made_up_cohort.dropna().head(1).assign(**{column.name: np.nan for column in INPUTS[2:]})
    assert_allclose(table(score(rows))[["risk", "imputed"]], [[*fitted("logistic").risk(rows), 6]])


def test_ids_pass_through_as_text_that_no_spreadsheet_runs(score, made_up_cohort):
    ids = ["007", "=1+1", "@x", "-5", "-2+3"]
    rows = made_up_cohort.head(5).assign(**{"Patient ID": ids})
    assert list(table(score(rows))["Patient ID"]) == ["007", "'=1+1", "'@x", "-5", "'-2+3"]
    score(rows, "-o", "scores.parquet")
    assert list(pd.read_parquet("scores.parquet")["Patient ID"]) == ids


def test_rows_of_another_window_are_refused(score, made_up_cohort):
    assert len(table(score(made_up_cohort.head(2).assign(window_hours=24)))) == 2
    assert "'48' is not the window of 24 hours" in score(made_up_cohort.head(2).assign(window_hours=48), succeeds=False)


def test_a_file_without_rows_gives_no_rows(score, made_up_cohort):
    assert table(score(made_up_cohort.head(0)))["risk"].empty


def test_a_failure_overwrites_nothing(score, made_up_cohort, tmp_path):
    (tmp_path / "scores.csv").write_text("earlier")
    message = score(made_up_cohort.head().assign(age=999), "-o", "scores.csv", succeeds=False)
    assert "rows.csv, row 2, column age: '999' is outside the possible range" in message
    assert (tmp_path / "scores.csv").read_text() == "earlier"
    assert "is the input" in score(made_up_cohort.head(), "-o", "rows.csv", succeeds=False)


def test_extract_takes_a_window(qhealth, tmp_path):
    write_challenge_set(tmp_path / "raw", "a", {7: (1, 9, ["01:00,HR,60", "30:00,HR,90"])})
    qhealth("extract", "challenge2012", "raw", "-o", "cohort.csv", "--window-hours", 48)
    assert pd.read_csv("cohort.csv")[["stay_id", "died", "heart_rate_max", "window_hours"]].to_numpy().tolist() == [
        [7, 1, 90, 48]
    ]


def test_load_mimic_fills_a_server_that_then_gives_the_cohort_of_the_files(qhealth, simulated_icu, monkeypatch):
    mimic_files, _ = simulated_icu
    assert "MIMIC_URL is not set" in qhealth("load-mimic", mimic_files, succeeds=False)
    with cluster() as url:
        monkeypatch.setenv("MIMIC_URL", url)
        assert "mimiciv_icu.chartevents" in qhealth("load-mimic", mimic_files)
        assert "--replace" in qhealth("load-mimic", mimic_files, succeeds=False)
        from_server = qhealth("extract", "mimic")
    assert len(table(from_server)) > 10
    assert from_server == qhealth("extract", "mimic", mimic_files)

import itertools
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import logit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.disk import nearly_full_disk
from support.mimic_rows import assert_same_cohort, assert_within_declared_limits

from qhealth.errors import InputError
from qhealth.sources.mimic import duck
from qhealth.sources.mimic.extract import from_files
from qhealth.sources.simulated_icu import cohort as simulation
from qhealth.sources.simulated_icu.cohort import simulate_cohort


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return simulate_cohort(tmp_path_factory.mktemp("simulated"), 6000, seed=0)


def test_size_death_rate_and_selection_resemble_the_study(cohort):
    table = cohort.table
    assert len(table) == pytest.approx(6000, rel=0.03)
    assert table["true_risk"].mean() == pytest.approx(0.128, abs=0.01)
    assert all(after < before for before, after in itertools.pairwise(cohort.flow.values()))
    assert table["subject_id"].is_unique
    assert table["stay_id"].is_monotonic_increasing


def test_every_input_varies_within_its_limits(cohort):
    assert_within_declared_limits(cohort)
    assert all(cohort.table[column.name].nunique() > 1 for column in cohort.inputs)
    assert not {"true_risk", "sapsii", "died"} & {column.name for column in cohort.inputs}


def test_deaths_are_drawn_from_the_true_risk(cohort):
    table = cohort.table
    fit = LogisticRegression(C=np.inf).fit(logit(table[["true_risk"]]), table["died"])
    assert (fit.intercept_[0], fit.coef_[0, 0]) == pytest.approx((0, 1), abs=0.15)


def test_a_model_beats_the_severity_score_but_not_the_true_risk(cohort):
    table, died = cohort.table, cohort.table["died"]
    inputs = pd.get_dummies(table[[column.name for column in cohort.inputs]])
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.05))
    risk = cross_val_predict(model, inputs, died, cv=3, method="predict_proba")[:, 1]
    assert 0.74 < roc_auc_score(died, table["sapsii"]) < 0.83 < roc_auc_score(died, risk)
    assert log_loss(died, table["true_risk"]) < log_loss(died, risk)


def test_tests_and_treatments_follow_illness(cohort):
    table = cohort.table
    for name, share in {"albumin_min": 0.6, "bilirubin_total_max": 0.48, "ph_min": 0.32, "lactate_max": 0.21}.items():
        missing = table[name].isna()
        assert missing.mean() == pytest.approx(share, abs=0.05)
        assert table["true_risk"][missing].mean() < table["true_risk"][~missing].mean()
    correlation = table[["lactate_max", "norepinephrine", "creatinine_max", "mbp_mean"]].corr("spearman")["lactate_max"]
    assert min(correlation["norepinephrine"], correlation["creatinine_max"], -correlation["mbp_mean"]) > 0.15


def test_who_dies_changes_no_input(simulated_icu, tmp_path, monkeypatch):
    _, cohort = simulated_icu
    monkeypatch.setattr(simulation, "death_risk", lambda stays: np.zeros(len(stays["person"])))
    deathless = simulate_cohort(tmp_path, 300, seed=1).table.set_index("stay_id")
    table = cohort.table.set_index("stay_id")
    assert table["died"].any()
    assert not deathless["died"].any()
    inputs = [column.name for column in (*cohort.inputs, *cohort.series_inputs, cohort.severity_score)]
    assert_frame_equal(deathless.loc[table.index, inputs], table[inputs], check_exact=True)


def test_a_seed_gives_the_same_bytes(simulated_icu, tmp_path):
    folder, cohort = simulated_icu
    assert not simulate_cohort(tmp_path, 300, seed=2).table.equals(cohort.table)
    assert_same_cohort(simulate_cohort(tmp_path, 300, seed=1), cohort)
    assert all(path.read_bytes() == (tmp_path / path.relative_to(folder)).read_bytes() for path in folder.glob("*/*"))


def test_batches_of_patients_give_the_cohort_of_the_whole_files(simulated_icu, tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "_PATIENTS_AT_ONCE", 213)
    batched = simulate_cohort(tmp_path, 300, seed=1)
    assert_same_cohort(batched, simulated_icu[1])
    assert_same_cohort(replace(batched, table=batched.table.drop(columns="true_risk")), from_files(tmp_path))


def test_a_simulation_that_fills_the_disk_leaves_no_mix_of_two(simulated_icu, tmp_path):
    folder = shutil.copytree(simulated_icu[0], tmp_path / "earlier")
    with pytest.raises(OSError, match=r"too large: .*chartevents\.parquet"), nearly_full_disk(100_000):
        simulate_cohort(folder, 300, seed=2)
    assert [path.name for path in folder.rglob("*.*")] == ["SIMULATED.txt"]


def test_neither_threads_nor_the_order_of_rows_change_a_digit(simulated_icu, tmp_path, monkeypatch):
    folder, _ = simulated_icu
    for path in folder.glob("*/*.parquet"):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        shuffled = pd.read_parquet(path).sample(frac=1, random_state=0)
        shuffled.to_parquet(tmp_path / path.relative_to(folder), index=False, row_group_size=5000)
    monkeypatch.setitem(duck._SETTINGS, "threads", 1)
    expected = from_files(folder)
    monkeypatch.setitem(duck._SETTINGS, "threads", 4)
    assert_same_cohort(from_files(tmp_path), expected)


@pytest.mark.parametrize(("n_patients", "window_hours"), [(1, 1), (30, 72)])
def test_other_sizes_and_windows(n_patients, window_hours, tmp_path):
    cohort = simulate_cohort(tmp_path, n_patients, seed=0, window_hours=window_hours)
    assert len(cohort.table) == pytest.approx(n_patients, abs=8)
    assert_within_declared_limits(cohort)


def test_real_data_is_not_written_over(tmp_path):
    (tmp_path / "hosp").mkdir()
    (tmp_path / "hosp/patients.parquet").touch()
    with pytest.raises(InputError, match="real data"):
        simulate_cohort(tmp_path, 10, seed=0)

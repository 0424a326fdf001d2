import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.metrics import d2_tweedie_score, roc_auc_score
from support.fitted import fitted, prepared
from support.patients import INPUTS
from support.stage_code import ROOT

from qhealth.evaluation.summary import risk_performance
from qhealth.models.manifest import record_performance

LEAK = ROOT / "tests/leak/format_1"
HEAT = ROOT / "tests/models/saved_heat_models"


def words(text):
    return " ".join(text.split())


@pytest.fixture
def validate(qhealth, model):
    def run(rows, *options, folder=model, **expectation):
        rows.to_csv("table.csv", index=False)
        output = qhealth(
            "validate", folder, "table.csv", "--resamples", 200, "--format", "csv", *options, **expectation
        )
        if expectation:
            return output
        return pd.read_csv(io.StringIO(output), dtype={"of": str}).fillna({"of": ""}).set_index(["measure", "of"])

    return run


def test_describe_gives_inputs_ranges_and_performance(qhealth, model, made_up_cohort):
    assert "records no test" in qhealth("describe", model)
    outcome, risk = made_up_cohort["died"].to_numpy(), fitted("logistic").risk(made_up_cohort)
    record_performance(model, risk_performance(outcome, risk))
    shown = words(qhealth("describe", model))
    assert f"1,500 test rows with {outcome.sum()} events" in shown
    assert f"AUROC {roc_auc_score(outcome, risk):.3f} (" in shown
    for line in "age years 0 to 120 18 to 91", "care_unit medical, cardiac_surgery, trauma", "ventilated yes, no":
        assert line in shown
    assert json.loads(qhealth("describe", model, "--format", "json"))[0] == {
        **{"name": "age", "kind": "number", "unit": "years", "low": 0, "high": 120, "levels": ""},
        **{"training_low": 18, "training_high": 91},
    }


@pytest.mark.parametrize("folder", ["model", LEAK / "mlp", HEAT / "seasonal_mean"])
def test_a_template_is_a_table_that_score_takes(folder, qhealth, model):
    assert "Trained on" in qhealth("describe", folder)
    for name in "new.csv", "new.parquet":
        qhealth("describe", folder, "--template", "-o", name)
        assert qhealth("score", folder, name).count("\n") == 1
    assert "may have been filled in" in qhealth("describe", folder, "--template", "-o", "new.csv", succeeds=False)
    (row,) = json.loads(qhealth("describe", folder, "--template", "--format", "json"))
    assert row == dict.fromkeys(pd.read_csv("new.csv").columns)


def test_validation_finds_what_was_planted_in_another_hospital(validate, qhealth, model, made_up_cohort):
    rng, rows = np.random.default_rng(0), made_up_cohort.assign(age=made_up_cohort["age"] + 10)
    rows.loc[:599, "urineoutput"] = np.nan
    risk = fitted("logistic").risk(rows)
    died = rng.random(len(rows)) < expit(0.5 * logit(risk))
    rows = rows.assign(status=np.where(died, "dead", "alive"))
    record_performance(model, risk_performance(rows["died"].to_numpy(), risk))
    found = validate(rows, "--outcome", "Status", "--event", "dead", "--threshold", 0.2)

    def value(measure, of=""):
        return found.loc[(measure, of), "value"]

    assert (value("scored"), value("events")) == (1500, died.sum())
    assert_allclose(value("auroc"), roc_auc_score(died, risk))
    assert_allclose(found.loc[("auroc", ""), "development"], roc_auc_score(rows["died"], risk))
    low, high = found.loc[("calibration_slope", ""), ["low", "high"]]
    assert low < 0.5 < high < 1
    assert found.loc[("calibration_intercept", ""), "low"] > 0
    assert_allclose(value("model", "0.2"), np.mean((risk >= 0.2) * np.where(died, 1, -0.25)))
    assert_allclose(value("treat_all", "0.2"), died.mean() - (1 - died.mean()) / 4)

    train = prepared()[1][0]
    assert_allclose(value("shift", "age"), (rows["age"].mean() - train["age"].mean()) / train["age"].std(ddof=0))
    assert found.loc["shift", "value"].abs().idxmax() == "age"
    assert found.loc[("missing", "urineoutput"), ["value", "development"]].tolist() == [0.4, 0]
    assert_allclose(value("outside_training_range", "age"), (rows["age"] > 91).mean())
    measured = found[found["section"] != "sample"]
    assert (measured["low"] <= measured["value"] + 1e-12).all()
    assert (measured["value"] <= measured["high"] + 1e-12).all()

    shown = words(qhealth("validate", model, "table.csv", "--outcome", "status", "--event", "dead"))
    for text in f"AUROC {value('auroc'):.3f} (", f"20.0% {value('model', '0.2'):.3f} (", "urineoutput 40.0% (":
        assert text in shown


def test_a_patients_repeated_rows_do_not_narrow_the_intervals(validate, made_up_cohort):
    rows = made_up_cohort.head(400)
    repeated = pd.concat([rows] * 4)
    who = [f"{zeros}{stay}" for zeros in ("", "0", "00", "") for stay in rows["stay_id"]]
    respelt = repeated.drop(columns="stay_id").assign(who=who)
    once, four_times = validate(rows), validate(repeated)
    named = validate(respelt, "--patient", "who")
    assert four_times.loc[("patients", ""), "value"] == 400
    for found in four_times, named:
        for key in ("auroc", ""), ("brier", ""), ("shift", "age"):
            assert_allclose(
                found.loc[key, ["low", "high"]].tolist(), once.loc[key, ["low", "high"]].tolist(), atol=2e-3
            )


def test_rows_without_a_score_are_counted_and_bad_tables_refused(validate, qhealth, made_up_cohort):
    rows = made_up_cohort.head(100).copy()
    rows.loc[:9, [column.name for column in INPUTS[1:]]] = np.nan
    assert validate(rows)["value"].iloc[:2].tolist() == [100, 90]
    assert "for want of a score or a count: 10 more" in qhealth("validate", "model", "table.csv")
    for table, options, message in (
        (rows.drop(columns="died"), [], "has no column for died"),
        (rows.assign(died=0), [], "an outcome has two values, and this has 1"),
        (rows.assign(died=rows["died"].mask(rows.index == 20)), [], "row 22, column died: an empty cell is no outcome"),
        (rows.assign(died=rows.index < 10), [], "90 rows can be scored, and 0 of them have the outcome"),
        (rows.assign(window_hours=48), [], "is not the window of 24 hours"),
        (rows.head(0), [], "has no rows"),
        (rows, ["--threshold", 10], "between 0 and 1"),
    ):
        assert message in validate(table, *options, succeeds=False)


def test_a_folder_without_summaries_is_still_validated(validate, qhealth):
    rows = pd.read_csv(LEAK / "rows.csv")
    outcome = json.loads((LEAK / "mlp/manifest.json").read_text())["model"]["outcome"]
    rows[outcome] = rows.index % 2
    found = validate(rows, folder=LEAK / "mlp")
    expected = roc_auc_score(rows[outcome], pd.read_csv(LEAK / "risks.csv")["mlp"])
    assert_allclose(found.loc[("auroc", ""), "value"], expected)
    assert "records no means of its inputs" in qhealth("validate", LEAK / "mlp", "table.csv")


def test_a_heat_model_is_validated_on_counts(validate, qhealth):
    folder = HEAT / "poisson_regression"
    weeks = pd.read_csv(io.StringIO(qhealth("extract", "weather", HEAT / "weather.csv", "--model", folder)))
    rows = pd.concat([weeks.assign(area=f"area {number}") for number in range(30)], ignore_index=True)
    expected = np.tile(pd.read_csv(HEAT / "expected_events.csv")["poisson_regression"], 30)
    rows["events"] = np.random.default_rng(0).poisson(2 * expected)
    found = validate(rows, folder=folder)
    assert_allclose(found.loc[("d2", ""), "value"], d2_tweedie_score(rows["events"], expected, power=1))
    low, high = found.loc[("observed_to_expected", ""), ["low", "high"]]
    assert 1 < low < 2 < high
    scale = json.loads(Path(folder, "manifest.json").read_text())["model"]["preparation"]["reduction"]["scales"][
        "t_max"
    ]
    assert_allclose(found.loc[("shift", "t_max"), "value"], (rows["t_max"].mean() - scale["mean"]) / scale["sd"])
    assert "Observed / expected" in qhealth("validate", folder, "table.csv")
    assert "a second time" in validate(pd.concat([rows, rows.head(1)]), folder=folder, succeeds=False)
    assert "Intervals need two areas" in validate(rows.head(3), folder=folder, succeeds=False)

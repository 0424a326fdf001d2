"""The whole ICU study on a user's table, in process."""

import json
import re
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from sklearn.metrics import recall_score, roc_auc_score
from support import patients
from support.project import SMALL, set_params
from support.stage_code import ROOT

from qhealth.evaluation.summary import risk_performance
from qhealth.models.bundle import RiskModel
from qhealth.models.manifest import read_manifest
from qhealth.studies.icu import files
from qhealth.studies.icu.groupings import groupings
from qhealth.studies.icu.held_out import NAMES, read_test_risks

SECRETS = ("Dr Quill", "Elm Street 4", "chart-")


def run(*stages):
    for stage in stages:
        import_module(f"qhealth.studies.icu.{stage}").main()


def result(name):
    return pd.read_csv(f"metrics/tables/icu_{name}.csv")


@pytest.fixture(scope="module", autouse=True)
def study(tmp_path_factory):
    table = patients.cohort(1200, seed=3).drop(columns=["stay_id", "true_risk"]).rename(columns={"died": "Relapse"})
    table["chart"] = "chart-" + (table.index // 2).astype(str)
    table["surgeon"] = np.where(table.index % 3, "Dr Quill", "Dr Moss")
    table["site"] = np.where(table.index < 2, "Elm Street 4", np.where(table.index % 5 < 2, "=north", "south"))
    roles = {"outcome": "Relapse", "patient_id": "chart", "subgroups": ["site", "age"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("own_table"))
        table.to_csv("cohort.csv", index=False)
        changes = {"icu.source": "table", "icu.path": "cohort.csv", "icu.table": roles}
        set_params(Path(shutil.copy(ROOT / "params.yaml", folder)), SMALL | changes)
        trainings = [f"train_{name}" for name in sorted(NAMES, key="ensemble".__eq__)]
        run("fingerprint", "extract", "split", "preprocess", "pretrain", *trainings)
        run("evaluate", "describe", "analyse", "explain")
        yield


def test_a_patients_rows_stay_together_and_count_as_one_patient():
    cohort, parts = pd.read_parquet(files.COHORT), pd.read_parquet(files.SPLIT)["part"]
    assert set(parts.groupby(cohort["subject_id"]).nunique()) == {1}
    assert result("baseline").loc[0, "overall"] == 600
    assert result("flow").set_index("step")["stays"].to_dict() == {"rows": 1200, **parts.value_counts()}
    assert read_test_risks().patients.tolist() == cohort["subject_id"][parts == "test"].tolist()


def test_every_model_but_the_absent_score_is_compared():
    names = [name for name in NAMES if name != "saps2"]
    assert list(json.loads(Path("metrics/icu.json").read_text())) == names == list(result("decisions")["model"])
    assert len(result("pairs")) == len(names) * (len(names) - 1) / 2


def test_the_figures_are_those_of_the_saved_model_on_the_test_rows():
    model, test = RiskModel.load(files.MODELS / "hqml"), files.read_part("test")
    assert (model.description.outcome, model.description.window_hours) == ("Relapse", None)
    sensitivity = recall_score(test["died"], model.risk(test) >= model.description.threshold)
    assert result("decisions").set_index("model").loc["hqml", "sensitivity"] == pytest.approx(sensitivity, abs=1e-4)
    south = test[test["site"] == "south"]
    ours = result("subgroups").set_index(["group", "model"]).loc[("south", "hqml"), "auroc"]
    assert ours == pytest.approx(roc_auc_score(south["died"], model.risk(south)), abs=1e-4)


def test_each_paired_difference_is_the_first_model_less_the_second():
    briers, pairs = result("calibration").set_index("model")["brier"], result("pairs")
    expected = pairs["model"].map(briers) - pairs["other"].map(briers)
    assert pairs["brier_difference"].tolist() == pytest.approx(expected.tolist(), abs=2e-4)
    decisions = result("decisions").set_index("model")
    youden = decisions["sensitivity"] + decisions["specificity"]
    expected = pairs["model"].map(youden) - pairs["other"].map(youden)
    assert pairs["nri"].tolist() == pytest.approx(expected.tolist(), abs=3e-4)
    south = result("subgroups").query("group == 'south'").set_index("model")
    lead = south.loc["hqml", "auroc"] - south.loc["xgboost", "auroc"]
    assert south.loc["hqml", "auroc_difference"] == pytest.approx(lead, abs=2e-4)


def test_a_saved_models_interval_counts_patients_and_not_rows():
    test, risk = files.read_part("test"), read_test_risks().risks["logistic"]
    by_patient, by_row = (
        risk_performance(test["died"].to_numpy(), risk, patients=ids) for ids in (test["subject_id"].to_numpy(), None)
    )
    assert read_manifest(files.MODELS / "logistic").performance == by_patient != by_row


def test_shap_ranks_what_drives_the_outcome_above_noise():
    importance = result("importance").groupby("feature")["importance"].sum()
    assert importance["heart_rate_mean"] > 2 * importance["gender"]
    assert len(result("interactions")) == 2 * 3


def test_no_private_text_and_no_formula_reaches_git():
    written = "".join(path.read_text() for path in Path("metrics").rglob("*.*"))
    assert [secret for secret in SECRETS if secret in written] == []
    assert ",'=north" in written
    assert ",=north" not in written


def test_a_built_in_source_has_twelve_subgroups_and_ethnicity(simulated_icu):
    cohort = simulated_icu[1]
    about = {name: getattr(cohort, name) for name in ("inputs", "series_inputs", "severity_score")}
    groups = groupings(cohort.table, files.CohortFacts(source="simulated", window_hours=24, **about))
    assert groups.pop("ethnicity").nunique() > 2
    assert sum(values.nunique() for values in groups.values()) == 12
    ages = cohort.table["age"].groupby(groups["age"])
    assert ages.size()["50 to 70"] == cohort.table["age"].between(50, 70).sum()
    assert groups["severity"].value_counts(normalize=True).between(0.25, 0.42).all()


def test_the_guides_example_reads_its_table(made_up_cohort, tmp_path, monkeypatch):
    example = (ROOT / "docs/own-table.md").read_text().split("```")[1]
    changes = {key: YAML(typ="safe").load(value) for key, value in re.findall(r"-S '?([\w.]+)=([^\s']+)", example)}
    names = {"died": "Relapse", "stay_id": "Chart", "gender": "Sex", "care_unit": "Site", "true_risk": "Length of stay"}
    made_up_cohort.rename(columns=names).to_csv(tmp_path / "cohort.csv", index=False)
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    set_params(Path(shutil.copy(ROOT / "params.yaml", ".")), changes)
    run("fingerprint", "extract")
    facts = files.CohortFacts.read(files.COHORT_FACTS)
    assert (len(facts.inputs), [column.name for column in facts.subgroups]) == (8, ["sex", "site"])

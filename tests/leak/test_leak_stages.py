"""The stages end to end, in one process and at tiny settings."""

import json
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from ruamel.yaml import YAML
from scipy.special import expit
from sklearn.metrics import log_loss
from typer.testing import CliRunner

from qhealth.cli.main import app
from qhealth.errors import InputError
from qhealth.models.bundle import RiskModel
from qhealth.models.leak_settings import CLASSICAL, QNNS, QUANTUM_SVM
from qhealth.studies.leak.params import LeakParams
from qhealth.studies.stage import param

ROOT = Path(__file__).parents[2]
MODELS = [*CLASSICAL, *QNNS, QUANTUM_SVM]
TRAINING = ["select", "train_classical", "train_quantum"]
STAGES = ["fingerprint", "extract", "screen", *TRAINING, "cross_validate", "evaluate"]
TABLE = {"source": "table", "path": "trial.csv", "outcome": "Relapse", "factors": ["age", "arm", "smoker", "site"]}


def set_up(folder, depth=1, **leak):
    yaml = YAML(typ="safe", pure=True)
    params = yaml.load(ROOT / "params.yaml")
    params["model"]["depth"] = depth
    params["leak"] |= {"runs": 2, "bootstrap_samples": 20, "tuning_folds": 2} | leak
    params["leak"]["qnn"]["evaluations"] = 60
    params["leak"]["validation"] |= {"repeats": 1, "folds": 2}
    yaml.dump(params, folder / "params.yaml")


def run_stages(folder, stages):
    with chdir(folder), parallel_config("sequential"):
        param("leak", LeakParams)
        for stage in stages:
            import_module(f"qhealth.studies.leak.{stage}").main()


def read(folder, name):
    return json.loads((folder / "metrics" / f"{name}.json").read_text())


def made_up_trial():
    rng = np.random.default_rng(0)
    age, treated, smoker = rng.integers(3, 9, 200) * 10, rng.random(200) < 0.5, rng.random(200) < 0.3
    relapse = rng.random(200) < expit((age - 55) / 12 - 2.5 * treated + 2 * smoker - 0.5)
    return pd.DataFrame(
        {
            "age": age,
            "arm": np.where(treated, "1_drug", "0_placebo"),
            "smoker": np.where(smoker, "1_yes", "0_no"),
            "site": rng.choice(["north", "south", "east", ""], 200),
            "Relapse": np.where(relapse, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    set_up(folder)
    run_stages(folder, STAGES)
    return folder


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    trial = made_up_trial()
    trial.loc[199, "site"] = "island"
    trial.to_csv(folder / "trial.csv", index=False)
    set_up(folder, depth=2, decision={"calibration": "isotonic", "beta": 1.0}, **TABLE)
    run_stages(folder, STAGES)
    return folder


def test_every_result_names_the_reconstruction(published):
    files = [*(published / "metrics").rglob("*.*"), *(published / "models").rglob("manifest.json")]
    assert len(files) > len(MODELS)
    assert [file.name for file in files if "published (reconstructed)" not in file.read_text()] == []
    assert "not the real patients" in read(published, "leak_verdict")["caveat"]


def test_metrics_have_their_public_shape(published):
    headline = read(published, "leak")
    assert list(headline) == MODELS
    for figures in headline.values():
        assert figures.keys() >= {"auprc", "brier", "calibration_intercept", "calibration_slope"}
        assert figures["auroc_low"] <= figures["auroc"] <= figures["auroc_high"]
    factors = read(published, "leak_factors")
    assert {name: round(figures["p"], 3) for name, figures in factors.items()} == pytest.approx(
        {"dm": 0.036, "smoking": 0.021, "nocoil": 0.032, "acsp": 0.074, "icg": 0.042}, abs=0.0011
    )
    assert len(pd.read_csv(published / "metrics/plots/leak_mcnemar.csv")) == len(MODELS) ** 2


def test_the_saved_run_has_the_least_training_loss(published):
    cohort, parts = (pd.read_parquet(published / f"data/leak/{name}.parquet") for name in ("cohort", "split"))
    train, name = cohort[parts["part"] == "train"], "qnn_su2_cma"
    curve = pd.read_csv(published / "metrics/plots/leak_convergence.csv").query("model == @name").iloc[-1]
    saved = log_loss(train["leak"], RiskModel.load(published / "models/leak" / name).risk(train))
    # Two runs lie one standard deviation to either side of their mean.
    assert curve["loss_sd"] > 0.001
    assert saved == pytest.approx(curve["loss"] - curve["loss_sd"], abs=2e-4)


def test_a_users_table_goes_through_the_same_stages(table):
    assert read(table, "leak_verdict").keys().isdisjoint({"caveat", "paper_claim"})
    assert read(table, "leak_validation")["models"]["logistic"]["auroc"] > 0.75
    factors = read(table, "leak_factors")
    assert list(factors) == ["age", "arm", "smoker", "site=east", "site=north", "site=south"]
    assert factors["arm"]["exposed"] == "1_drug"
    assert factors["arm"]["relative_risk_high"] < 1


def test_a_rare_factor_stays_out_of_git(tmp_path):
    trial = made_up_trial().assign(transplant=(np.arange(200) < 9).astype(int))
    trial.to_csv(tmp_path / "trial.csv", index=False)
    set_up(tmp_path, **TABLE | {"factors": ["age", "transplant"]})
    run_stages(tmp_path, ["fingerprint", "extract", "screen"])
    assert list(read(tmp_path, "leak_factors")) == ["age"]


def test_no_metric_names_a_rare_level(table):
    assert [file.name for file in (table / "metrics").rglob("*.*") if "island" in file.read_text()] == []


@pytest.mark.parametrize("tell", [{"yes": 9, "no": 2}, {"yes": "died", "no": "home"}, {"yes": 1, "no": 0}])
def test_a_factor_that_gives_the_outcome_away_is_refused(tell, tmp_path):
    made_up_trial().assign(age=lambda trial: trial["Relapse"].map(tell)).to_csv(tmp_path / "trial.csv", index=False)
    set_up(tmp_path, **TABLE)
    with pytest.raises(InputError, match="age gives the outcome away"):
        run_stages(tmp_path, ["fingerprint", "extract"])


def test_depth_sets_the_ansatz_repetitions(published, table):
    for folder, depth in (published, 1), (table, 2):
        sizes = read(folder, "leak_table")["qnn_su2_cma"]
        assert sizes["angles"] == 2 * sizes["qubits"] * (depth + 1)


@pytest.mark.parametrize("name", [*CLASSICAL, "qnn_ra_spsa", "qnn_su2_bfgs", "qnn_literal_link", QUANTUM_SVM])
def test_score_gives_each_patient_the_same_risk_alone_or_among_others(name, table, tmp_path):
    def score(rows):
        rows.to_csv(tmp_path / "in.csv", index=False)
        output = tmp_path / f"{len(rows)}.csv"
        arguments = ["score", str(table / "models/leak" / name), str(tmp_path / "in.csv"), "-o", str(output)]
        assert CliRunner().invoke(app, arguments).exit_code == 0
        return pd.read_csv(output)["risk"]

    patients = made_up_trial().query("site != ''").head(8).reset_index(drop=True)
    patients.loc[7, "smoker"] = ""
    risks = score(patients)
    assert risks[:7].between(0, 1, inclusive="neither").all()
    assert np.isnan(risks[7])
    assert_allclose(score(patients[3:4]), risks[3], atol=1e-9)


def test_test_rows_have_no_say_in_any_model(published, tmp_path):
    set_up(tmp_path)
    run_stages(tmp_path, ["fingerprint", "extract"])
    cohort = pd.read_parquet(tmp_path / "data/leak/cohort.parquet")
    test = pd.read_parquet(published / "data/leak/split.parquet")["part"] == "test"
    assert (test.sum(), cohort["leak"][test].sum()) == (40, 6)
    for factor in cohort.columns.drop("leak"):
        cohort.loc[test, factor] = cohort["leak"][test] if factor == "icg" else 1 - cohort[factor][test]
    cohort.to_parquet(tmp_path / "data/leak/cohort.parquet")
    run_stages(tmp_path, TRAINING)
    for name in MODELS:
        changed, usual = (
            json.loads(Path(run, "models/leak", name, "manifest.json").read_text()) for run in (tmp_path, published)
        )
        assert (changed.pop("performance")["rows"], usual.pop("performance")["events"]) == (40, 6)
        assert changed == usual


@pytest.mark.parametrize("max_factors", [None, 9])
def test_too_many_factors_are_refused_before_training(max_factors, tmp_path):
    names = [f"x{k}" for k in range(12)]
    flags = np.random.default_rng(0).integers(2, size=(60, 13))
    pd.DataFrame(flags, columns=[*names, "Relapse"]).to_csv(tmp_path / "trial.csv", index=False)
    set_up(tmp_path, **TABLE | {"factors": names}, selection={"min_factors": 2, "max_factors": max_factors})
    with pytest.raises(InputError, match=f"may keep {max_factors or 12} factors.*holds 8"):
        run_stages(tmp_path, ["fingerprint", "extract", *TRAINING])
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": "table"}, "leak.path must name its file"),
        ({"path": "mine.csv"}, "set leak.source to table"),
        ({"factors": ["dm", "age"]}, "has only the factors"),
        ({"factors": ["dm", "leak"]}, "name leak more than once"),
        ({"selection": {"min_factors": 1, "max_factors": 4}}, "min_factors=1 is not allowed"),
        ({"test_share": 0.001}, "puts 0 of"),
    ],
)
def test_bad_params_are_named(changes, message, tmp_path):
    set_up(tmp_path, **changes)
    with pytest.raises(InputError, match=message):
        run_stages(tmp_path, ["fingerprint", "extract", "select"])

"""The stages, in process, on a small made-up cohort."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from dvc.utils.hydra import apply_overrides
from ruamel.yaml import YAML
from sklearn.metrics import brier_score_loss, roc_auc_score
from support import patients
from support.project import set_params
from support.stage_code import ROOT

from qhealth.schema import Column
from qhealth.studies.icu import files
from qhealth.studies.icu.experiments import ablation, variant_fits
from qhealth.studies.icu.experiments.ablations import COMPARISONS
from qhealth.studies.icu.experiments.components import COMPONENTS
from qhealth.studies.icu.experiments.variants import Variant, compare

STAGES = (*COMPARISONS, "entanglement", "gradients", "ablations")
TINY = {
    "model.depth": 1,
    "icu.training.max_epochs": 10,
    "icu.training.learning_rate": 0.03,
    "icu.encoder.epochs": 3,
    "icu.encoder.latent": 4,
    "icu.circuit.qubits": 2,
    "icu.circuit.input_scales": [0.05],
    "icu.circuit.epoch_rows": 0,
    "icu.dnn.hidden": [8],
    "icu.xgboost.trees": 5,
    "icu.bootstrap_samples": 30,
    "experiments.ablation_seeds": 1,
    "experiments.controls.seeds": 2,
    "experiments.depth": [1, 2],
    "experiments.feature_map": ["iqp", "amplitude"],
    "experiments.latent": [3],
    "experiments.imbalance": ["class_weights", "none"],
    "experiments.qubits": [3],
    "experiments.training_fraction": [0.5, 1.0],
    "experiments.components": ["no_recalibration"],
    "experiments.noise": [0.0, 0.01],
    "experiments.shots": [1],
    "experiments.gradients": {"qubits": [3], "depths": [2], "draws": 20},
}


def run(*stages):
    for stage in stages:
        import_module(f"qhealth.studies.icu.{stage}").main()


def points(name):
    return pd.read_csv(f"metrics/experiments/{name}.csv")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder after every stage, and the settings of each HQML that was fitted on the way."""
    folder, fits, fit_hqml = tmp_path_factory.mktemp("ablations"), [], variant_fits.fit_hqml

    def counted(train, validation, encoder, *settings):
        fits.append(repr((train.weight.std(), len(train.weight), encoder.architecture, settings)))
        return fit_hqml(train, validation, encoder, *settings)

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("DVC_ROOT", raising=False)
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        patch.setattr(variant_fits, "fit_hqml", counted)
        set_params(Path(shutil.copy(ROOT / "params.yaml", folder)), TINY)
        files.DATA.mkdir(parents=True)
        patients.cohort(1200, seed=0).eval("subject_id = stay_id").to_parquet(files.COHORT)
        files.CohortFacts(
            source="made up",
            window_hours=24,
            inputs=patients.INPUTS,
            series_inputs=(),
            severity_score=Column(name="age"),
        ).write(files.COHORT_FACTS)
        run("split", "preprocess", *(f"experiments.{stage}" for stage in STAGES))
        yield folder, list(fits)


@pytest.fixture
def copied(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished[0], tmp_path / "copy"))


def test_each_stage_writes_the_columns_that_its_plot_names_with_a_verdict(finished):
    declared = YAML(typ="safe").load(ROOT / "experiments/dvc.yaml")["stages"]
    for stage in STAGES:
        (plot,) = declared[f"icu_{stage}"]["plots"][0].values()
        metrics, table = json.loads(Path(f"metrics/experiments/{stage}.json").read_text()), points(stage)
        assert (metrics["x"], metrics["y"], metrics["source"]) == (plot["x"], plot["y"], "made up")
        assert table[plot["y"]].between(table["low"], table["high"]).all()
        assert metrics["verdict"].endswith(".")


def test_no_variant_is_fitted_twice_and_a_device_needs_no_fit(finished):
    # Two seeds of the default and two controls; depth, two maps, latent size, imbalance, qubits and fraction.
    assert len(finished[1]) == len(set(finished[1])) == 2 * 3 + 7


def test_the_default_differs_from_itself_by_nothing_and_few_shots_or_raw_risks_do_harm(finished):
    default = points("depth").iloc[0]
    assert default[["auroc_difference_low", "auroc_difference_high", "auroc_difference_p"]].tolist() == [0, 0, 1]
    assert points("shots")["auroc_difference"].iloc[0] < 0
    assert (
        "Brier score alone is worse for components = no_recalibration"
        in Path("metrics/experiments/components.json").read_text()
    )


def test_hqmls_lead_is_its_auroc_less_the_baselines_at_the_same_setting(finished):
    table = points("training_fraction").set_index(["model", "training_fraction"])
    for model in "xgboost", "dnn":
        expected = table.loc["hqml", "auroc"] - table.loc[model, "auroc"]
        assert table.loc[model, "hqml_lead"].tolist() == pytest.approx(expected.tolist(), abs=2e-4)


def test_the_verdict_names_a_variant_only_after_correcting_for_their_number(copied, monkeypatch):
    table = pd.DataFrame(
        {"label": [1, 2, 3], "auroc_difference": [0.1, -0.1, 0.1], "auroc_difference_p": [0.01, 0.01, 0.02]}
    ).assign(model="hqml", series="hqml", is_default=False, auroc=0.7, brier_difference=0, brier_difference_p=1)
    monkeypatch.setattr(ablation, "compare", lambda *_: table)
    ablation.run_ablation("depth", "Depth", [])
    assert json.loads(Path("metrics/experiments/depth.json").read_text())["verdict"] == (
        "Test AUROC is above the default's for depth = 1; and below the default's for depth = 2."
    )


@pytest.mark.parametrize(
    "changes",
    [
        COMPONENTS["no_head"] | COMPONENTS["random_encoding"] | {"icu.imbalance": "smote", "model.depth": 2},
        COMPONENTS["missingness_rule"] | COMPONENTS["no_input_scaling"] | {"icu.training_fraction": 0.6},
        COMPONENTS["no_pretraining"] | COMPONENTS["no_recalibration"] | {"icu.imbalance": "focal_loss"},
        {"icu.circuit.device.noise": 0.01, "icu.circuit.device.extrapolate": True, "icu.circuit.device.shots": 500},
    ],
)
def test_a_variant_scores_as_the_folder_that_the_pipeline_saves_under_its_params(copied, changes):
    (row,) = compare([Variant("changed", changes)], seeds=1).to_dict("records")
    assert row["brier_difference"] != 0
    apply_overrides("params.yaml", row["params"].split()[1::2])
    shutil.rmtree(files.PREPROCESSOR)
    run("split", "preprocess", "pretrain", "train_hqml")
    test = pd.read_parquet(files.TEST_RISKS / "hqml.parquet")
    expected = [score(test["died"], test["risk"]) for score in (roc_auc_score, brier_score_loss)]
    assert [row["auroc"], row["brier"]] == pytest.approx(expected, abs=1e-9)


def test_test_rows_have_no_say_in_the_choice(copied):
    before, cohort = points("depth"), pd.read_parquet(files.COHORT)
    cohort.loc[pd.read_parquet(files.SPLIT)["part"] == "test", "died"] ^= 1
    cohort.to_parquet(files.COHORT)
    run("experiments.depth")
    after = points("depth")
    assert after["auroc"].tolist() == pytest.approx(1 - before["auroc"], abs=2e-4)
    assert after[["validation_auroc", "chosen"]].equals(before[["validation_auroc", "chosen"]])

import shutil
from importlib import import_module
from pathlib import Path

import pandas as pd
from support.project import SMALL, set_params
from support.stage_code import ROOT

from qhealth.models.manifest import read_manifest
from qhealth.studies.icu import files
from qhealth.studies.icu.evaluate import NAMES


def run(*stages):
    for stage in stages:
        import_module(f"qhealth.studies.icu.{stage}").main()


def trained_manifests():
    """A manifest holds the checksum of every other file of its model. Only its test figures may differ."""
    shutil.rmtree(files.MODELS, ignore_errors=True)
    run("preprocess", "pretrain", *(f"train_{name}" for name in NAMES))
    return {name: read_manifest(files.MODELS / name).model_dump(exclude={"performance"}) for name in NAMES}


def test_test_rows_have_no_say_in_any_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    set_params(Path(shutil.copy(ROOT / "params.yaml", tmp_path)), SMALL)
    run("fingerprint", "extract", "split")
    before = trained_manifests()

    cohort, is_test = pd.read_parquet(files.COHORT), pd.read_parquet(files.SPLIT)["part"] == "test"
    numbers = cohort.select_dtypes("float").columns
    cohort.loc[is_test, numbers] *= 3
    cohort.loc[is_test, "died"] = 1 - cohort["died"]
    cohort.to_parquet(files.COHORT)
    assert trained_manifests() == before

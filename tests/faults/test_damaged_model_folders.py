"""Accidents, to a folder of every kind of model."""

import json
import shutil

import pytest
from support.stored_models import STORED

from qhealth.errors import InputError
from qhealth.models import registry
from qhealth.models.folder import load_model

every_folder = pytest.mark.parametrize("name", STORED)


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_every_kind_of_estimator_has_a_stored_folder():
    assert {manifest_of(folder)["estimator"] for folder in STORED.values()} >= registry._ESTIMATORS.keys()


@every_folder
def test_any_file_that_is_cut_short_changed_or_lost_is_named(name, tmp_path):
    folder = shutil.copytree(STORED[name], tmp_path / "model")
    for file in [path for path in folder.rglob("*") if path.is_file()]:
        whole = file.read_bytes()
        for damaged in whole[: len(whole) // 2], whole[:-1] + bytes([whole[-1] ^ 1]), None:
            file.unlink() if damaged is None else file.write_bytes(damaged)
            with pytest.raises(InputError, match=f"{file.name} is .*damaged|has no {file.name}"):
                load_model(folder)
        file.write_bytes(whole)


@every_folder
def test_a_newer_format_asks_for_an_upgrade(name, tmp_path):
    folder = shutil.copytree(STORED[name], tmp_path / "model")
    (folder / "manifest.json").write_text(json.dumps(manifest_of(folder) | {"format_version": 2, "novelty": 1}))
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        load_model(folder)


def test_a_manifest_of_endless_brackets_is_damaged(tmp_path):
    (tmp_path / "manifest.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path)

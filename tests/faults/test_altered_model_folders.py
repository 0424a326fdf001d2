"""Checksums stop accidents. These folders were altered on purpose, and their checksums made to match."""

import hashlib
import json
import os
import pickle
import shutil
import sys

import pytest
from safetensors.numpy import load_file, save
from support.stored_models import STORED

from qhealth.errors import InputError
from qhealth.models.folder import load_model


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def alter(folder, name, content):
    (folder / name).write_bytes(content)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["sha256"][name] = hashlib.sha256(content).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("name", STORED)
def test_a_pickle_in_place_of_any_file_is_refused_and_not_run(name, tmp_path):
    folder, ran = shutil.copytree(STORED[name], tmp_path / "model"), tmp_path / "ran"
    # As text, so that it gets as far as the readers of text formats.
    payload = pickle.dumps(MakesFolder(ran), protocol=0)
    for file in json.loads((folder / "manifest.json").read_bytes())["sha256"]:
        alter(folder, file, payload)
        with pytest.raises(InputError, match="is damaged"):
            load_model(folder)
        assert not ran.exists()
        alter(folder, file, (STORED[name] / file).read_bytes())
    load_model(folder)
    pickle.loads(payload)
    assert ran.exists()


@pytest.mark.parametrize("name", STORED)
def test_a_manifest_can_name_no_code_to_import(name, tmp_path):
    manifest = shutil.copytree(STORED[name], tmp_path / "model") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"estimator": "this:s"}))
    with pytest.raises(InputError, match="which this release lacks"):
        load_model(manifest.parent)
    assert "this" not in sys.modules


@pytest.mark.parametrize("array", ["slopes", "donor_predictions", "donor_values"])
def test_the_imputer_is_not_led_outside_its_arrays(array, tmp_path):
    folder = shutil.copytree(STORED["logistic"], tmp_path / "model")
    arrays = load_file(folder / "preprocessing.safetensors")
    alter(folder, "preprocessing.safetensors", save(arrays | {array: arrays[array][:1]}))
    with pytest.raises(InputError, match="is damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    ("name", "file", "change"),
    [
        ("qnn_su2_cma", "qnn.json", {"qubits": 2000}),
        ("qnn_su2_cma", "qnn.json", {"depth": 10**9}),
        ("hqml", "architecture.json", {"qubits": 2000}),
        ("hqml", "architecture.json", {"depth": 10**9}),
        ("hybrid", "architecture.json", {"qubits": 2000}),
    ],
)
def test_a_circuit_past_the_limits_is_refused_before_it_is_built(name, file, change, tmp_path):
    folder = shutil.copytree(STORED[name], tmp_path / "model")
    alter(folder, file, json.dumps(json.loads((folder / file).read_bytes()) | change).encode())
    with pytest.raises(InputError, match="is damaged"):
        load_model(folder)

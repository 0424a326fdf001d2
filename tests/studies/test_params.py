import shutil
from pathlib import Path

import pytest
from support.project import set_params
from support.stage_code import ROOT

from qhealth.errors import InputError
from qhealth.studies.params import Params
from qhealth.studies.stage import in_checkout, param


@pytest.fixture
def params_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(ROOT / "params.yaml", tmp_path))


def test_a_float_without_a_point_is_a_float(params_file):
    assert "1e-5" in params_file.read_text()
    assert param("", Params).icu.training.weight_decay == 0.00001


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.dept": 4}, "model.dept is unknown; the keys here are depth"),
        ({"icu.xgboost.depth": 4}, "icu.xgboost.depth is unknown; the keys here are trees, max_depth"),
        ({"extra": 1}, "extra is unknown; the keys here are seed, model, icu"),
        ({"model.depth": 0}, "model.depth=0 is not allowed.*greater than or equal to 1"),
        ({"model.depth": 2.5}, "model.depth=2.5 is not allowed.*integer"),
        ({"model.depth": True}, "model.depth=True is not allowed"),
        ({"icu.source": "eicu"}, "icu.source='eicu' is not allowed.*'simulated', 'mimic'"),
        ({"icu.training.learning_rate": float("inf")}, "icu.training.learning_rate=inf is not allowed"),
        ({"icu.circuit.input_scales": [0.1, -1]}, r"icu.circuit.input_scales.1=-1 is not allowed"),
        ({"icu.split.test": 0.9}, "in icu.split, validation and test must add up to less than 1"),
        ({"icu.path": "somewhere"}, "path is set but source is simulated"),
        ({"icu.source": "challenge2012"}, "icu.path must name the folder"),
        ({"icu.hqml": {}}, "icu.hqml.head is missing"),
    ],
)
def test_a_mistake_is_named_with_what_is_allowed(params_file, changes, message):
    set_params(params_file, changes)
    with pytest.raises(InputError, match=message):
        param("", Params)


def test_a_key_given_twice_is_refused(params_file):
    params_file.write_text(params_file.read_text() + "seed: 1\n")
    with pytest.raises(InputError, match='duplicate key "seed"'):
        param("seed", int)


def test_relative_paths_start_at_the_checkout(monkeypatch):
    monkeypatch.setenv("DVC_ROOT", "/checkout")
    assert [in_checkout("raw"), in_checkout("/raw")] == [Path("/checkout/raw"), Path("/raw")]

"""No number in a model's settings, and no unit of a column, ends in a traceback."""

from functools import reduce

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from pydantic import ValidationError
from ruamel.yaml import YAML
from support import fitted
from support.patients import INPUTS
from support.stage_code import ROOT

from qhealth.errors import InputError
from qhealth.features.normal_scores import NormalScores
from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models.settings import CircuitSettings, Device
from qhealth.models.training import reproducibly
from qhealth.studies.params import Params

STEPS = PreprocessSettings(max_missing=1, mice_iterations=2, mice_donors=5, winsorize_sd=5)
either_preprocessor = pytest.mark.parametrize(
    "fit",
    [
        lambda table: Preprocessor.fit(table, INPUTS, STEPS, np.random.default_rng(0)),
        lambda table: NormalScores.fit(table, INPUTS),
    ],
)


def numbers_in(value, path):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from numbers_in(value[key], (*path, key))
    elif type(value) in (int, float):
        yield path


def is_accepted(params, path, number):
    holder = reduce(lambda value, key: value[key], path[:-1], params)
    usual, holder[path[-1]] = holder[path[-1]], number
    try:
        return bool(Params.model_validate(params, strict=True))
    except ValidationError:
        return False
    finally:
        holder[path[-1]] = usual


def test_every_number_of_the_params_has_a_limit():
    params = YAML(typ="safe", pure=True).load(ROOT / "params.yaml")
    # The comparison checks its own candidates. Model folders store the weather's, and every folder must still open.
    exempt = ("experiments", "compare"), ("heat", "weather")
    paths = [path for path in numbers_in(params, ()) if path[:2] not in exempt]
    assert is_accepted(params, ("icu", "dnn", "hidden", 0), 4096)
    assert not is_accepted(params, ("icu", "dnn", "hidden", 0), 4097)
    assert len(paths) > 90
    assert [path for path in paths if any(is_accepted(params, path, number) for number in (10**16, -(10**16)))] == []
    assert {path[-1] for path in paths if is_accepted(params, path, 10**13) and "shots" not in path} == set()


def test_noise_on_too_many_qubits_is_refused_before_training():
    CircuitSettings(qubits=16, input_scales=[])
    with pytest.raises(ValidationError, match="on 10 qubits, not 11"):
        CircuitSettings(qubits=11, input_scales=[], device=Device(noise=0.01))


def test_layers_that_together_outgrow_the_memory_say_so():
    with pytest.raises(MemoryError), reproducibly(0):
        torch.empty(2**55)


@pytest.mark.parametrize(
    ("name", "settings"), [("xgboost_rich", "RICH_BOOSTING"), ("random_boosting", "RANDOM_BOOSTING")]
)
def test_the_boosters_take_the_ends_of_their_settings(name, settings, monkeypatch):
    rows, usual = fitted.prepared(rich=True)[2], getattr(fitted, settings)
    for key, value in dict(usual).items():
        ends = (1e-12, 1.0, 1e12) if isinstance(value, float) else (2, 10**6)
        for end in ends:
            try:
                changed = usual.model_validate(dict(usual) | {key: end, "trees": 2})
            except ValidationError:
                continue
            monkeypatch.setattr(fitted, settings, changed)
            assert np.isfinite(fitted.FITS[name](*rows).logits(rows[0].features)).all(), key


@either_preprocessor
@pytest.mark.parametrize("unit", [2.0**-320, 2.0**320])
def test_a_columns_unit_changes_no_feature(fit, unit, made_up_cohort):
    rescaled = made_up_cohort.assign(lactate_max=made_up_cohort["lactate_max"] * unit)
    assert_allclose(fit(rescaled).transform(rescaled), fit(made_up_cohort).transform(made_up_cohort), atol=1e-6)


@either_preprocessor
@pytest.mark.parametrize("unit", [1e-300, 1e300, np.inf])
def test_a_column_whose_variance_no_float_holds_is_named(fit, unit, made_up_cohort):
    table = made_up_cohort.assign(base_excess=made_up_cohort["base_excess"] * unit)
    with pytest.raises(InputError, match=r"values of base_excess span .* another unit"):
        fit(table)

"""A fit that diverges ends in a message, in every trainer that has a learning rate."""

from typing import get_args

import numpy as np
import pytest
from numpy.random import default_rng
from support import fitted
from support.heat_world import dataset_of, made_up_tables

from qhealth.errors import InputError
from qhealth.models.bundle import RiskModel
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.heat.baselines import PoissonRegression
from qhealth.models.heat.bundle import CountModel
from qhealth.models.heat.description import Preparation
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.qsm import fit_qsm
from qhealth.models.heat.settings import QsmSettings
from qhealth.models.leak_settings import Optimizer
from qhealth.models.linear import Linear
from qhealth.models.optimizers import optimise
from qhealth.models.qnn_loss import QnnLoss

SETTINGS_OF = {"dnn": "RECIPE", "hqml": "RECIPE", "quantum_only": "RECIPE", "hybrid": "HYBRID", "tabm": "TABM"}
# With one batch in one epoch, no training loss is taken after the step that diverges.
either_ending = pytest.mark.parametrize("one_step", [False, True])


def reckless(settings, one_step, learning_rate=1e39):
    short = {"batch_size": 10_000, "batches": 1, "max_epochs": 1, "epochs": 1} if one_step else {}
    return settings.model_copy(update={"learning_rate": learning_rate} | short)


@pytest.fixture(scope="module")
def heat():
    dataset = dataset_of(made_up_tables(), made_up_tables("catalonia"))
    return dataset, dataset.rows[dataset.rows["part"] == "train"]


@either_ending
@pytest.mark.parametrize("name", SETTINGS_OF)
def test_an_icu_network(name, one_step, monkeypatch):
    monkeypatch.setattr(fitted, SETTINGS_OF[name], reckless(getattr(fitted, SETTINGS_OF[name]), one_step))
    monkeypatch.setattr(fitted, "ENCODER", fitted.ENCODER.model_copy(update={"epochs": 1}))
    with pytest.raises(InputError, match="Lower the learning rate"):
        fitted.FITS[name](*fitted.prepared()[2])


@either_ending
def test_the_autoencoder(one_step):
    with pytest.raises(InputError, match="Lower the learning rate"):
        pretrain_encoder(*(rows.features for rows in fitted.prepared()[2]), reckless(fitted.ENCODER, one_step), 0)


@either_ending
@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_the_heat_circuit(loss, one_step, heat):
    dataset, rows = heat
    counts = Counts(dataset.reduction.transform(rows), rows["events"].to_numpy())
    settings = QsmSettings(epochs=3, learning_rate=1, batches=4, input_scale=0.15, head=4, weight_decay=0)
    with pytest.raises(InputError, match="Lower the learning rate"):
        fit_qsm(counts, counts, loss, reckless(settings, one_step, 1e12), max_qubits=3, depth=1, seed=0)


@pytest.mark.parametrize("optimizer", get_args(Optimizer))
def test_a_leak_circuit(optimizer):
    loss = QnnLoss(lambda _: np.full(2, np.nan), np.arange(2), np.arange(2.0), 2, True, 0, 100, 60, default_rng(0))
    with pytest.raises(InputError, match="Training diverged"):
        optimise(optimizer, loss, loss.start())


def test_no_estimator_that_gives_no_number_becomes_a_model(heat):
    preprocessor, tables, (rows, _) = fitted.prepared()
    broken = Linear(np.zeros(rows.features.shape[1]), np.array([np.nan]))
    with pytest.raises(InputError, match="Training broken diverged"):
        RiskModel.calibrated(preprocessor, broken, *tables, name="broken", source="made up", outcome="died")

    dataset, weeks = heat
    preparation = Preparation.model_construct(reduction=dataset.reduction)
    slopes = [0] * dataset.reduction.transform(weeks).components.shape[1]
    with pytest.raises(InputError, match="Training broken diverged"), np.errstate(over="ignore"):
        CountModel.assemble("broken", preparation, None, PoissonRegression(intercept=1e9, slopes=slopes), weeks, weeks)

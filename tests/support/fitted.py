"""Every ICU estimator, fitted small on a made-up cohort."""

from functools import cache

import numpy as np
from support.patients import INPUTS, cohort

from qhealth.features.normal_scores import NormalScores
from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models import rich_settings, settings
from qhealth.models.boosting import fit_xgboost, fit_xgboost_rich
from qhealth.models.bundle import RiskModel
from qhealth.models.dnn import fit_dnn
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.ensemble import fit_ensemble
from qhealth.models.estimator import Rows
from qhealth.models.forest import fit_forest
from qhealth.models.hqml import fit_hqml
from qhealth.models.hybrid import fit_hybrid
from qhealth.models.linear import fit_logistic
from qhealth.models.quantum_only import fit_quantum_only
from qhealth.models.random_boosting import fit_random_boosting
from qhealth.models.rich_settings import MEMBERS, SINGLE_MODELS
from qhealth.models.tabm import fit_tabm

RECIPE = settings.Recipe(learning_rate=0.02, weight_decay=1e-5, batch_size=128, max_epochs=15, patience=5)
CIRCUIT = settings.CircuitSettings(qubits=4, input_scales=[0.05])
ENCODER = settings.EncoderSettings(hidden=[16], latent=6, dropout=0.1, epochs=10, learning_rate=0.01, batch_size=128)
BOOSTING = settings.BoostingSettings(
    trees=40, max_depth=3, learning_rate=0.1, subsample=0.8, column_subsample=0.5, min_child_weight=5, patience=10
)
RICH_BOOSTING = rich_settings.RichBoostingSettings(**dict(BOOSTING), split_subsample=1, l2=1, bins=32)
RANDOM_BOOSTING = rich_settings.RandomBoostingSettings(
    trees=30, leaves=4, learning_rate=0.2, column_subsample=0.5, min_leaf=20, l2=1, bins=31, patience=5
)
_COMMITTEE = dict(RECIPE) | {"max_epochs": 6, "members": 2, "hidden": 8, "input_dropout": 0.1, "dropout": 0.1}
HYBRID = rich_settings.HybridSettings(**_COMMITTEE, qubits=3, uploads=2)
TABM = rich_settings.TabmSettings(**_COMMITTEE, blocks=2, embedding=2)


def hqml(train, validation, seed=0, circuit=CIRCUIT):
    encoder, _ = pretrain_encoder(train.features, validation.features, ENCODER, seed)
    return fit_hqml(train, validation, encoder, settings.HqmlSettings(head=8), circuit, 2, RECIPE, seed)


FITS = {
    "hqml": hqml,
    "quantum_only": lambda *rows: fit_quantum_only(
        *rows, settings.QuantumOnlySettings(components=4), CIRCUIT, 3, RECIPE, 0
    ),
    "dnn": lambda *rows: fit_dnn(*rows, settings.DnnSettings(hidden=[16, 8], dropout=0.3), RECIPE, 0),
    "xgboost": lambda *rows: fit_xgboost(*rows, BOOSTING, 0),
    "random_forest": lambda train, _: fit_forest(train, settings.ForestSettings(trees=20, min_leaf=20), 0),
    "logistic": lambda train, _: fit_logistic(train, settings.LogisticSettings(c=0.1)),
    "hybrid": lambda *rows: fit_hybrid(*rows, HYBRID, 2, 0),
    "tabm": lambda *rows: fit_tabm(*rows, TABM, 0),
    "xgboost_rich": lambda *rows: fit_xgboost_rich(*rows, RICH_BOOSTING, 0),
    "random_boosting": lambda *rows: fit_random_boosting(*rows, RANDOM_BOOSTING, 0),
    "logistic_rich": lambda train, _: fit_logistic(train, settings.LogisticSettings(c=0.1)),
    "ensemble": lambda _, validation: fit_ensemble(
        {name: fitted(name).estimator for name in MEMBERS}, validation, rich_settings.EnsembleSettings(evenness=50)
    ),
}


@cache
def prepared(rich=False):
    """The preprocessor, the training and validation tables, and their class-weighted rows."""
    tables = cohort(1500, seed=1), cohort(5000, seed=2)
    steps = PreprocessSettings(max_missing=1, mice_iterations=5, mice_donors=5, winsorize_sd=5)
    rng = np.random.default_rng(0)
    preprocessor = NormalScores.fit(tables[0], INPUTS) if rich else Preprocessor.fit(tables[0], INPUTS, steps, rng)
    rows = [Rows.weighted(preprocessor.transform(table), table["died"].to_numpy(), "class_weights") for table in tables]
    return preprocessor, tables, rows


@cache
def fitted(name):
    preprocessor, tables, rows = prepared(rich=True) if name in (*SINGLE_MODELS, "ensemble") else prepared()
    return RiskModel.calibrated(
        preprocessor, FITS[name](*rows), *tables, name=name, source="made up", outcome="died", window_hours=24
    )

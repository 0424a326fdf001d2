"""The paper's seven models, fitted in memory as their stages fit them, on any rows and with any settings."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models import settings as kinds
from qhealth.models.boosting import fit_xgboost
from qhealth.models.calibration import Platt
from qhealth.models.dnn import fit_dnn
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.estimator import Estimator, Floats, Rows
from qhealth.models.forest import fit_forest
from qhealth.models.hqml import fit_hqml
from qhealth.models.linear import fit_logistic
from qhealth.models.quantum_only import fit_quantum_only
from qhealth.schema import Record
from qhealth.studies.icu.files import OUTCOME, CohortFacts
from qhealth.studies.icu.train_saps2 import SCORE_ALONE, SCORE_PENALTY
from qhealth.studies.stage import Seed, param

NAMES = ("hqml", "quantum_only", "xgboost", "random_forest", "logistic", "dnn", "saps2")
PARTS = ("train", "validation", "test")


class Settings(Record):
    seed: int
    depth: kinds.Depth
    preprocess: PreprocessSettings
    imbalance: kinds.Imbalance
    training: kinds.Recipe
    encoder: kinds.EncoderSettings
    circuit: kinds.CircuitSettings
    hqml: kinds.HqmlSettings
    quantum_only: kinds.QuantumOnlySettings
    dnn: kinds.DnnSettings
    xgboost: kinds.BoostingSettings
    random_forest: kinds.ForestSettings
    logistic: kinds.LogisticSettings

    @classmethod
    def from_params(cls) -> Self:
        return cls(
            seed=param("seed", Seed),
            depth=param("model.depth", kinds.Depth),
            preprocess=param("icu.preprocess", PreprocessSettings),
            imbalance=param("icu.imbalance", kinds.Imbalance),
            training=param("icu.training", kinds.Recipe),
            encoder=param("icu.encoder", kinds.EncoderSettings),
            circuit=param("icu.circuit", kinds.CircuitSettings),
            hqml=param("icu.hqml", kinds.HqmlSettings),
            quantum_only=param("icu.quantum_only", kinds.QuantumOnlySettings),
            dnn=param("icu.dnn", kinds.DnnSettings),
            xgboost=param("icu.xgboost", kinds.BoostingSettings),
            random_forest=param("icu.random_forest", kinds.ForestSettings),
            logistic=param("icu.logistic", kinds.LogisticSettings),
        )


class Matrices(NamedTuple):
    train: Rows
    validation: Rows
    test: Rows


class Prepared(NamedTuple):
    """Preprocessed rows: all the inputs, and the severity score alone."""

    inputs: Matrices
    score: Matrices

    def of(self, name: str) -> Matrices:
        return self.score if name == "saps2" else self.inputs


class Scored(NamedTuple):
    validation_logits: Floats
    test_risk: Floats


def prepare(tables: Mapping[str, pd.DataFrame], facts: CohortFacts, settings: Settings) -> Prepared:
    """Learn imputation and scaling from the "train" table, and apply them to each of `PARTS`."""

    def matrices(preprocessor: Preprocessor) -> Matrices:
        return Matrices(
            *(Rows.weighted(preprocessor.transform(tables[part]), tables[part][OUTCOME].to_numpy()) for part in PARTS)
        )

    train, rng = tables["train"], np.random.default_rng(settings.seed)
    return Prepared(
        matrices(Preprocessor.fit(train, facts.inputs, settings.preprocess, rng)),
        matrices(Preprocessor.fit(train, [facts.severity_score], SCORE_ALONE, rng)),
    )


def fit(name: str, unweighted: Rows, validation: Rows, settings: Settings) -> Estimator:
    """HQML's fit includes pre-training its encoder."""
    train, seed = Rows.weighted(unweighted.features, unweighted.outcome, settings.imbalance), settings.seed
    quantum = settings.circuit, settings.depth, settings.training, seed
    match name:
        case "hqml":
            encoder, _ = pretrain_encoder(unweighted.features, validation.features, settings.encoder, seed)
            return fit_hqml(train, validation, encoder, settings.hqml, *quantum)
        case "quantum_only":
            return fit_quantum_only(train, validation, settings.quantum_only, *quantum)
        case "xgboost":
            return fit_xgboost(train, validation, settings.xgboost, seed)
        case "random_forest":
            return fit_forest(train, settings.random_forest, seed)
        case "logistic":
            return fit_logistic(train, settings.logistic)
        case "dnn":
            return fit_dnn(train, validation, settings.dnn, settings.training, seed)
        case "saps2":
            return fit_logistic(train, SCORE_PENALTY)
    raise ValueError(f"{name} is none of {', '.join(NAMES)}.")


def fit_and_score(name: str, prepared: Prepared, settings: Settings) -> Scored:
    """Fit, calibrate on the validation rows, and give the test rows their risks."""
    train, validation, test = prepared.of(name)
    estimator = fit(name, train, validation, settings)
    logits = estimator.logits(validation.features)
    return Scored(logits, Platt.fit(logits, validation.outcome).risk(estimator.logits(test.features)))

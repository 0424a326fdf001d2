"""The paper's seven models, fitted in memory as their stages fit them, on any rows and with any settings."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models import settings as kinds
from qhealth.models.boosting import fit_xgboost
from qhealth.models.calibration import CALIBRATIONS
from qhealth.models.dnn import fit_dnn
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.estimator import Estimator, Floats, Rows
from qhealth.models.forest import fit_forest
from qhealth.models.hqml import fit_hqml
from qhealth.models.imbalance import rebalanced
from qhealth.models.linear import fit_logistic
from qhealth.models.quantum_only import fit_quantum_only
from qhealth.schema import Record
from qhealth.studies.icu.files import OUTCOME, CohortFacts
from qhealth.studies.icu.held_out import PAPERS_MODELS
from qhealth.studies.icu.severity import fit_score, score_preprocessor
from qhealth.studies.stage import Seed, param

PARTS = ("train", "validation", "test")


class Settings(Record):
    seed: int
    depth: kinds.Depth
    preprocess: PreprocessSettings
    imbalance: kinds.Imbalance
    calibration: kinds.Calibration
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
            calibration=param("icu.calibration", kinds.Calibration),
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

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame], preprocessor: Preprocessor) -> Self:
        parts = (tables[part] for part in PARTS)
        return cls(*(Rows.weighted(preprocessor.transform(part), part[OUTCOME].to_numpy()) for part in parts))


# Each model's preprocessed rows.
Prepared = dict[str, Matrices]


class Scored(NamedTuple):
    validation_logits: Floats
    test_risk: Floats


def by_part(table: pd.DataFrame, parts: pd.Series) -> dict[str, pd.DataFrame]:
    return {part: table[parts == part] for part in PARTS}


def fit_preprocessor(train: pd.DataFrame, facts: CohortFacts, settings: Settings) -> Preprocessor:
    return Preprocessor.fit(train, facts.inputs, settings.preprocess, np.random.default_rng(settings.seed))


def prepare(tables: Mapping[str, pd.DataFrame], facts: CohortFacts, settings: Settings) -> Prepared:
    """Learn imputation and scaling from the "train" table, and apply them to each of `PARTS`.

    A cohort without a severity score gets no `saps2`.
    """
    rows = Matrices.of(tables, fit_preprocessor(tables["train"], facts, settings))
    prepared = {name: rows for name in PAPERS_MODELS if name != "saps2"}
    if score := facts.severity_score:
        prepared["saps2"] = Matrices.of(tables, score_preprocessor(tables["train"], score))
    return prepared


def fit(name: str, unweighted: Rows, validation: Rows, settings: Settings) -> Estimator:
    """HQML's fit includes pre-training its encoder."""
    seed = settings.seed
    train = rebalanced(unweighted.features, unweighted.outcome, settings.imbalance, seed)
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
            return fit_score(train)
    raise ValueError(f"{name} is none of {', '.join(PAPERS_MODELS)}.")


def fit_and_score(name: str, prepared: Prepared, settings: Settings) -> Scored:
    """Fit, calibrate on the validation rows, and give the test rows their risks."""
    train, validation, test = prepared[name]
    estimator = fit(name, train, validation, settings)
    logits = estimator.logits(validation.features)
    calibration = CALIBRATIONS[settings.calibration](logits, validation.outcome)
    return Scored(logits, calibration.risk(estimator.logits(test.features)))

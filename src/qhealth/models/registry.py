"""Which class reads each kind of saved estimator."""

import pkgutil
from pathlib import Path

from qhealth.errors import InputError
from qhealth.models.estimator import Estimator

# Imported by name, so that a model loads only the libraries that it needs, and a folder can name no other code.
_ESTIMATORS = {
    "dnn": "qhealth.models.dnn:Dnn",
    "ensemble": "qhealth.models.ensemble:Ensemble",
    "forest": "qhealth.models.forest:Forest",
    "hqml": "qhealth.models.hqml:Hqml",
    "hybrid": "qhealth.models.hybrid:Hybrid",
    "lightgbm": "qhealth.models.lightgbm_trees:Trees",
    "linear": "qhealth.models.linear:Linear",
    "mlp": "qhealth.models.arrays:Mlp",
    "naive_bayes": "qhealth.models.arrays:NaiveBayes",
    "qnn": "qhealth.models.qnn:Qnn",
    "quantum_only": "qhealth.models.quantum_only:QuantumOnly",
    "quantum_svm": "qhealth.models.quantum_svm:QuantumSvm",
    "stumps": "qhealth.models.arrays:Stumps",
    "tabm": "qhealth.models.tabm:Tabm",
    "xgboost": "qhealth.models.boosting:Boosting",
}


def load_estimator(kind: str, folder: Path) -> Estimator:
    if kind not in _ESTIMATORS:
        raise InputError(f"{folder} holds a {kind!r} model, which this release lacks. Upgrade qhealth.")
    estimator: Estimator = pkgutil.resolve_name(_ESTIMATORS[kind]).load(folder)
    return estimator

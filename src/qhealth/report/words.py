"""Names and numbers as a reader sees them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

ABSENT = "\N{EN DASH}"
QUANTUM, CLASSICAL, MIXED = "Quantum", "Classical", "Stack of both"

OPTIMISERS = {"bfgs": "BFGS", "slsqp": "SLSQP", "cma": "CMA-ES", "cobyla": "COBYLA", "spsa": "SPSA"}
ANSATZES = {"ra": "RealAmplitudes", "su2": "EfficientSU2"}
_QUANTUM_MODELS = {
    "hqml": "HQML",
    "quantum_only": "Quantum only",
    "hybrid": "Hybrid",
    **{f"qnn_{a}_{o}": f"QNN {a.upper()}, {optimiser}" for a in ANSATZES for o, optimiser in OPTIMISERS.items()},
    "qnn_literal_link": "QNN, literal link",
    "qnn_calibration_aware": "QNN, calibration-aware",
    "quantum_svm": "Quantum SVM",
    "qsm": "QSM",
    "qsm_poisson": "QSM, Poisson",
}
_MODELS = _QUANTUM_MODELS | {
    "ensemble": "Ensemble",
    "xgboost": "XGBoost",
    "xgboost_rich": "XGBoost, rich",
    "random_forest": "Random forest",
    "logistic": "Logistic",
    "logistic_rich": "Logistic, rich",
    "dnn": "DNN",
    "tabm": "TabM",
    "saps2": "Severity score",
    "adaboost": "AdaBoost",
    "lda": "LDA",
    "naive_bayes": "Naive Bayes",
    "mlp": "MLP",
    "lightgbm": "LightGBM",
    "lightgbm_poisson": "LightGBM, Poisson",
    "lightgbm_no_pca": "LightGBM, no PCA",
    "no_circuit": "No circuit",
    "no_circuit_poisson": "No circuit, Poisson",
    "poisson_regression": "Poisson regression",
    "seasonal_mean": "Seasonal mean",
    "zero": "Always zero",
    "treat_all": "Treat all",
    "treat_none": "Treat none",
}
_MEASURES = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "icu": "ICU",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "nri": "NRI",
    "efron_r2": "Efron's R²",
    "mae": "MAE",
    "r2": "R²",
    "d2": "Deviance explained",
}


def model_name(key: str) -> str:
    return _MODELS.get(key, key)


def family(key: str) -> str:
    return QUANTUM if key in _QUANTUM_MODELS else MIXED if key == "ensemble" else CLASSICAL


def heading(key: str) -> str:
    """For our own keys. A user's column keeps its spelling."""
    words = " ".join(_MEASURES.get(word, word) for word in key.split("_"))
    return _MEASURES.get(key, words[:1].upper() + words[1:])


def number(value: Any, spec: str = ".3f") -> str:
    if value is None or pd.isna(value):
        return ABSENT
    # A difference keeps its sign even if it rounds to zero, since that says whether an interval includes zero.
    return format(float(value) + 0.0, spec if spec.startswith("+") else f"z{spec}").replace("-", "\N{MINUS SIGN}")


def p_value(p: Any) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def estimate(record: Mapping[Any, Any] | pd.Series, key: str, spec: str = ".3f") -> str:
    """The value under `key`, with its interval if the record has one."""
    value, low, high = (number(record.get(key + end), spec) for end in ("", "_low", "_high"))
    return value if ABSENT in (low, high) else f"{value} ({low} to {high})"


def columns(records: pd.DataFrame, *keys: str, spec: str = ".3f") -> pd.DataFrame:
    """The cells of those keys that any record has."""
    cells = {
        heading(key): [estimate(row, key, spec) for _, row in records.iterrows()] for key in keys if key in records
    }
    return pd.DataFrame(cells, index=records.index)


def by_model(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.rename(index=model_name).rename_axis("Model")


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last

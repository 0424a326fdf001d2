"""The leak paper's five classical models: fitted by scikit-learn, tuned, and kept as arrays."""

import warnings
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier

from qhealth.models.arrays import Mlp, NaiveBayes, Stumps
from qhealth.models.calibration import Platt
from qhealth.models.estimator import Estimator, Rows
from qhealth.models.linear import Linear, fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.models.tuning import Fit, tuned


def fit_classical(name: str, train: Rows, folds: int, seed: int) -> Estimator:
    grids: dict[str, list[Fit]] = {
        "logistic": [partial(fit_logistic, settings=LogisticSettings(c=c)) for c in (0.03, 0.1, 0.3, 1, 3, 30)],
        "adaboost": [partial(fit_adaboost, trees=n, rate=rate, seed=seed) for n, rate in ((5, 1), (15, 1), (30, 0.5))],
        "lda": [partial(fit_lda, shrinkage=shrinkage) for shrinkage in (0.001, 0.1, 0.5, 0.9)],
        "naive_bayes": [partial(fit_naive_bayes, smoothing=smoothing) for smoothing in (0.001, 0.03, 0.1, 0.3, 1, 3)],
        "mlp": [partial(fit_mlp, hidden=n, alpha=alpha, seed=seed) for n, alpha in product((3, 8), (0.3, 1, 2))],
    }
    return tuned(grids[name], train, folds, seed)


def fit_adaboost(train: Rows, trees: int, rate: float, seed: int) -> Stumps:
    """AdaBoost's votes are not log-odds, so a line fitted on the training rows makes them so."""
    model = AdaBoostClassifier(n_estimators=trees, learning_rate=rate, random_state=seed)
    # Left alone, nearly every stump would vote for the common outcome on both its sides.
    model.fit(train.features, train.outcome, Rows.weighted(train.features, train.outcome, "class_weights").weight)
    stumps = [member.tree_ for member in model.estimators_]
    # A stump that found no split has one node, which is then both its sides.
    votes = np.array([stump.value[-2:, 0].argmax(axis=1)[[0, -1]] for stump in stumps])
    raw = Stumps(
        feature=np.array([max(stump.feature[0], 0) for stump in stumps]),
        threshold=np.array([stump.threshold[0] for stump in stumps]),
        step=model.estimator_weights_[: len(stumps)] * (votes[:, 1] - votes[:, 0]),
        intercept=np.zeros(1),
    )
    line = Platt.fit(raw.logits(train.features), train.outcome)
    return replace(raw, step=line.slope * raw.step, intercept=np.array([line.intercept]))


def fit_lda(train: Rows, shrinkage: float) -> Linear:
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage)
    model.fit(train.features.astype(float), train.outcome)
    return Linear(model.coef_[0].copy(), model.intercept_.copy())


def fit_naive_bayes(train: Rows, smoothing: float) -> NaiveBayes:
    model = GaussianNB(var_smoothing=smoothing).fit(train.features.astype(float), train.outcome)
    # Smoothing is a share of the largest variance, which is none if no feature varies.
    return NaiveBayes(model.class_prior_, model.theta_, np.maximum(model.var_, 1e-12))


def fit_mlp(train: Rows, hidden: int, alpha: float, seed: int) -> Mlp:
    model = MLPClassifier((hidden,), activation="tanh", solver="lbfgs", alpha=alpha, max_iter=200, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(train.features.astype(float), train.outcome)
    return Mlp(model.coefs_[0], model.intercepts_[0], model.coefs_[1][:, 0], model.intercepts_[1])

"""Grow a random forest of 50 trees on every core, with class weights and leaves of 10 rows."""

from pathlib import Path

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Work

TREES, MIN_LEAF, WIDTH, HELD_OUT = 50, 10, 90, 2000


def problem(rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Features, outcomes, weights and held-out features. A third of the columns are flags, and a third are rounded."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((rows + HELD_OUT, WIDTH), np.float32)
    features[:, ::3], features[:, 1::3] = features[:, ::3] > 0.5, features[:, 1::3].round(1)
    logits = features[:rows, :6].sum(axis=1) + features[:rows, 1] * features[:rows, 2] - 4
    outcome = (rng.logistic(size=rows) < logits).astype(np.int64)
    return features[:rows], outcome, (rows / 2 / np.bincount(outcome))[outcome], features[rows:]


def ours(rows: int, _: Path) -> Work:
    from qhealth.models.estimator import Rows
    from qhealth.models.forest import fit_forest
    from qhealth.models.settings import ForestSettings

    *train, held_out = problem(rows)
    settings = ForestSettings(trees=TREES, min_leaf=MIN_LEAF)
    fit_forest(Rows(*(array[:50] for array in train)), settings, 0).logits(held_out)  # loads the kernels
    return lambda: Done(1 / (1 + np.exp(-fit_forest(Rows(*train), settings, 0).logits(held_out))))


def with_scikit_learn(rows: int, _: Path) -> Work:
    from sklearn.ensemble import RandomForestClassifier

    *train, held_out = problem(rows)
    forest = RandomForestClassifier(TREES, min_samples_leaf=MIN_LEAF, random_state=0, n_jobs=-1)
    return lambda: Done(forest.fit(*train).predict_proba(held_out)[:, 1])


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    """Each draws its own rows and features."""
    correlation = np.corrcoef(our, their)[0, 1]
    return correlation > 0.85, f"held-out votes correlate at {correlation:.2f}"


FEATURE = Feature("Random forest", 23_000, Contender(ours), {"scikit-learn": Contender(with_scikit_learn)}, check)

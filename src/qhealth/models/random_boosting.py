"""Boosted trees whose thresholds are drawn at random, from LightGBM. Only the ensemble uses them."""

from lightgbm import Dataset

from qhealth.models.estimator import Rows, Stop
from qhealth.models.lightgbm_trees import Trees, grow_trees
from qhealth.models.rich_settings import RandomBoostingSettings


def fit_random_boosting(train: Rows, stop: Stop, settings: RandomBoostingSettings, seed: int) -> Trees:
    """Stop on validation log loss."""
    options = {"objective": "binary", "extra_trees": True, "max_bin": settings.bins}
    until = _dataset(stop) if isinstance(stop, Rows) else stop
    return grow_trees(_dataset(train), until, settings, settings.patience, seed, **options)


def _dataset(rows: Rows) -> Dataset:
    return Dataset(rows.features, rows.outcome, weight=rows.weight)

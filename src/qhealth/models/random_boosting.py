"""Boosted trees whose thresholds are drawn at random, from LightGBM. Only the ensemble uses them.

They run on one thread: on macOS, LightGBM's threads crash in a process that has loaded torch.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import lightgbm
import numpy as np

from qhealth.models.estimator import Features, Floats, Rows, Stop
from qhealth.models.rich_settings import RandomBoostingSettings

_FILE = "booster.txt"


@dataclass(frozen=True)
class RandomBoosting:
    kind: ClassVar[str] = "lightgbm"

    booster: lightgbm.Booster

    def logits(self, features: Features) -> Floats:
        return np.asarray(self.booster.predict(features, raw_score=True, num_threads=1), dtype=float)

    def sizes(self) -> dict[str, int]:
        return {"trees": self.booster.num_trees()}

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self.booster.model_to_string().encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(lightgbm.Booster(model_str=(folder / _FILE).read_bytes().decode()))
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(str(error)) from error


def fit_random_boosting(train: Rows, stop: Stop, settings: RandomBoostingSettings, seed: int) -> RandomBoosting:
    """Stop on validation log loss."""
    length: dict[str, Any] = {"num_boost_round": stop}
    if isinstance(stop, Rows):
        length = {
            "num_boost_round": settings.trees,
            "valid_sets": [lightgbm.Dataset(stop.features, stop.outcome, weight=stop.weight)],
            "callbacks": [lightgbm.early_stopping(settings.patience, verbose=False)],
        }
    options = {
        "objective": "binary",
        "extra_trees": True,
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": settings.min_leaf,
        "feature_fraction": settings.column_subsample,
        "lambda_l2": settings.l2,
        "max_bin": settings.bins,
        "seed": seed,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    rows = lightgbm.Dataset(train.features, train.outcome, weight=train.weight)
    return RandomBoosting(lightgbm.train(options, rows, **length))

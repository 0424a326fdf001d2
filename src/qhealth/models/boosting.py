"""Gradient-boosted trees. Nothing here imports torch, whose OpenMP runtime clashes with XGBoost's on macOS."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import xgboost

from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.imbalance import focal_objective
from qhealth.models.settings import BoostingSettings

_FILE = "booster.ubj"


@dataclass(frozen=True)
class Boosting:
    kind: ClassVar[str] = "xgboost"

    booster: xgboost.Booster

    def logits(self, features: Features) -> Floats:
        return np.asarray(self.booster.inplace_predict(features, predict_type="margin"), dtype=float)

    def sizes(self) -> dict[str, int]:
        return {"trees": self.booster.num_boosted_rounds()}

    def save(self, folder: Path) -> None:
        self.booster.save_model(folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(xgboost.Booster(model_file=folder / _FILE))


def fit_xgboost(train: Rows, validation: Rows, settings: BoostingSettings, seed: int) -> Boosting:
    """Stop early on validation AUROC, as the networks do."""
    booster = xgboost.train(
        {
            "objective": "binary:logistic",
            "eval_metric": "auc",
            "max_depth": settings.max_depth,
            "learning_rate": settings.learning_rate,
            "subsample": settings.subsample,
            "colsample_bytree": settings.column_subsample,
            "min_child_weight": settings.min_child_weight,
            "seed": seed,
        },
        xgboost.DMatrix(train.features, train.outcome, weight=train.weight),
        num_boost_round=settings.trees,
        obj=focal_objective(train),
        evals=[(xgboost.DMatrix(validation.features, validation.outcome), "validation")],
        callbacks=[xgboost.callback.EarlyStopping(rounds=settings.patience, save_best=True)],
        verbose_eval=100,
    )
    return Boosting(booster)

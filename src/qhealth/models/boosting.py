"""Gradient-boosted trees. Nothing here imports torch, whose OpenMP runtime clashes with XGBoost's on macOS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import xgboost

from qhealth.models.estimator import Features, Floats, Rows, Stop
from qhealth.models.imbalance import focal_objective
from qhealth.models.rich_settings import RichBoostingSettings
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
        (folder / _FILE).write_bytes(self.booster.save_raw("ubj"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(xgboost.Booster(model_file=folder / _FILE))


def fit_xgboost(train: Rows, validation: Rows, settings: BoostingSettings, seed: int) -> Boosting:
    """Stop early on validation AUROC, as the paper's networks do."""
    return _boost(train, validation, settings, {"seed": seed, "eval_metric": "auc"})


def fit_xgboost_rich(train: Rows, stop: Stop, settings: RichBoostingSettings, seed: int) -> Boosting:
    """Stop on validation log loss, as `hybrid` and `tabm` do. It is less noisy than AUROC."""
    options = {"colsample_bynode": settings.split_subsample, "reg_lambda": settings.l2, "max_bin": settings.bins}
    return _boost(train, stop, settings, {"seed": seed, "eval_metric": "logloss", **options})


def _boost(train: Rows, stop: Stop, settings: BoostingSettings, options: dict[str, Any]) -> Boosting:
    length: dict[str, Any] = {"num_boost_round": stop}
    if isinstance(stop, Rows):
        length = {
            "num_boost_round": settings.trees,
            "evals": [(xgboost.DMatrix(stop.features, stop.outcome), "validation")],
            "callbacks": [xgboost.callback.EarlyStopping(rounds=settings.patience, save_best=True)],
        }
    booster = xgboost.train(
        {
            "objective": "binary:logistic",
            "max_depth": settings.max_depth,
            "learning_rate": settings.learning_rate,
            "subsample": settings.subsample,
            "colsample_bytree": settings.column_subsample,
            "min_child_weight": settings.min_child_weight,
            **options,
        },
        xgboost.DMatrix(train.features, train.outcome, weight=train.weight),
        obj=focal_objective(train),
        verbose_eval=500,
        **length,
    )
    return Boosting(booster)

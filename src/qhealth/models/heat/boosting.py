"""LightGBM. Nothing here imports torch, whose OpenMP runtime clashes with LightGBM's on macOS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import lightgbm
import numpy as np

from qhealth.features.heat.reduction import Design, Floats
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.settings import LightGbmSettings, Loss
from qhealth.schema import Record

_BOOSTER_FILE, _LINK_FILE = "booster.txt", "link.json"
_PATIENCE = 50


class Link(Record):
    """What the trees see, and how their sum becomes a count."""

    loss: Loss
    reduced: bool
    rate: float

    def inputs(self, design: Design) -> Floats:
        return design.components if self.reduced else design.scores


@dataclass(frozen=True)
class LightGbm:
    kind: ClassVar[str] = "lightgbm"

    booster: lightgbm.Booster
    link: Link

    def predict(self, design: Design) -> Floats:
        raw = np.asarray(self.booster.predict(self.link.inputs(design), raw_score=True, num_threads=1))
        if self.link.loss == "poisson":
            return np.asarray(self.link.rate * design.person_weeks * np.exp(raw))
        return np.asarray(raw * design.fraction)

    def sizes(self) -> dict[str, int]:
        return {"trees": self.booster.num_trees()}

    def save(self, folder: Path) -> None:
        (folder / _BOOSTER_FILE).write_bytes(self.booster.model_to_string().encode())
        self.link.write(folder / _LINK_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            booster = lightgbm.Booster(model_file=folder / _BOOSTER_FILE)
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(str(error)) from error
        return cls(booster, Link.read(folder / _LINK_FILE))


def fit_lightgbm(
    train: Counts, validation: Counts, loss: Loss, settings: LightGbmSettings, seed: int, *, reduced: bool = True
) -> LightGbm:
    """Stop early on the validation loss. Without `reduced`, the trees see every feature and no PCA."""
    link = Link(loss=loss, reduced=reduced, rate=train.rate)

    def dataset(counts: Counts) -> lightgbm.Dataset:
        design, events = counts
        if loss == "poisson":
            return lightgbm.Dataset(link.inputs(design), events, init_score=np.log(link.rate * design.person_weeks))
        # The squared error of the count itself, when the trees predict a whole week's.
        return lightgbm.Dataset(link.inputs(design), events / design.fraction, weight=design.fraction**2)

    params: dict[str, Any] = {
        "objective": "poisson" if loss == "poisson" else "regression",
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        # One city's series has under a hundred rows, which leaves of the usual size could hardly split.
        "min_data_in_leaf": min(settings.min_leaf, max(len(train.events) // 20, 2)),
        "feature_fraction": settings.column_subsample,
        "lambda_l2": settings.l2,
        "seed": seed,
        # One thread gives the same trees on any machine, and does not stall when another program has the cores.
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
    booster = lightgbm.train(params, dataset(train), settings.trees, [dataset(validation)], callbacks=[stop])
    return LightGbm(booster, link)

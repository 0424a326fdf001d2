"""LightGBM. Nothing here imports torch, whose OpenMP runtime clashes with LightGBM's on macOS."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import lightgbm
import numpy as np

from qhealth.features.heat.reduction import Design, Floats
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.settings import Loss
from qhealth.models.heat.tree_sums import sum_trees
from qhealth.models.lightgbm_trees import Trees, grow_trees
from qhealth.models.settings import LightGbmSettings
from qhealth.schema import Record

_LINK_FILE = "link.json"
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

    trees: Trees
    link: Link

    def predict(self, design: Design) -> Floats:
        raw = sum_trees(self.trees, self.link.inputs(design))
        if self.link.loss == "poisson":
            return np.asarray(self.link.rate * design.person_weeks * np.exp(raw))
        return np.asarray(raw * design.fraction)

    def sizes(self) -> dict[str, int]:
        return self.trees.sizes()

    def save(self, folder: Path) -> None:
        self.trees.save(folder)
        self.link.write(folder / _LINK_FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Trees.load(folder), Link.read(folder / _LINK_FILE))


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

    options = {
        "objective": "poisson" if loss == "poisson" else "regression",
        # One city's series has under a hundred rows, which leaves of the usual size could hardly split.
        "min_data_in_leaf": min(settings.min_leaf, max(len(train.events) // 20, 2)),
    }
    return LightGbm(grow_trees(dataset(train), dataset(validation), settings, _PATIENCE, seed, **options), link)

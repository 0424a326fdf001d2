"""LightGBM's trees, for risks and for counts alike.

They run on one thread, which gives the same trees on any machine. On macOS, more would also crash in a process that has
loaded torch.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import lightgbm
import numpy as np

from qhealth.models.estimator import Features, Floats
from qhealth.models.settings import LightGbmSettings

_FILE = "booster.txt"


@dataclass(frozen=True)
class Trees:
    kind: ClassVar[str] = "lightgbm"

    booster: lightgbm.Booster

    def logits(self, features: Features | Floats) -> Floats:
        """The sum of the trees, before any link."""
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


def grow_trees(
    train: lightgbm.Dataset,
    stop: lightgbm.Dataset | int,
    settings: LightGbmSettings,
    patience: int,
    seed: int,
    **options: Any,
) -> Trees:
    """Stop early on the loss of the rows in `stop`, or after that many trees. `options` are LightGBM's own."""
    common = {
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": settings.min_leaf,
        "feature_fraction": settings.column_subsample,
        "lambda_l2": settings.l2,
        "seed": seed,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    if isinstance(stop, int):
        return Trees(lightgbm.train(common | options, train, stop))
    early = lightgbm.early_stopping(patience, verbose=False)
    return Trees(lightgbm.train(common | options, train, settings.trees, [stop], callbacks=[early]))

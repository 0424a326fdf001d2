"""From a patient table to a complete, scaled matrix: one-hot categories, MICE, z-scores and winsorising."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from qhealth.features.encoding import Feature, encode, inputs_of, usable_features
from qhealth.features.mice import Floats, Mice
from qhealth.features.settings import PreprocessSettings
from qhealth.schema import Column, Record

_LAYOUT_FILE = "preprocessing.json"
_ARRAYS_FILE = "preprocessing.safetensors"


class _Layout(Record):
    inputs: tuple[Column, ...]
    features: tuple[Feature, ...]
    winsorize_sd: float
    mice_iterations: int


@dataclass(frozen=True)
class Preprocessor:
    """Everything here was learnt from training rows, and each row is transformed on its own."""

    inputs: tuple[Column, ...]
    features: tuple[Feature, ...]
    imputer: Mice
    mean: Floats
    sd: Floats
    winsorize_sd: float

    @classmethod
    def fit(
        cls, table: pd.DataFrame, inputs: Sequence[Column], settings: PreprocessSettings, rng: np.random.Generator
    ) -> Self:
        """Leave out what never varies in `table`, and what is missing more often than the settings allow."""
        features, rows = usable_features(table, inputs, settings.max_missing)
        names = [feature.column for feature in features]
        imputer = Mice.fit(rows, settings.mice_iterations, settings.mice_donors, rng, names)
        complete = imputer.transform(rows)
        by_name = {column.name: column for column in inputs}
        continuous = np.array([by_name[name].kind == "number" for name in names])
        return cls(
            inputs=inputs_of(features, inputs),
            features=features,
            imputer=imputer,
            mean=np.where(continuous, complete.mean(axis=0), 0),
            sd=np.where(continuous, complete.std(axis=0), 1),
            winsorize_sd=settings.winsorize_sd,
        )

    def transform(self, table: pd.DataFrame) -> NDArray[np.float32]:
        scaled = (self.imputer.transform(encode(table, self.features)) - self.mean) / self.sd
        return scaled.clip(-self.winsorize_sd, self.winsorize_sd).astype(np.float32)

    def save(self, folder: Path) -> None:
        layout = _Layout(
            inputs=self.inputs,
            features=self.features,
            winsorize_sd=self.winsorize_sd,
            mice_iterations=self.imputer.iterations,
        )
        layout.write(folder / _LAYOUT_FILE)
        arrays = {name: value for name, value in vars(self.imputer).items() if isinstance(value, np.ndarray)}
        (folder / _ARRAYS_FILE).write_bytes(save(arrays | {"mean": self.mean, "sd": self.sd}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        layout = _Layout.read(folder / _LAYOUT_FILE)
        arrays = load_file(folder / _ARRAYS_FILE)
        mean, sd = arrays.pop("mean"), arrays.pop("sd")
        imputer = Mice(**arrays, iterations=layout.mice_iterations)
        return cls(layout.inputs, layout.features, imputer, mean, sd, layout.winsorize_sd)

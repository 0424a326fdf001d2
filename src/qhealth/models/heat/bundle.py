"""A whole model, from area-weeks to expected events and their interval, and the folder that it is saved in."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.reduction import Floats
from qhealth.models.heat.description import AREAS_FILE, PREDICTS, Description, Preparation, read_description
from qhealth.models.heat.estimator import CountEstimator
from qhealth.models.heat.interval import fit_dispersion, prediction_interval
from qhealth.models.manifest import read_manifest, write_manifest
from qhealth.models.marks import marked_names
from qhealth.writing import new_folder

# Imported by name, so that a model loads only the libraries that it needs, and a folder can name no other code.
_ESTIMATORS = {
    "lightgbm": "qhealth.models.heat.boosting:LightGbm",
    "poisson_regression": "qhealth.models.heat.baselines:PoissonRegression",
    "qsm": "qhealth.models.heat.qsm:Qsm",
    "seasonal_mean": "qhealth.models.heat.baselines:SeasonalMean",
}
_YEARS_TO_SHOW_SCATTER = 3


@dataclass(frozen=True)
class CountModel:
    description: Description
    areas: pd.DataFrame
    estimator: CountEstimator

    @classmethod
    def assemble(
        cls,
        name: str,
        preparation: Preparation,
        areas: pd.DataFrame,
        estimator: CountEstimator,
        train: pd.DataFrame,
        validation: pd.DataFrame,
    ) -> Self:
        """Join the fitted parts, with an interval that is learnt on the validation rows."""

        def dispersion_of(rows: pd.DataFrame) -> float:
            predicted = estimator.predict(preparation.reduction.transform(rows))
            if not np.isfinite(predicted).all():
                raise InputError(f"Training {name} diverged: its predictions are not finite. Check its settings.")
            return fit_dispersion(rows["events"].to_numpy(), predicted)

        dispersion = dispersion_of(validation)
        if validation["year"].nunique() < _YEARS_TO_SHOW_SCATTER:
            # A year or two may be lucky ones. The model will not err less on new years than on those it was fitted to.
            dispersion = min(dispersion, dispersion_of(train))
        description = Description(
            name=name,
            preparation=preparation,
            inputs=preparation.reduction.inputs,
            weeks=(train["week"].min(), train["week"].max()),
            coding_eras=sorted(train["new_coding"].unique()),
            dispersion=dispersion,
        )
        return cls(description, areas, estimator)

    def predict(self, rows: pd.DataFrame) -> Floats:
        """The estimator's own output for complete rows, which squared error can make negative."""
        if rows.empty:
            return np.empty(0)
        # An era that training never saw has no effect that could have been learnt.
        era = rows["new_coding"].clip(self.description.coding_eras[0], self.description.coding_eras[-1])
        return self.estimator.predict(self.description.preparation.reduction.transform(rows.assign(new_coding=era)))

    def forecast(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`predicted` as above; `expected_events`, which is never negative; and the interval's ends."""
        predicted = self.predict(rows)
        low, high = prediction_interval(predicted, self.description.dispersion)
        columns = {"predicted": predicted, PREDICTS: np.maximum(predicted, 0), "events_low": low, "events_high": high}
        return pd.DataFrame(columns, index=rows.index)

    def outside_training_range(self, rows: pd.DataFrame) -> pd.Series:
        """For each row, the names of its inputs that training never reached."""
        return marked_names(self.unseen(rows))

    def unseen(self, rows: pd.DataFrame) -> pd.DataFrame:
        outside = self.description.preparation.reduction.outside_range(rows)
        outside["new_coding"] = rows["new_coding"].notna() & ~rows["new_coding"].isin(self.description.coding_eras)
        return outside

    def save(self, folder: Path) -> None:
        """Write a new folder, whole or not at all; one that exists is never overwritten."""
        with new_folder(folder) as draft:
            self.areas.to_parquet(draft / AREAS_FILE)
            self.estimator.save(draft)
            write_manifest(draft, PREDICTS, self.estimator.kind, self.estimator.sizes(), self.description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        description, areas = read_description(folder, manifest)
        if manifest.estimator not in _ESTIMATORS:
            raise InputError(
                f"{folder} holds a {manifest.estimator!r} model, which this release lacks. Upgrade qhealth."
            )
        return cls(description, areas, pkgutil.resolve_name(_ESTIMATORS[manifest.estimator]).load(folder))

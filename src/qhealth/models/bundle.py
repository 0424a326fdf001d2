"""A whole model, from a patient table to calibrated risks, and the folder that it is saved in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.features.normal_scores import LAYOUT_FILE, NormalScores
from qhealth.features.preprocess import Preprocessor
from qhealth.models.calibration import Calibrate, Isotonic, Platt, ThresholdRule, youden_threshold
from qhealth.models.estimator import Estimator, Floats
from qhealth.models.input_summary import InputSummary, summarise_inputs
from qhealth.models.manifest import read_manifest, write_manifest
from qhealth.models.registry import load_estimator
from qhealth.schema import Column, Record
from qhealth.writing import new_folder

_ROWS_AT_ONCE = 16_384
# A risk that rests mostly on imputed values says more about the donors than about the patient.
_MAX_MISSING_SHARE = 0.75


class Description(Record):
    name: str
    source: str
    outcome: str
    # Hours of data that the inputs summarise, for sources that have a window.
    window_hours: int | None
    inputs: tuple[Column, ...]
    training_ranges: dict[str, tuple[float, float]]
    # The most inputs that a row may lack and still be scored.
    max_missing_inputs: int
    calibration: Platt | Isotonic
    threshold: float
    input_summaries: dict[str, InputSummary] | None = None


@dataclass(frozen=True)
class RiskModel:
    description: Description
    preprocessor: Preprocessor | NormalScores
    estimator: Estimator

    @classmethod
    def calibrated(
        cls,
        preprocessor: Preprocessor | NormalScores,
        estimator: Estimator,
        train: pd.DataFrame,
        validation: pd.DataFrame,
        *,
        name: str,
        source: str,
        outcome: str,
        window_hours: int | None = None,
        calibrate: Calibrate = Platt.fit,
        threshold_rule: ThresholdRule = youden_threshold,
        max_missing_share: float = _MAX_MISSING_SHARE,
        cross_fitted: Floats | None = None,
    ) -> Self:
        """Join the fitted parts, with a calibration and a threshold that are learnt on the validation rows.

        If the estimator was trained on those too, `cross_fitted` has their log-odds from fits that left each one out.
        """
        logits = estimator.logits(preprocessor.transform(validation)) if cross_fitted is None else cross_fitted
        if not np.isfinite(logits).all():
            raise InputError(f"Training {name} diverged: its log-odds are not finite. Check its settings.")
        labels = validation[outcome].to_numpy()
        calibration = calibrate(logits, labels)
        numbers = [column.name for column in preprocessor.inputs if column.kind == "number"]
        description = Description(
            name=name,
            source=source,
            outcome=outcome,
            window_hours=window_hours,
            inputs=preprocessor.inputs,
            training_ranges={number: (train[number].min(), train[number].max()) for number in numbers},
            max_missing_inputs=int(max_missing_share * len(preprocessor.inputs)),
            calibration=calibration,
            threshold=threshold_rule(calibration.risk(logits), labels),
            input_summaries=summarise_inputs(train, preprocessor.inputs),
        )
        return cls(description, preprocessor, estimator)

    def risk(self, table: pd.DataFrame) -> Floats:
        """The calibrated risk of each row of a checked table, however much of the row must be imputed."""
        logits = np.empty(len(table))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            logits[rows] = self.estimator.logits(self.preprocessor.transform(table.iloc[rows]))
        return self.description.calibration.risk(logits)

    def save(self, folder: Path) -> None:
        """Write a new folder, whole or not at all; one that exists is never overwritten."""
        with new_folder(folder) as draft:
            self.preprocessor.save(draft)
            self.estimator.save(draft)
            write_manifest(draft, "risk", self.estimator.kind, self.estimator.sizes(), self.description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        estimator = load_estimator(manifest.estimator, folder)
        preprocessor = NormalScores.load(folder) if LAYOUT_FILE in manifest.sha256 else Preprocessor.load(folder)
        return cls(Description.model_validate(manifest.model), preprocessor, estimator)

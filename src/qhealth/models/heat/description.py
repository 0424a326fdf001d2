"""All of a heat model's folder but its estimator: enough to build the model's rows from daily weather."""

from pathlib import Path
from typing import Literal

import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.reduction import Reduction
from qhealth.features.heat.settings import WeatherSettings
from qhealth.models.manifest import Manifest
from qhealth.schema import Column, Record

PREDICTS = "expected_events"
AREAS_FILE = "areas.parquet"


class Preparation(Record):
    """How the training rows were made."""

    source: str
    target: Literal["observed", "synthesised"]
    weather: WeatherSettings
    first_weekday: int
    reduction: Reduction


class Description(Record):
    name: str
    preparation: Preparation
    inputs: tuple[Column, ...]
    # The first and last week of the year that the model was trained on.
    weeks: tuple[int, int]
    coding_eras: list[int]
    # The negative binomial's size, from the validation years.
    dispersion: float


def read_description(folder: Path, manifest: Manifest) -> tuple[Description, pd.DataFrame]:
    """The description, and the normals and latest profile of each area that the model knows."""
    if manifest.predicts != PREDICTS:
        raise InputError(f"{folder} predicts {manifest.predicts}, not heat illness. Choose a folder in models/heat.")
    return Description.model_validate(manifest.model), pd.read_parquet(folder / AREAS_FILE)

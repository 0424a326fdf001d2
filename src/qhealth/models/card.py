"""What a user should know of a model folder, read without loading its estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from qhealth.models.folder import opened
from qhealth.models.manifest import Manifest
from qhealth.schema import Column


@dataclass(frozen=True)
class Card:
    manifest: Manifest
    name: str
    source: str
    # What it predicts, and for which rows, in sentences.
    use: list[str]
    inputs: pd.DataFrame
    # The columns of a table to fill in.
    template: list[str]


def read_card(folder: Path) -> Card:
    with opened(folder) as manifest:
        return _risk_card(manifest) if manifest.predicts == "risk" else _count_card(manifest)


def _risk_card(manifest: Manifest) -> Card:
    from qhealth.models.bundle import Description

    described = Description.model_validate(manifest.model)
    window = f", from the first {described.window_hours} hours in intensive care" if described.window_hours else ""
    count = len(described.inputs)
    needed = count - described.max_missing_inputs
    use = [
        f"Predicts the risk of `{described.outcome}`{window}.",
        f"Its own threshold for flagging a patient is {described.threshold:.1%}.",
        f"A row needs at least {needed} of the {count} inputs." if needed < count else "A row needs every input.",
    ]
    inputs = _inputs(described.inputs, described.training_ranges)
    keys = [] if "id" in list(inputs["name"]) else ["id"]
    return Card(manifest, described.name, described.source, use, inputs, [*keys, *inputs["name"]])


def _count_card(manifest: Manifest) -> Card:
    from qhealth.models.heat.description import Description
    from qhealth.models.heat.scoring import KEYS, trained_on

    described = Description.model_validate(manifest.model)
    use = [
        "Predicts an area's cases of heat illness in a week, with a 90% interval.",
        "A row needs every input. `qhealth extract weather` builds rows from daily weather.",
    ]
    ranges = {name: (scale.low, scale.high) for name, scale in described.preparation.reduction.scales.items()}
    inputs = _inputs(described.inputs, ranges | {"week": described.weeks})
    return Card(manifest, described.name, trained_on(described), use, inputs, [*KEYS, *inputs["name"]])


def _inputs(inputs: Sequence[Column], ranges: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
    table = pd.DataFrame([column.model_dump() | {"levels": ", ".join(column.levels)} for column in inputs])
    trained = pd.DataFrame.from_dict(dict(ranges), "index", float, ["training_low", "training_high"])
    return table.astype({"low": float, "high": float}).join(trained, on="name")

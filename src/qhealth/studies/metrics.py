"""Writing what goes into git: aggregates, rounded so that a rerun gives an empty diff."""

import json
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from qhealth.writing import write_whole

METRICS = Path("metrics")
_DECIMALS = 4


def write_metrics(name: str, metrics: Mapping[str, Any]) -> None:
    text = json.dumps(_rounded(metrics), indent=2, allow_nan=False) + "\n"
    write_whole(METRICS / f"{name}.json", text.encode())


def write_plot(name: str, points: pd.DataFrame, source: str) -> None:
    write_points(METRICS / "plots" / f"{name}.csv", points, source)


def write_points(file: Path, points: pd.DataFrame, source: str) -> None:
    write_whole(file, points.round(_DECIMALS).assign(source=source).to_csv(index=False, lineterminator="\n").encode())


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, str):
        return value
    # Adding zero turns -0.0 into 0.0.
    return int(value) if isinstance(value, Integral) else round(float(value), _DECIMALS) + 0.0

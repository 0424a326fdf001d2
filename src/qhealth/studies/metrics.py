"""Writing what goes into git: aggregates, rounded so that a rerun gives an empty diff."""

import json
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

METRICS = Path("metrics")
_DECIMALS = 4


def write_metrics(name: str, metrics: Mapping[str, Any]) -> None:
    METRICS.mkdir(exist_ok=True)
    (METRICS / f"{name}.json").write_text(json.dumps(_rounded(metrics), indent=2, allow_nan=False) + "\n")


def write_plot(name: str, points: pd.DataFrame, source: str) -> None:
    (METRICS / "plots").mkdir(parents=True, exist_ok=True)
    points.round(_DECIMALS).assign(source=source).to_csv(METRICS / "plots" / f"{name}.csv", index=False)


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, str):
        return value
    # Adding zero turns -0.0 into 0.0.
    return int(value) if isinstance(value, Integral) else round(float(value), _DECIMALS) + 0.0

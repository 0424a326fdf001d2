"""What every experiment leaves in git: its figures, its verdict, and the points of its plot."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from qhealth.studies.metrics import METRICS, write_metrics, write_points


def write_experiment(
    name: str,
    *,
    title: str,
    source: str,
    x: str,
    y: str,
    points: pd.DataFrame,
    verdict: str,
    metrics: Mapping[str, Any],
) -> None:
    """Write metrics/experiments/NAME.json and NAME.csv.

    `x` and `y` name columns of `points`. Each `series` is one line, and `low` and `high` (or Y_low and Y_high) bound
    `y`. Without these, the points form one series whose bounds are `y` itself. They are aggregates, never patients.
    """
    labels = {"source": source, "title": title, "x": x, "y": y, "verdict": verdict}
    if clashes := labels.keys() & metrics.keys():
        raise ValueError(f"The metrics of {name} cannot be named {', '.join(sorted(clashes))}.")
    points = points.rename(columns={f"{y}_{end}": end for end in ("low", "high") if end not in points})
    defaults: dict[str, Any] = {"low": points[y], "high": points[y], "series": name}
    points = points.assign(**{column: value for column, value in defaults.items() if column not in points})
    first = list(dict.fromkeys([x, y, *defaults]))
    write_points(METRICS / "experiments" / f"{name}.csv", points[[*first, *points.columns.drop(first)]], source)
    write_metrics(f"experiments/{name}", labels | dict(metrics))

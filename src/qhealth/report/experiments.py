"""Any experiment's figure and table, from the two files that each one writes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from qhealth.report import charts
from qhealth.report.content import Chart, Table
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source
from qhealth.report.words import CLASSICAL, QUANTUM, estimate, family, heading, model_name, number, p_value

# Values that span more than this factor need a logarithmic or an evenly stepped axis.
_WIDE_SPAN = 50
_MOST_TICKS = 9
_IN_PAPER = {
    "cross_validation": "Figure 5a",
    "imbalance": "Figure 5b",
    "training_fraction": "Figure 10",
    "qubits": "Section 4.7",
    "depth": "Figure 12",
    "feature_map": "Figure 13a",
    "latent": "Figure 13b",
    "components": "Table 4",
    "ablations": "Figure 14a",
    "noise": "Figure 14b",
    "cost": "Table 5",
}


class Experiment(NamedTuple):
    name: str
    verdict: str
    chart: Chart
    table: Table


def experiment(metrics: Metrics, name: str) -> Experiment:
    described = metrics.json(f"experiments/{name}")
    points = metrics.points(f"experiments/{name}", "series")
    x, y, source = described["x"], described["y"], Source(described["source"])
    if points["series"].nunique() == 1:
        # Neither gets a legend.
        points["series"] = QUANTUM if family(points["series"].iloc[0]) == QUANTUM else ""
    points["series"] = points["series"].map(_series)
    if points["low"].equals(points["high"]):
        points = points.drop(columns=["low", "high"])
    chart = Chart(f"experiment_{name}", described["title"], "", source, _figure(points, x, y), _IN_PAPER.get(name, ""))
    table = Table("The numbers", "", source, _cells(points, x, y), folded=True)
    return Experiment(name, described["verdict"], chart, table)


def _figure(points: pd.DataFrame, x: str, y: str) -> Figure:
    log = bool(points[y].min() > 0 and points[y].max() > _WIDE_SPAN * points[y].min())
    if not _is_number(points[x]):
        rows = points.reindex(columns=["low", "high", "series"]).assign(value=points[y], label=points[x].map(_name))
        if x == "model" and not rows["series"].any():
            rows["series"] = points[x].map(family)
        return charts.intervals(rows, heading(y), 0 if rows["low"].min() < 0 < rows["high"].max() else None, log=log)

    points = points.sort_values(x, kind="stable") if points["series"].nunique() == 1 else points
    steps = np.sort(points[x].unique())
    stepped = (
        len(steps) > 2 and steps[-1] - steps[0] > _WIDE_SPAN / 3 * np.diff(steps).min() and len(steps) <= _MOST_TICKS
    )
    placed = points.assign(**{x: np.searchsorted(steps, points[x])}) if stepped else points
    figure = charts.curves(placed, x, y, (heading(x), heading(y)), series="series", markers=True)
    if len(steps) <= _MOST_TICKS:
        figure.axes[0].set_xticks(np.sort(placed[x].unique()), [number(step, ",g") for step in steps])
    if log:
        charts.log_scale(figure.axes[0], "y")
    return figure


def _cells(points: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    points = points.drop(columns=[f"{y}_low", f"{y}_high"], errors="ignore")
    points = points.rename(columns={"low": f"{y}_low", "high": f"{y}_high"}).dropna(axis=1, how="all")
    cells = {"Series": points["series"].map(_name)} if points["series"].nunique() > 1 else {}
    for key in points.columns.drop([x, "series", "source"]):
        if not _is_number(points[key]):
            cells[heading(key)] = points[key].map(_name)
        elif key.endswith("_p"):
            cells[heading(key)] = points[key].map(p_value)
        elif not (key.endswith(("_low", "_high")) and key.rpartition("_")[0] in points):
            whole = (points[key].dropna() % 1 == 0).all()
            spec = ",.0f" if whole else ",.1f" if points[key].abs().median() > 10 else ".3f"
            spec = ".4f" if spec == ".3f" and points[key].abs().median() < 0.02 else spec
            cells[heading(key)] = pd.Series([estimate(row, key, spec) for _, row in points.iterrows()])
    names = points[x].map(lambda step: number(step, ",g")) if _is_number(points[x]) else points[x].map(_name)
    return pd.DataFrame(cells).set_axis(pd.Index(names, name=heading(x)))


def _is_number(values: pd.Series) -> bool:
    return is_numeric_dtype(values) and not is_bool_dtype(values)


def _series(name: str) -> str:
    """Models and families keep the names that give them their colours."""
    if name.capitalize() in (QUANTUM, CLASSICAL):
        return name.capitalize()
    return name if model_name(name) != name else _name(name)


def _name(value: object) -> str:
    return "" if value != value else model_name(str(value)).replace("_", " ")

"""What the ICU models' risks rest on."""

from collections.abc import Iterator

import pandas as pd

from qhealth.report import charts
from qhealth.report.content import Chart, Exhibit
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source

_LEADING = 12


def importance(metrics: Metrics) -> Iterator[Exhibit]:
    rows = metrics.points("tables/icu_importance", "model", "feature")
    figure = charts.intervals(_leading(rows.assign(label=rows["feature"]), "importance"), "Mean |SHAP|, in risk", 0)
    note = "Kernel SHAP on the clinical features, with 95% intervals; the leading features of the two models together."
    yield Chart("icu_importance", "Feature importance", note, Source.of(rows), figure, "Figure 8")


def interactions(metrics: Metrics) -> Iterator[Exhibit]:
    rows = metrics.points("tables/icu_interactions", "model", "feature", "other")
    if len(rows):
        points = _leading(rows.assign(label=rows["feature"] + " with " + rows["other"]), "interaction")
        figure = charts.intervals(points, "Mean |interaction|, in risk", 0)
        note = "The strongest pairs among the leading features, with 95% intervals."
        yield Chart("icu_interactions", "Interactions", note, Source.of(rows), figure, "Figure 9b")


def _leading(rows: pd.DataFrame, key: str) -> pd.DataFrame:
    labels = rows.groupby("label")[key].mean().nlargest(_LEADING).index
    rows = pd.concat([rows[rows["label"] == label] for label in labels])
    return charts.as_points(rows, key).assign(label=rows["label"], series=rows["model"])

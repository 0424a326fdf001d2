"""Whether the ICU models serve all patients alike."""

from collections.abc import Iterator

import pandas as pd

from qhealth.report import charts
from qhealth.report.content import Chart, Exhibit, Table
from qhealth.report.metrics import Metrics
from qhealth.report.source import Source
from qhealth.report.words import columns, model_name

_SHOWN = ("hqml", "hybrid", "xgboost")


def performance(metrics: Metrics) -> Iterator[Exhibit]:
    rows = metrics.points("tables/icu_subgroups", "grouping", "group", "model")
    rows = rows[rows["model"].isin(_SHOWN)]
    if rows.empty:
        return
    source, names = Source.of(rows), rows["grouping"] + ": " + rows["group"]
    figure = charts.intervals(charts.as_points(rows, "auroc").assign(label=names, series=rows["model"]), "AUROC")
    yield Chart("icu_subgroups", "AUROC by subgroup", "With 95% intervals.", source, figure, "Figure 11")

    others = rows[rows["model"] != "xgboost"]
    points = charts.as_points(others, "auroc_difference").assign(label=names, series=rows["model"])
    figure = charts.intervals(points, "AUROC minus that of XGBoost", 0)
    note = "Paired 95% intervals, uncorrected. Hybrid sees any time series, and this XGBoost does not."
    yield Chart("icu_subgroup_leads", "Lead over XGBoost by subgroup", note, source, figure, "Figure 11")

    for model, own in rows.set_axis(pd.Index(names, name="Subgroup")).groupby("model", sort=False):
        cells = pd.concat(
            [
                columns(own, "stays", "events", spec=",.0f"),
                columns(own, "auroc", "brier"),
                columns(own, "sensitivity", "specificity", spec=".2f"),
            ],
            axis=1,
        )
        title, note = (
            f"{model_name(str(model))} by subgroup",
            "With 95% intervals. Small groups are pooled or withheld.",
        )
        yield Table(title, note, source, cells, "Table 3", folded=model != "hqml")


def fairness(metrics: Metrics) -> Iterator[Exhibit]:
    rows = metrics.points("tables/icu_fairness", "grouping", "model")
    rows = rows[rows["model"].isin(_SHOWN)]
    if len(rows):
        cells = columns(rows, "equalised_odds", "demographic_parity", "brier_gap", "bias_gap", spec=".2f")
        cells.index = pd.Index(rows["grouping"] + ": " + rows["model"].map(model_name), name="Grouping and model")
        note = "The largest gap between two groups, with 95% intervals. Groups whose event rates differ show gaps too."
        yield Table("Fairness", note, Source.of(rows), cells, "Section 4.8", folded=True)

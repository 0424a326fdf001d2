"""How well the ICU models rank, calibrate and decide, on the test set."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.colors import CenteredNorm

from qhealth.report import charts
from qhealth.report.content import Chart, Exhibit, Table
from qhealth.report.metrics import Metrics, by_name
from qhealth.report.source import Source
from qhealth.report.words import by_model, columns, model_name, number, p_value

# Twelve lines would hide each other, so each curve is drawn for each of these groups.
_ADDED = ("hybrid", "ensemble", "tabm", "xgboost_rich", "logistic_rich")
_STRATEGIES = ("treat_all", "treat_none")
_HIGHEST_THRESHOLD = 0.5


def headline(metrics: Metrics) -> Iterator[Exhibit]:
    models = by_name(metrics.json("icu"))
    source = Source.of(models)
    cells = columns(models, "auroc", "auprc", "brier").join(columns(models, "trainable_parameters", spec=",.0f"))
    note = "With bootstrap 95% intervals. Hybrid, Ensemble, TabM and the “rich” models also see any time series."
    yield Table("Performance on the test set", note, source, by_model(cells), "Table 2")
    for key, name in ("auroc", "AUROC"), ("auprc", "AUPRC"):
        figure = charts.model_intervals(models, key, name)
        note = "With bootstrap 95% intervals. Higher is better."
        yield Chart(f"icu_{key}", f"{name} on the test set", note, source, figure, "Table 2")


def _in_groups(points: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    added = points["model"].isin(_ADDED)
    if not added.all():
        yield "", "the paper's models", points[~added]
    if added.any():
        yield "_added", "the added models", points[added | points["model"].isin(_STRATEGIES)]


def roc(metrics: Metrics) -> Iterator[Exhibit]:
    for suffix, group, points in _in_groups(metrics.points("plots/icu_roc", "model")):
        labels = ("False positive rate", "Sensitivity")
        figure = charts.curves(points, "false_positive_rate", "sensitivity", labels, diagonal=True)
        note = "The diagonal is chance."
        yield Chart(f"icu_roc{suffix}", f"ROC curves of {group}", note, Source.of(points), figure, "Figure 3")


def precision_recall(metrics: Metrics) -> Iterator[Exhibit]:
    for suffix, group, points in _in_groups(metrics.points("plots/icu_precision_recall", "model")):
        figure = charts.curves(points, "recall", "precision", ("Recall (sensitivity)", "Precision (PPV)"))
        figure.axes[0].set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        title, note = f"Precision and recall of {group}", "At full recall, precision is near the event rate."
        yield Chart(f"icu_precision_recall{suffix}", title, note, Source.of(points), figure, "Figure 3")


def delong(metrics: Metrics) -> Iterator[Exhibit]:
    content = metrics.json("icu_delong")
    pairs = by_name(content)
    pairs.index = pd.MultiIndex.from_tuples([tuple(pair.split("_vs_")) for pair in pairs.index])
    # Each pair is filed under its earlier model, which is the column here.
    lead, p = (
        pairs[key].unstack(0, sort=False).rename(index=model_name, columns=model_name)
        for key in ("difference", "p_holm")
    )
    lead = -lead
    cells = lead.map(number, spec="+.3f").where(lead.notna(), "") + (p < 0.05).replace({True: "*", False: ""})
    norm = CenteredNorm(halfrange=1.2 * lead.abs().max().max() or 1)
    figure = charts.matrix(lead, "Row minus column", "RdBu", norm, cells, (0.53, 0.27))
    note = "The row's AUROC minus the column's. A star is DeLong's p < 0.05 after Holm's correction over all pairs."
    yield Chart("icu_delong", "Pairwise differences in AUROC", note, Source(content["source"]), figure, "Figure 4")


def calibration_curves(metrics: Metrics) -> Iterator[Exhibit]:
    every = metrics.points("plots/icu_calibration", "model")
    for suffix, group, points in _in_groups(every):
        labels = ("Predicted risk", "Observed rate")
        figure = charts.curves(points, "risk", "observed", labels, markers=True, diagonal=True)
        top = 1.05 * every[["risk", "observed"]].max().max()
        figure.axes[0].set(xlim=(0, top), ylim=(0, top))
        title, note = f"Calibration of {group}", "By tenth of risk; small groups are joined. The diagonal is perfect."
        yield Chart(f"icu_calibration{suffix}", title, note, Source.of(points), figure, "Figure 6")


def calibration(metrics: Metrics) -> Iterator[Exhibit]:
    models = metrics.points("tables/icu_calibration", "model").set_index("model")
    cells = columns(models, "brier").join(columns(models, "calibration_intercept", "calibration_slope", spec=".2f"))
    cells["Hosmer-Lemeshow p"] = models["hosmer_lemeshow_p"].map(p_value)
    note = "With 95% intervals. A calibrated model has an intercept of 0 and a slope of 1."
    yield Table("Calibration", note, Source.of(models), by_model(cells), "Section 4.5")


def decisions(metrics: Metrics) -> Iterator[Exhibit]:
    models = metrics.points("tables/icu_decisions", "model").set_index("model")
    cells = columns(models, "threshold").join(
        columns(models, "sensitivity", "specificity", "ppv", "npv", "f1", spec=".2f")
    )
    note = "At each model's own threshold, which was chosen on validation rows. With 95% intervals."
    yield Table("Classification", note, Source.of(models), by_model(cells), "Figure 7")


def reclassification(metrics: Metrics) -> Iterator[Exhibit]:
    pairs = metrics.points("tables/icu_pairs", "model", "other")
    shown = pairs[(pairs["model"] == "hqml") | ((pairs["model"] == "hybrid") & pairs["other"].isin(_ADDED))]
    cells = columns(shown, "brier_difference", spec="+.4f").join(
        columns(shown, "nri", "nri_events", "nri_non_events", spec="+.3f")
    )
    cells.index = pd.Index(shown["model"].map(model_name) + " against " + shown["other"].map(model_name), name="Pair")
    note = "With 95% intervals. The first model is better if the Brier difference is negative, or the NRI positive."
    yield Table("Paired Brier scores and reclassification", note, Source.of(pairs), cells, "Section 4.5", folded=True)


def decision_curves(metrics: Metrics) -> Iterator[Exhibit]:
    every = metrics.points("plots/icu_decision_curve", "model")
    # A common outcome calls for higher thresholds. Treating all gains its event rate at a threshold of zero.
    top = every["net_benefit"].max()
    for suffix, group, points in _in_groups(every[every["threshold"] <= max(_HIGHEST_THRESHOLD, 2 * top)]):
        figure = charts.curves(points, "threshold", "net_benefit", ("Risk threshold", "Net benefit"))
        figure.axes[0].set_ylim(-0.15 * top, 1.08 * top)
        title, note = f"Decision curves of {group}", "A model is of use where it lies above treating all and none."
        yield Chart(f"icu_decision_curve{suffix}", title, note, Source.of(points), figure, "Figure 15")

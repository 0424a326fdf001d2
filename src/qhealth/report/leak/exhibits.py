"""The leak paper's tables and figures, and the cross-validation that it lacks."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.colors import Normalize

from qhealth.report import charts
from qhealth.report.content import Chart, Exhibit, Table
from qhealth.report.metrics import Metrics, by_name
from qhealth.report.source import Source
from qhealth.report.words import (
    ABSENT,
    ANSATZES,
    OPTIMISERS,
    QUANTUM,
    by_model,
    columns,
    family,
    model_name,
    number,
    p_value,
)

_TABLE_1 = ("threshold", "auroc", "accuracy", "sensitivity", "specificity", "f1", "brier", "log_loss", "efron_r2")
_CALIBRATIONS = {"none": "Uncalibrated", "platt": "Platt", "isotonic": "Isotonic"}
# Named beforehand: the best on so small a test set would be the luckiest.
_DRAWN = ("qnn_ra_cma", "qnn_su2_bfgs", "quantum_svm", "logistic", "naive_bayes", "mlp")


def cross_validation(metrics: Metrics) -> Iterator[Exhibit]:
    validation = metrics.json("leak_validation")
    source, models = Source(validation["source"]), by_name(validation["models"])
    reference = model_name(validation["reference"])
    design = f"{validation['repeats']} repeats of {validation['folds']}-fold cross-validation"
    note = f"Means over {design}, with corrected 95% intervals. The verdict rests on these folds."
    figure = charts.model_intervals(models, "auroc", "AUROC", 0.5)
    yield Chart("leak_cross_validation", "AUROC in cross-validation", note, source, figure)

    leads = by_name(models["auroc_lead"].dropna().to_dict()).sort_values("value", ascending=False, kind="stable")
    points = leads.assign(label=leads.index.map(model_name), series=QUANTUM)
    figure = charts.intervals(points, f"AUROC minus that of {reference}", 0)
    note = "Paired differences on the same folds, with 95% intervals. Quantum is ahead to the right of the line."
    yield Chart("leak_lead", "The quantum models' lead", note, source, figure)

    cells = columns(models, "auroc", "matched_sensitivity", "brier")
    cells["Verdict"] = models["auroc_verdict"].fillna(ABSENT)
    note = f"{design}. Matched sensitivity is that at a specificity of {validation['specificity']:.0%}."
    yield Table("Cross-validated performance", note, source, by_model(cells), folded=True)


def risk_factors(metrics: Metrics) -> Iterator[Exhibit]:
    factors = by_name(metrics.json("leak_factors"))
    if factors.empty:
        return
    source = Source.of(factors)
    cells = factors[["exposed"]].set_axis(["Exposed"], axis=1).join(columns(factors, "relative_risk", spec=".2f"))
    for key, test in ("p", "Pearson"), ("p_yates", "Yates"), ("p_fisher", "Fisher"):
        cells[f"{test}'s p"] = factors[key].map(p_value)
    cells["Selected"] = factors["selected"].map({0: "no", 1: "yes"})
    note = "On the whole cohort, with 95% intervals. The models' factors are selected anew, on training rows alone."
    if source.made_up:
        note += " The reconstruction is built to match these counts, so they are the paper's."
    yield Table("Risk factors", note, source, cells.rename_axis("Factor"), "Section 2.1")


def single_split(metrics: Metrics) -> Iterator[Exhibit]:
    models = by_name(metrics.json("leak_table"))
    source = Source.of(models)
    note = "Each saved model on the one test split, with 95% intervals. The verdict does not rest on this split."
    yield Table("Performance on the test split", note, source, by_model(columns(models, *_TABLE_1)), "Table 1")

    runs, spread = (by_name(models[key].dropna().to_dict()) for key in ("mean_of_runs", "sd_of_runs"))
    cells = columns(runs, *_TABLE_1) + " ± " + columns(spread, *_TABLE_1)
    note = "Mean and standard deviation over each circuit's runs, with shots on the test rows too, as in the paper."
    yield Table("The circuits, averaged over runs", note, source, by_model(cells), "Table 1", folded=True)

    briers = {
        label: [number(of_model[method]["brier"]) for of_model in models["by_calibration"]]
        for method, label in _CALIBRATIONS.items()
    }
    note = "Brier score on the test split. Lower is better."
    yield Table("Recalibration", note, source, by_model(pd.DataFrame(briers, models.index)), folded=True)

    figure = charts.model_intervals(models, "auroc", "AUROC", 0.5)
    note = "With stratified bootstrap 95% intervals."
    yield Chart("leak_auroc", "AUROC on the test split", note, source, figure, "Figure 2")


def roc(metrics: Metrics) -> Iterator[Exhibit]:
    points = metrics.points("plots/leak_roc", "model")
    drawn = pd.concat([points[points["model"] == name] for name in _DRAWN])
    labels = ("False positive rate", "Sensitivity")
    figure = charts.curves(drawn, "false_positive_rate", "sensitivity", labels, diagonal=True)
    note = "On the test split, for the same six models in every run. Models that rank patients alike overlap."
    yield Chart("leak_roc", "ROC curves", note, Source.of(points), figure, "Figure 3")


def convergence(metrics: Metrics) -> Iterator[Exhibit]:
    points = metrics.points("plots/leak_convergence", "model")
    points = points.assign(low=points["loss"] - points["loss_sd"], high=points["loss"] + points["loss_sd"])
    for short, ansatz in ANSATZES.items():
        optimisers = {f"qnn_{short}_{key}": name for key, name in OPTIMISERS.items()}
        own = points.assign(optimiser=points["model"].map(optimisers)).dropna(subset="optimiser")
        figure = charts.curves(own, "evaluations", "loss", ("Evaluations of the loss", "Loss"), series="optimiser")
        note = "Mean training loss over the runs, in a band of one standard deviation."
        yield Chart(f"leak_convergence_{short}", f"Training {ansatz}", note, Source.of(points), figure, "Figure 1")


def mcnemar(metrics: Metrics) -> Iterator[Exhibit]:
    pairs = metrics.points("plots/leak_mcnemar", "model", "other")
    order = pairs["model"].unique()
    p = pairs.pivot_table(index="model", columns="other", values="p").reindex(index=order, columns=order)
    p = charts.lower_triangle(p).rename(index=model_name, columns=model_name)
    stars = p.map(lambda value: "*" if value < 0.05 else "")
    figure = charts.matrix(p, "McNemar's exact p", "YlGnBu_r", Normalize(0, 1), stars, (0.15, 0.17))
    note = "Whether one model is right more often than the other, on the test split. A star is p < 0.05, uncorrected."
    yield Chart("leak_mcnemar", "Pairwise agreement", note, Source.of(pairs), figure, "Figure 4")


def importance(metrics: Metrics) -> Iterator[Exhibit]:
    points = metrics.points("plots/leak_importance", "model", "factor")
    means = points.assign(family=points["model"].map(family)).pivot_table("risk_change", "factor", "family", sort=False)
    figure = charts.bars(means, "Mean absolute change in risk")
    note = "How far a patient's risk moves when one factor takes another patient's value; the mean over the models."
    yield Chart("leak_importance", "Importance of each factor", note, Source.of(points), figure)

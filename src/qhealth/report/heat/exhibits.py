"""The heat paper's figure and errors, and the checks that it lacks."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.colors import Normalize

from qhealth.report import charts
from qhealth.report.content import Chart, Exhibit, Table
from qhealth.report.metrics import Metrics, by_name
from qhealth.report.source import Source
from qhealth.report.words import by_model, columns, model_name, number

_COUNTRIES = {"us": "US", "catalonia": "Catalonia"}
_MEASURES = ("d2", "mae", "r2", "bias", "within_tolerance", "negative_share", "interval_coverage")
_DRAWN = ("qsm", "qsm_poisson", "lightgbm", "lightgbm_poisson")


def paired(metrics: Metrics) -> Iterator[Exhibit]:
    content = metrics.json("heat_paired")
    for country, name in _COUNTRIES.items():
        pairs = by_name(content.get(country, {}))
        if "d2_difference" not in pairs:
            continue
        names = [pair.split("_vs_") for pair in pairs.index]
        points = charts.as_points(pairs, "d2_difference").assign(
            label=[f"against {model_name(rival)}" for _, rival in names], series=[model for model, _ in names]
        )
        figure = charts.intervals(points.sort_values("series", kind="stable"), "Lead in deviance explained", 0)
        source = Source(content["source"], content[country]["target"])
        note = (
            "With 95% intervals from resampling areas and blocks of weeks. Quantum is ahead to the right of the line."
        )
        yield Chart(f"heat_lead_{country}", f"The quantum models' lead, {name}", note, source, figure)


def errors(metrics: Metrics) -> Iterator[Exhibit]:
    for country, records in metrics.json("heat").items():
        models, name = by_name(records), _COUNTRIES[country]
        if "mae" in models:
            note = "On held-out area-weeks. MAE and bias are in events a week; the interval aims to cover 90%."
            cells = by_model(columns(models, *_MEASURES))
            yield Table(f"Performance, {name}", note, Source.of(models), cells, "Section IV")
        else:
            note = "There are no counts here, so these predictions are not scored."
            cells = by_model(columns(models, "weekly_events_per_million", spec=".2f"))
            yield Table(f"Predictions, {name}", note, Source.of(models), cells)


def _by_country(points: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for country, rows in points.groupby("country", sort=False):
        yield str(country), pd.concat([rows[rows["model"] == name] for name in _DRAWN])


def predicted_against_target(metrics: Metrics) -> Iterator[Exhibit]:
    for country, points in _by_country(metrics.points("plots/heat_predicted_observed", "model")):
        shown = points[(points[["predicted", "observed"]] > 0).all(axis=1)]
        if shown.empty:
            continue
        labels = ("Predicted events a week", "Target events a week")
        figure = charts.curves(shown, "predicted", "observed", labels, markers=True, diagonal=True)
        charts.log_scale(figure.axes[0], "x")
        charts.log_scale(figure.axes[0], "y")
        note = "Means within bands of the prediction. The scales are logarithmic, so bands at or below zero are absent."
        title = f"Predicted against target, {_COUNTRIES[country]}"
        yield Chart(f"heat_predicted_{country}", title, note, Source.of(points), figure, "Figure 1")


def residuals(metrics: Metrics) -> Iterator[Exhibit]:
    for country, points in _by_country(metrics.points("plots/heat_residuals", "model")):
        labels = ("Prediction minus target, in events a week", "Share of area-weeks at or below")
        figure = charts.curves(points, "residual", "share_at_most", labels)
        axes = figure.axes[0]
        axes.set_xscale("symlog", linthresh=1)
        axes.minorticks_off()
        axes.set_xticks([-16, -4, -1, 0, 1, 4, 16])
        axes.xaxis.set_major_formatter(lambda value, _: number(value, "g"))
        note = "The steeper the rise at zero, the smaller the errors. The scale is logarithmic beyond ±1."
        title = f"Distribution of errors, {_COUNTRIES[country]}"
        yield Chart(f"heat_residuals_{country}", title, note, Source.of(points), figure, "Figure 1")


def yearly_totals(metrics: Metrics) -> Iterator[Exhibit]:
    content = metrics.json("heat_totals")
    for country, name in _COUNTRIES.items():
        if len(models := by_name(content.get(country, {}))):
            cells = columns(models, "mae", spec=",.1f").join(columns(models, "mean_relative_error", spec=".1%"))
            note = (
                f"Predictions summed over each of {content[country]['region_years']:,} held-out region-years, against "
                "the source's own totals, which no synthesis touches."
            )
            yield Table(f"Yearly totals, {name}", note, Source(content["source"]), by_model(cells))


def weekly_risk(metrics: Metrics) -> Iterator[Exhibit]:
    points = metrics.points("plots/heat_weekly_risk", "area", "week_start")
    risk = points.pivot_table("events_per_million", "area", "week_start")
    norm = Normalize(0, risk.max().max() or 1)
    figure = charts.matrix(risk, "Events a week per million people", "magma_r", norm, cell=(0.175, 0.135))
    # The model learnt from the first country's target.
    home = by_name(next(iter(metrics.json("heat").values())))
    source = Source(Source.of(points).key, Source.of(home).target)
    note = f"As predicted by “{model_name(points['model'].iloc[0])}” for the latest year, by area and week's first day."
    title = f"Weekly risk by area, {_COUNTRIES[points['country'].iloc[0]]}"
    yield Chart("heat_weekly_risk", title, note, source, figure)

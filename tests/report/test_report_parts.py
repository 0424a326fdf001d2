"""The verdicts' rules, and whether the figures show what the metrics hold."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from qhealth.quantum.circuits import icu_circuit
from qhealth.report import charts
from qhealth.report.canvas import house_style, looks
from qhealth.report.circuits import Diagram, circuit_chart
from qhealth.report.experiments import experiment
from qhealth.report.heat.verdict import verdict as heat_verdict
from qhealth.report.icu import subgroups
from qhealth.report.icu.performance import delong
from qhealth.report.icu.verdict import verdict as shown_icu_verdict
from qhealth.report.leak.verdict import verdict as leak_verdict
from qhealth.report.metrics import Metrics
from qhealth.report.words import estimate, number, p_value
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.held_out import HeldOut
from qhealth.studies.icu.tables import write_table
from qhealth.studies.icu.verdict import icu_verdict
from qhealth.studies.metrics import METRICS, write_metrics


@pytest.fixture
def metrics(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with house_style():
        yield Metrics(METRICS)


@pytest.mark.parametrize(
    ("leads", "unpaired_d2", "answer"),
    [
        ((0.05, 0.03), 0.5, "helps"),
        ((0.05, 0.03), 0.7, "unproven"),  # A classical model that it is not paired with does better.
        ((0.05, 0.0), 0.5, "unproven"),
        ((0.05, 0.0105), 0.5, "unproven"),  # Clear of zero, but not for one of two contenders.
        ((0.05, -0.0105), 0.5, "unproven"),
        ((0.05, -0.03), 0.5, "worse"),
    ],
)
def test_heat_verdict(metrics, leads, unpaired_d2, answer):
    def pair(lead):
        return {"d2_difference": lead, "d2_difference_low": lead - 0.01, "d2_difference_high": lead + 0.01}

    rivals = dict(zip(("lightgbm_poisson", "no_circuit_poisson"), leads, strict=True))
    d2 = {"qsm": 0.4, "qsm_poisson": 0.6, "poisson_regression": unpaired_d2}
    d2 |= {rival: 0.6 - lead for rival, lead in rivals.items()}
    write_metrics("heat", {"us": {name: {"source": "nyc", "target": "observed", "d2": d2[name]} for name in d2}})
    pairs = {f"qsm_poisson_vs_{rival}": pair(lead) for rival, lead in rivals.items()} | {"qsm_vs_lightgbm": pair(0)}
    write_metrics("heat_paired", {"us": {"target": "observed"} | pairs})
    verdict = heat_verdict(metrics)
    assert verdict.answer == answer
    assert verdict.source.marks == []


@pytest.mark.parametrize(
    ("better", "worse", "answer"), [(1, 1, "helps"), (0, 0, "unproven"), (0, 1, "unproven"), (0, 2, "worse")]
)
def test_leak_verdict(metrics, better, worse, answer):
    auroc = {"best_quantum": 0.61, "best_classical": 0.72, "detectable_lead": 0.1}
    counts = {"quantum_models_better": better, "quantum_models_worse": worse}
    write_metrics("leak_verdict", {"source": "table", "auroc": auroc | counts})
    models = {name: {"auroc": 0.6} for name in ("qnn_ra_cma", "quantum_svm", "logistic")}
    write_metrics("leak_validation", {"models": models})
    verdict = leak_verdict(metrics)
    assert verdict.answer == answer
    assert "0.610 for quantum and 0.720 for classical" in verdict.reasons[0]


@pytest.mark.parametrize(("separation", "answer"), [(3, "helps"), (1, "unproven"), (0, "worse")])
def test_icu_verdict(metrics, separation, answer):
    outcome, noise = np.arange(400) % 2, np.random.default_rng(0).normal(size=400)
    risks = {"hqml": separation * outcome + noise, "xgboost": outcome + noise}
    content = icu_verdict(HeldOut(outcome, risks, None), "table")
    write_metrics("icu_summary", {"summary": content.pop("summary")})
    write_metrics("icu_verdict", content)
    verdict = shown_icu_verdict(metrics)
    assert verdict.answer == answer
    assert "the best quantum model, “HQML”, had" in verdict.reasons[1]


def test_the_delong_matrix_is_row_minus_column(metrics):
    auroc = {"hqml": 0.7, "xgboost": 0.85, "dnn": 0.8, "logistic": 0.69}
    pairs = {
        f"{a}_vs_{b}": {"difference": auroc[a] - auroc[b], "p_holm": 0 if abs(auroc[a] - auroc[b]) > 0.1 else 0.05}
        for a, b in combinations(auroc, 2)
    }
    write_metrics("icu_delong", {"source": "mimic"} | pairs)
    axes = next(delong(metrics)).figure.axes[0]
    rows, columns = ([label.get_text() for label in axis.get_ticklabels()] for axis in (axes.yaxis, axes.xaxis))
    cells = {(rows[int(text._y)], columns[int(text._x)]): text.get_text() for text in axes.texts}
    assert len(cells) == 6
    assert cells["XGBoost", "HQML"] == "+0.150*"
    assert cells["DNN", "XGBoost"] == "\N{MINUS SIGN}0.050"


def test_each_interval_lies_beside_its_model(metrics):
    records = pd.DataFrame({"auroc": [0.7, 0.8], "auroc_low": [0.6, 0.75], "auroc_high": [0.72, 0.9]}, ["hqml", "dnn"])
    axes = charts.model_intervals(records, "auroc", "AUROC").axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    lines = [segment for lines in axes.collections for segment in lines.get_segments()]
    assert {names[round(y)]: (low, high) for (low, y), (high, _) in lines} == {"HQML": (0.6, 0.72), "DNN": (0.75, 0.9)}


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ([3, 1, 2], ["1", "2", "3"]),
        ([0, 0.0001, 0.01], ["0", "0.0001", "0.01"]),
        ([4], ["4"]),
        (["class_weights", "None", "hqml"], ["class weights", "None", "HQML"]),
        ([True, False], ["True", "False"]),
    ],
)
def test_any_experiment_is_drawn_with_all_its_settings(metrics, settings, shown):
    points = pd.DataFrame({"setting": settings, "auroc": 0.8, "low": 0.7, "high": 0.9, "seconds": 12})
    write_experiment("x", title="T", source="mimic", x="setting", y="auroc", points=points, verdict="V", metrics={})
    made = experiment(metrics, "x")
    axes = made.chart.figure.axes[0]
    assert shown in [[label.get_text() for label in axis.get_ticklabels()] for axis in (axes.xaxis, axes.yaxis)]
    assert made.table.cells.loc[shown[0]].to_dict() == {"AUROC": "0.800 (0.700 to 0.900)", "Seconds": "12"}


def test_quantum_keeps_its_colour_in_an_experiment(metrics):
    points = pd.DataFrame({"control": ["a", "b"], "auroc": 0.8, "series": ["quantum", "classical"]})
    write_experiment("x", title="T", source="mimic", x="control", y="auroc", points=points, verdict="V", metrics={})
    drawn = [line.get_color() for line in experiment(metrics, "x").chart.figure.axes[0].lines]
    assert drawn == [look.color for look in looks(["hqml", "xgboost"]).values()]


@pytest.mark.parametrize(
    "series",
    [
        ["hqml", "quantum_only", "xgboost", "random_forest", "logistic", "dnn", "saps2", "treat_all", "treat_none"],
        ["Quantum", "Classical", "Stack of both"],
        list("abcdefghijklmnop"),
    ],
)
def test_series_differ_without_their_colours(series):
    assert len({(look.linestyle, look.marker) for look in looks(series).values()}) == len(series)


@pytest.mark.parametrize(("feature_map", "depth"), [("amplitude", 1), ("random", 1), ("pauli", 100)])
def test_unusual_circuits_are_drawn(feature_map, depth):
    circuit = icu_circuit(2, 2, depth, feature_map).circuit
    with house_style():
        chart = circuit_chart(Diagram("x", "T", "", circuit))
    assert ("Only the first 160" in chart.note) == (depth == 100)
    labels = {text.get_text() for text in chart.figure.axes[0].texts}
    assert "w[0]" in " ".join(labels)
    assert not any("trained" in label or "input" in label for label in labels)


def test_a_table_with_no_subgroups_has_no_subgroup_exhibits(metrics):
    write_table("subgroups", pd.DataFrame(columns=["grouping", "group", "model"]), "table")
    write_table("fairness", pd.DataFrame(columns=["grouping", "model"]), "table")
    assert [*subgroups.performance(metrics), *subgroups.fairness(metrics)] == []


def test_numbers():
    assert number(-0.0001) == "0.000"
    assert number(-0.0001, "+.3f") == "\N{MINUS SIGN}0.000"
    assert p_value(0) == "<0.001"
    assert estimate({"ppv": 0.5, "ppv_low": np.nan}, "ppv") == "0.500"
    assert estimate({"ppv": np.nan}, "ppv") == p_value(np.nan) == "\N{EN DASH}"

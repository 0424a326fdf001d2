"""The heat stages from files to metrics, at tiny settings, and the commands on the models that they leave."""

import importlib
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support.heat_world import made_up_tables
from support.stage_code import ROOT
from typer.testing import CliRunner

from qhealth.cli.main import app
from qhealth.models.heat.baselines import ZERO
from qhealth.sources.heat.tables import EVENTS, LAYOUTS
from qhealth.studies.heat.evaluate import NAMES
from qhealth.studies.heat.train import train_models

STAGES = ("fingerprint", "load", "harmonise", "train_classical", "train_qsm", "evaluate")


@pytest.fixture(autouse=True)
def in_empty_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)


def write_files(*countries):
    Path("raw").mkdir()
    for tables in countries:
        for layout in LAYOUTS:
            if len(table := getattr(tables, layout.name)):
                table = table.assign(country=tables.country) if layout is EVENTS else table
                table.dropna(axis=1).to_csv(f"raw/{tables.country}_{layout.name}.csv", index=False)


def run_study(**heat):
    yaml = YAML(typ="safe")
    params = yaml.load(ROOT / "params.yaml")
    params["heat"] |= {"source": "files", "paths": ["raw"], "bootstrap_samples": 50} | heat
    params["model"]["depth"] = 1
    for suffix in ("", "_poisson"):
        params["heat"][f"qsm{suffix}"] |= {"epochs": 2, "batches": 4}
        params["heat"][f"lightgbm{suffix}"] |= {"trees": 10}
    yaml.dump(params, Path("params.yaml"))
    for stage in STAGES:
        importlib.import_module(f"qhealth.studies.heat.{stage}").main()
    return json.loads(Path("metrics/heat.json").read_text())


def test_both_countries_are_scored_and_the_commands_repeat_the_predictions():
    write_files(made_up_tables(), made_up_tables("catalonia"))
    metrics = run_study()
    assert list(metrics) == ["us", "catalonia"]
    for models in metrics.values():
        assert tuple(models) == NAMES
        assert all("partly circular" in figures["target"] for figures in models.values())
        assert models["poisson_regression"]["d2"] > models["seasonal_mean"]["d2"] > models["zero"]["d2"]
    totals = json.loads(Path("metrics/heat_totals.json").read_text())["us"]
    assert (totals["region_years"], totals["zero"]["mean_relative_error"]) == (4, 1)
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    for stage in STAGES:
        for out in stages[f"heat_{stage}"]["outs"] + stages[f"heat_{stage}"].get("metrics", []):
            assert Path(*out).exists()

    seen = []
    train_models({"spy": lambda *counts: seen.extend(part.events.tolist() for part in counts) or ZERO})
    events = pd.read_parquet("data/heat/weeks/rows.parquet").groupby("part")["events"].agg(list)
    assert seen == [events["train"], events["validation"]]

    model = "models/heat/qsm_poisson"
    tested = json.loads(Path(model, "manifest.json").read_text())["performance"]["figures"]
    assert tested["d2_low"] < tested["d2"] == pytest.approx(metrics["us"]["qsm_poisson"]["d2"], abs=1e-4)
    extract = ["extract", "weather", "raw/catalonia_climate.csv", "--model", model, "-o", "rows.csv"]
    for command in extract, ["score", model, "rows.csv", "-o", "scores.csv"]:
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    scores = pd.read_csv("scores.csv", dtype={"area": str}, parse_dates=["week_start"])
    stored = pd.read_parquet("data/heat/predictions/qsm_poisson.parquet").query("country == 'catalonia'")
    both = stored.merge(scores, on=["area", "week_start"])
    assert len(both) == len(stored)
    assert both["expected_events_x"].tolist() == pytest.approx(both["expected_events_y"].tolist())


def test_observed_counts_train_without_synthesis_and_catalonia_without_counts_is_not_scored():
    us, catalonia = made_up_tables(), made_up_tables("catalonia")
    observed = us.climate[["area", "date"]].assign(events=(us.climate["tmax_c"] - 28).clip(0).round())
    write_files(replace(us, observed=observed), replace(catalonia, events=catalonia.events[:0]))
    metrics = run_study()
    counted = observed["events"][observed["date"].dt.month.between(5, 9)].sum()
    assert pd.read_parquet("data/heat/weeks/rows.parquet")["events"].sum() == counted
    assert metrics["us"]["qsm"]["target"] == "observed"
    assert set(metrics["catalonia"]["qsm"]) == {"source", "target", "weekly_events_per_million"}


def test_new_yorks_series_trains_as_it_is(open_data):
    metrics = run_study(source="nyc", paths=[str(open_data / "heat/nyc/previous_years.csv")])
    assert list(metrics) == ["us"]
    assert metrics["us"]["poisson_regression"]["d2"] > metrics["us"]["seasonal_mean"]["d2"]

"""Stage: measure every model on the held-out years and on the other country."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from qhealth.evaluation.heat.curves import predicted_against_observed, residual_distribution
from qhealth.evaluation.heat.errors import count_metrics
from qhealth.evaluation.heat.paired import compare
from qhealth.evaluation.heat.resampling import Resamples
from qhealth.evaluation.heat.totals import total_errors, yearly_totals
from qhealth.models.manifest import read_manifest
from qhealth.progress import say
from qhealth.studies.heat.files import MODELS, PREDICTIONS, PUBLISHED, TARGETS, Targets
from qhealth.studies.heat.tables import HELD_OUT, read_rows
from qhealth.studies.metrics import write_metrics, write_plot
from qhealth.studies.stage import Seed, param, run

NAMES = (
    "qsm", "lightgbm", "qsm_poisson", "lightgbm_poisson", "no_circuit", "no_circuit_poisson", "lightgbm_no_pca",
    "poisson_regression", "seasonal_mean", "zero",
)  # fmt: skip
PAIRS = (
    ("qsm", "lightgbm"),
    ("qsm_poisson", "lightgbm_poisson"),
    ("qsm", "no_circuit"),
    ("qsm_poisson", "no_circuit_poisson"),
    ("qsm_poisson", "lightgbm_no_pca"),
)
CHARTED = "qsm_poisson"
_TARGETS = {
    "observed": "observed",
    "synthesised": "synthesised, so skill is partly circular",
    "none": "none, so predicted and not scored",
}
_CURVES = {"residuals": residual_distribution, "predicted_observed": predicted_against_observed}
_MAX_CHARTED_AREAS = 50


def main() -> None:
    targets, published = Targets.read(TARGETS), pd.read_parquet(PUBLISHED)
    held_out = read_rows(*HELD_OUT)
    forecasts = {name: pd.read_parquet(PREDICTIONS / f"{name}.parquet") for name in NAMES}
    predicted = pd.DataFrame({name: forecast["predicted"] for name, forecast in forecasts.items()})
    tolerance, resamples = param("heat.tolerance", float), param("heat.bootstrap_samples", int)
    seed = param("seed", Seed)

    metrics: dict[str, dict[str, Any]] = defaultdict(dict)
    pairs: dict[str, Any] = {"source": targets.source}
    totals: dict[str, Any] = {"source": targets.source}
    curves = defaultdict(list)
    for country, target in targets.countries.items():
        label = {"source": targets.source, "target": _TARGETS[target]}
        rows = held_out[held_out["country"] == country]
        if target == "none":
            for name in NAMES:
                rate = forecasts[name]["expected_events"][rows.index].sum() / _person_weeks(rows).sum()
                metrics[country][name] = label | {"weekly_events_per_million": 1e6 * rate}
            say(f"{country}: no counts, so {len(rows):,} area-weeks are predicted and not scored")
            continue

        rows = rows.dropna(subset="events")
        events, of = rows["events"].to_numpy(), {name: predicted[name][rows.index].to_numpy() for name in NAMES}
        for name in NAMES:
            interval = forecasts[name].loc[rows.index]
            covered = rows["events"].between(interval["events_low"], interval["events_high"]).mean()
            metrics[country][name] = label | count_metrics(events, of[name], tolerance) | {"interval_coverage": covered}
            for plot, curve in _CURVES.items():
                curves[plot].append(curve(events, of[name]).assign(model=name, country=country, target=target))
        drawn = Resamples(rows, resamples, np.random.default_rng(seed))
        pairs[country] = {"target": label["target"]} | {
            f"{a}_vs_{b}": compare(events, of[a], of[b], drawn) for a, b in PAIRS
        }
        known = published[published["country"] == country] if target == "synthesised" else None
        totals[country] = _totals(yearly_totals(rows, predicted.loc[rows.index], known))
        say(f"{country}, {targets.source} data, {len(rows):,} area-weeks. Target: {label['target']}.")
        say(pd.DataFrame(metrics[country]).T.filter(["mae", "r2", "d2"]).astype(float).round(3).to_string())

    home = next(iter(metrics.values()))
    for name in NAMES:
        home[name] |= read_manifest(MODELS / name).sizes
    write_metrics("heat", metrics)
    write_metrics("heat_paired", pairs)
    write_metrics("heat_totals", totals)
    for plot, points in curves.items():
        write_plot(f"heat_{plot}", pd.concat(points), targets.source)
    write_plot("heat_weekly_risk", _weekly_risk(held_out.assign(expected=predicted[CHARTED])), targets.source)


def _person_weeks(rows: pd.DataFrame) -> pd.Series:
    return rows["pop_total"] * rows["days"] / 7


def _totals(sums: pd.DataFrame) -> dict[str, Any]:
    errors = {name: total_errors(sums["observed"], sums[name]) for name in NAMES if len(sums)}
    return {"region_years": len(sums)} | errors


def _weekly_risk(rows: pd.DataFrame) -> pd.DataFrame:
    """The latest year of the last country, for its largest areas."""
    rows = rows[rows["country"].eq(rows["country"].iloc[-1])]
    rows = rows[rows["year"].eq(rows["year"].max())]
    rows = rows[rows["area"].isin(rows.groupby("area")["pop_total"].max().nlargest(_MAX_CHARTED_AREAS).index)]
    risk = (1e6 * rows["expected"] / _person_weeks(rows)).round(2)
    dates = rows["week_start"].dt.strftime("%Y-%m-%d")
    return rows[["country", "area"]].assign(week_start=dates, events_per_million=risk, model=CHARTED)


if __name__ == "__main__":
    run(main)

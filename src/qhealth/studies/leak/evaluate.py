"""Stage: measure every model on the test rows, as the paper does, and then give the verdict."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from qhealth.evaluation.curves import roc_curve
from qhealth.evaluation.decisions import decision_intervals, table_metrics
from qhealth.evaluation.mcnemar import mcnemar
from qhealth.evaluation.summary import risk_metrics
from qhealth.models.manifest import read_manifest
from qhealth.progress import say
from qhealth.studies.leak.files import COHORT_FACTS, IMPORTANCE, MODELS, TEST_RISKS, CohortFacts
from qhealth.studies.leak.judge import write_verdict
from qhealth.studies.metrics import write_metrics, write_plot
from qhealth.studies.stage import Seed, param, run

_FAMILIES = ("classical", "quantum")
# What `dvc metrics diff` shows. leak_table.json has everything.
_HEADLINE = ["auroc", "auroc_low", "auroc_high", "auprc", "brier", "calibration_intercept", "calibration_slope"]
_HEADLINE += ["sensitivity", "specificity"]


def main() -> None:
    source = CohortFacts.read(COHORT_FACTS).source
    risks, importance = (
        pd.concat([pd.read_parquet(folder / f"{family}.parquet") for family in _FAMILIES], ignore_index=True)
        for folder in (TEST_RISKS, IMPORTANCE)
    )
    by_model = {str(name): rows for name, rows in risks.groupby("model", sort=False)}
    saved = {name: rows[rows["variant"] == "saved"] for name, rows in by_model.items()}

    resamples, seed = param("leak.bootstrap_samples", int), param("seed", Seed)
    table = {
        name: {"source": source} | _measure(saved[name], resamples, seed) | read_manifest(MODELS / name).sizes
        for name in saved
    }
    headline = {name: {key: figures[key] for key in ["source", *_HEADLINE]} for name, figures in table.items()}
    write_metrics("leak", headline)
    write_metrics("leak_table", {name: table[name] | _variants(rows) for name, rows in by_model.items()})

    curves = [roc_curve(*_arrays(rows)[:2]).assign(model=name) for name, rows in saved.items()]
    write_plot("leak_roc", pd.concat(curves), source)
    write_plot("leak_mcnemar", _mcnemar_matrix(saved), source)
    write_plot("leak_importance", importance, source)

    outcome = next(iter(saved.values()))["outcome"]
    say(f"Test set of the {source} cohort: {len(outcome):,} patients, {outcome.sum():,} with the outcome")
    shown = ["auroc", "auroc_low", "auroc_high", "sensitivity", "specificity", "brier"]
    say(pd.DataFrame(list(table.values()), list(table))[shown].round(3).to_string())
    write_verdict()


def _arrays(rows: pd.DataFrame) -> tuple[Any, Any, float]:
    return rows["outcome"].to_numpy(), rows["risk"].to_numpy(), rows["threshold"].iloc[0]


def _measure(rows: pd.DataFrame, resamples: int, seed: int) -> dict[str, Any]:
    outcome, risk, threshold = _arrays(rows)
    # A fresh generator for each model, so that all meet the same resamples.
    ranked = risk_metrics(outcome, risk, resamples, np.random.default_rng(seed), stratified=True)
    return table_metrics(outcome, risk, threshold) | ranked | decision_intervals(outcome, risk >= threshold)


def _variants(rows: pd.DataFrame) -> dict[str, Any]:
    """The model under each calibration and, for a circuit, the mean and spread of its runs."""
    variants: dict[str, Any] = {"by_calibration": {}}
    for variant, of_variant in rows[rows["variant"] != "saved"].groupby("variant", sort=False):
        runs = pd.DataFrame([table_metrics(*_arrays(of_run)) for _, of_run in of_variant.groupby("run")])
        if variant == "runs":
            variants |= {"mean_of_runs": runs.mean().to_dict(), "sd_of_runs": runs.std(ddof=0).to_dict()}
        else:
            variants["by_calibration"][variant] = runs[["auroc", "brier", "log_loss"]].mean().to_dict()
    return variants


def _mcnemar_matrix(saved: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """`p` is over all patients, as in the paper. `p_events` is over those with the outcome, so it tests sensitivity."""
    event = next(iter(saved.values()))["outcome"].to_numpy() == 1
    right = {name: (rows["risk"] >= rows["threshold"]).to_numpy() == event for name, rows in saved.items()}
    return pd.DataFrame(
        {
            "model": a,
            "other": b,
            "p": mcnemar(right[a], right[b]),
            "p_events": mcnemar(right[a][event], right[b][event]),
        }
        for a, b in product(right, repeat=2)
    )


if __name__ == "__main__":
    run(main)

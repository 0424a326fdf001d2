"""Stage: measure every model on the test rows."""

from itertools import combinations

import numpy as np
import pandas as pd

from qhealth.evaluation.curves import calibration_curve, precision_recall_curve, roc_curve
from qhealth.evaluation.delong import delong
from qhealth.evaluation.summary import risk_metrics
from qhealth.models.manifest import read_manifest
from qhealth.progress import say
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, OUTCOME, TEST_RISKS, CohortFacts
from qhealth.studies.metrics import write_metrics, write_plot
from qhealth.studies.stage import Seed, param, run

NAMES = (
    "hqml",
    "quantum_only",
    "xgboost",
    "random_forest",
    "logistic",
    "dnn",
    "saps2",
    "hybrid",
    "ensemble",
    "tabm",
    "xgboost_rich",
    "logistic_rich",
)
_CURVES = {"roc": roc_curve, "precision_recall": precision_recall_curve, "calibration": calibration_curve}


def main() -> None:
    source = CohortFacts.read(COHORT_FACTS).source
    tests = {name: pd.read_parquet(TEST_RISKS / f"{name}.parquet") for name in NAMES}
    outcome = tests[NAMES[0]][OUTCOME].to_numpy()
    risks = {name: test["risk"].to_numpy() for name, test in tests.items()}

    resamples, seed = param("icu.bootstrap_samples", int), param("seed", Seed)
    # A fresh generator for each model, so that all meet the same resamples.
    metrics = {
        name: risk_metrics(outcome, risk, resamples, np.random.default_rng(seed)) for name, risk in risks.items()
    }
    write_metrics(
        "icu", {name: {"source": source} | metrics[name] | read_manifest(MODELS / name).sizes for name in NAMES}
    )
    pairs = {f"{a}_vs_{b}": delong(outcome, risks[a], risks[b])._asdict() for a, b in combinations(NAMES, 2)}
    write_metrics("icu_delong", {"source": source} | pairs)
    for plot, curve in _CURVES.items():
        points = pd.concat([curve(outcome, risk).assign(model=name) for name, risk in risks.items()])
        write_plot(f"icu_{plot}", points, source)

    say(f"Test set of the {source} cohort: {len(outcome):,} patients, {outcome.mean():.1%} died")
    say(pd.DataFrame(metrics).T[["auroc", "auroc_low", "auroc_high", "auprc", "brier"]].round(3).to_string())


if __name__ == "__main__":
    run(main)

"""Stage: measure every model on the test rows."""

import numpy as np
import pandas as pd

from qhealth.evaluation.curves import calibration_curve, precision_recall_curve, roc_curve
from qhealth.evaluation.delong import delong_matrix
from qhealth.evaluation.summary import risk_metrics
from qhealth.models.manifest import read_manifest
from qhealth.progress import say
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, CohortFacts
from qhealth.studies.icu.held_out import read_test_risks
from qhealth.studies.metrics import write_metrics, write_plot
from qhealth.studies.stage import Seed, param, run

_CURVES = {"roc": roc_curve, "precision_recall": precision_recall_curve, "calibration": calibration_curve}


def main() -> None:
    source = CohortFacts.read(COHORT_FACTS).source
    outcome, risks, patients = read_test_risks()

    resamples, seed = param("icu.bootstrap_samples", int), param("seed", Seed)
    # A fresh generator for each model, so that all meet the same resamples.
    metrics = {
        name: risk_metrics(outcome, risk, resamples, np.random.default_rng(seed), patients=patients)
        for name, risk in risks.items()
    }
    write_metrics(
        "icu", {name: {"source": source} | metrics[name] | read_manifest(MODELS / name).sizes for name in risks}
    )
    write_metrics("icu_delong", {"source": source} | delong_matrix(outcome, risks, patients))
    for plot, curve in _CURVES.items():
        points = pd.concat([curve(outcome, risk).assign(model=name) for name, risk in risks.items()])
        write_plot(f"icu_{plot}", points, source)

    say(f"Test set of the {source} cohort: {len(outcome):,} stays, {outcome.mean():.1%} with the outcome")
    say(pd.DataFrame(metrics).T[["auroc", "auroc_low", "auroc_high", "auprc", "brier"]].round(3).to_string())


if __name__ == "__main__":
    run(main)

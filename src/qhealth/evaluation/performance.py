"""The test figures that a risk model's folder carries, so that they travel with it."""

import numpy as np

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.ranking import Floats, Outcomes, Patients, ranking_estimates
from qhealth.models.manifest import Performance

# The default params, but not read from them: changing how a study is evaluated must not retrain its models.
_RESAMPLES, _SEED = 1000, 42


def risk_performance(
    outcome: Outcomes, risk: Floats, *, stratified: bool = False, patients: Patients = None
) -> Performance:
    figures: dict[str, float] = {}
    estimates = ranking_estimates(
        outcome, risk, _RESAMPLES, np.random.default_rng(_SEED), stratified=stratified, patients=patients
    )
    for name, (value, low, high) in estimates.items():
        figures |= {name: value, f"{name}_low": low, f"{name}_high": high}
    figures |= calibration_metrics(outcome, risk) | {"event_rate": float(outcome.mean())}
    return Performance(rows=len(outcome), events=int(outcome.sum()), figures=figures)

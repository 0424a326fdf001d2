"""The figures that every risk model reports."""

import numpy as np

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.means import flattened
from qhealth.evaluation.ranking import Floats, Outcomes, Patients, ranking_estimates
from qhealth.models.manifest import Performance

# The default params, but not read from them: changing how a study is evaluated must not retrain its models.
_RESAMPLES, _SEED = 1000, 42


def risk_metrics(
    outcome: Outcomes,
    risk: Floats,
    resamples: int,
    rng: np.random.Generator,
    *,
    stratified: bool = False,
    patients: Patients = None,
) -> dict[str, float]:
    areas = ranking_estimates(outcome, risk, resamples, rng, stratified=stratified, patients=patients)
    return flattened(areas) | calibration_metrics(outcome, risk) | {"event_rate": float(outcome.mean())}


def risk_performance(
    outcome: Outcomes, risk: Floats, *, stratified: bool = False, patients: Patients = None
) -> Performance:
    """The test figures that a model's folder carries, so that they travel with it."""
    rng = np.random.default_rng(_SEED)
    figures = risk_metrics(outcome, risk, _RESAMPLES, rng, stratified=stratified, patients=patients)
    return Performance(rows=len(outcome), events=int(outcome.sum()), figures=figures)

"""The figures that every risk model reports."""

import numpy as np

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.means import flattened
from qhealth.evaluation.ranking import Floats, Outcomes, Patients, ranking_estimates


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

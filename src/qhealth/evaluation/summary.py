"""The figures that every risk model reports."""

import numpy as np

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.ranking import Floats, Outcomes, ranking_estimates


def risk_metrics(
    outcome: Outcomes, risk: Floats, resamples: int, rng: np.random.Generator, *, stratified: bool = False
) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for name, (value, low, high) in ranking_estimates(outcome, risk, resamples, rng, stratified=stratified).items():
        metrics |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return metrics | calibration_metrics(outcome, risk) | {"event_rate": float(outcome.mean())}

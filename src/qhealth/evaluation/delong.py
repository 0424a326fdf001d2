"""DeLong's variance of an AUROC, and his test for two that were measured on the same patients."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from qhealth.evaluation.means import Comparison, against_zero, around, standard_error
from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients
from qhealth.features.ranks import shares_below


def auroc(outcome: Outcomes, risk: Floats, patients: Patients = None) -> Estimate:
    """The 95% interval is built on the log-odds scale, so that it stays between 0 and 1."""
    placements = _placements(outcome, risk)
    area = float(placements[outcome == 1].mean())
    if area in (0, 1):
        return Estimate(area, np.nan, np.nan)
    return Estimate(*expit(around(logit(area), standard_error(placements, patients, outcome) / (area * (1 - area)))))


def delong(outcome: Outcomes, first: Floats, second: Floats, patients: Patients = None) -> Comparison:
    """The first AUROC minus the second, with a 95% interval and a two-sided p."""
    return _compare(outcome, _placements(outcome, first) - _placements(outcome, second), patients)


def delong_matrix(
    outcome: Outcomes, risks: Mapping[str, Floats], patients: Patients = None
) -> dict[str, dict[str, float]]:
    """Each pair `a_vs_b`, with its p also corrected for the number of pairs."""
    placements = {name: _placements(outcome, risk) for name, risk in risks.items()}
    pairs = {
        f"{a}_vs_{b}": _compare(outcome, placements[a] - placements[b], patients) for a, b in combinations(risks, 2)
    }
    corrected = holm([pair.p for pair in pairs.values()])
    return {name: pair._asdict() | {"p_holm": p} for (name, pair), p in zip(pairs.items(), corrected, strict=True)}


def holm(p_values: Sequence[float]) -> Floats:
    """The chance that any true null has a corrected p below 0.05 is at most 5%, however the tests are related."""
    order = np.argsort(p_values)
    ascending = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.asarray(ascending.clip(max=1)[order.argsort()])


def _compare(outcome: Outcomes, gains: Floats, patients: Patients) -> Comparison:
    return against_zero(float(gains[outcome == 1].mean()), standard_error(gains, patients, outcome))


def _placements(outcome: Outcomes, risk: Floats) -> Floats:
    """For each row, the share of the other outcome's rows that it is ranked rightly against. A tie counts as half."""
    event, placements = outcome == 1, np.empty(len(risk))
    placements[event] = shares_below(risk[event], risk[~event])
    placements[~event] = 1 - shares_below(risk[~event], risk[event])
    return placements

"""Two models on the same patients: their Brier scores, and whom one reclassifies against the other."""

import numpy as np

from qhealth.evaluation.means import Comparison, against_zero, among, standard_error
from qhealth.evaluation.ranking import Floats, Outcomes, Patients


def brier_difference(outcome: Outcomes, first: Floats, second: Floats, patients: Patients = None) -> Comparison:
    """The first score minus the second: below zero, the first model is the better."""
    return _mean_against_zero((first - outcome) ** 2 - (second - outcome) ** 2, patients)


def reclassification(
    outcome: Outcomes, first: Floats, second: Floats, patients: Patients = None
) -> dict[str, Comparison]:
    """The net reclassification improvement of the first model over the second, and its two parts.

    Give each row's risk category for the categorical NRI, or its risk for the continuous one.
    """
    event = outcome == 1
    right_way = np.sign(first - second) * np.where(event, 1, -1)
    events, others = (_mean_against_zero(right_way[rows], among(patients, rows)) for rows in (event, ~event))
    total = against_zero(events.difference + others.difference, standard_error(right_way, patients, outcome))
    return {"nri": total, "nri_events": events, "nri_non_events": others}


def _mean_against_zero(values: Floats, patients: Patients) -> Comparison:
    return against_zero(float(values.mean()), standard_error(values, patients))

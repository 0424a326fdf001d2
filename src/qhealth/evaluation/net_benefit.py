"""Decision curves: what acting on a model gains, for someone who would act at a given risk."""

import numpy as np
import pandas as pd

from qhealth.evaluation.disclosure import is_small
from qhealth.evaluation.means import mean
from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients

THRESHOLDS = np.arange(1, 100) / 100


def net_benefit(outcome: Outcomes, risk: Floats, threshold: float, patients: Patients = None) -> Estimate:
    """True alarms a row, less false ones weighted by the threshold's odds. A risk of 1 throughout treats everyone."""
    worth = np.where(outcome == 1, 1, -threshold / (1 - threshold))
    return mean(np.where(risk >= threshold, worth, 0), patients)


def decision_curve(outcome: Outcomes, risk: Floats, patients: Patients = None) -> pd.DataFrame:
    """A threshold that only a handful of rows reach is left out, since its point would tell their outcomes."""
    points = [
        (threshold, *net_benefit(outcome, risk, threshold, patients))
        for threshold in THRESHOLDS
        if not is_small(int((risk >= threshold).sum()))
    ]
    return pd.DataFrame(points, columns=["threshold", "net_benefit", "net_benefit_low", "net_benefit_high"])

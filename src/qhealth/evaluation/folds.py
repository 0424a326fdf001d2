"""Means and differences over repeated cross-validation, whose folds share most of their training rows."""

from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from qhealth.evaluation.mcnemar import POWER
from qhealth.evaluation.means import LEVEL
from qhealth.evaluation.ranking import Estimate, Floats
from qhealth.evaluation.verdict import Verdict, verdict_from


class FoldMean(NamedTuple):
    """`p` is two-sided, against zero. `detectable` is the smallest true mean that the test has 80% power for."""

    value: float
    low: float
    high: float
    p: float
    detectable: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.low, self.high)


def fold_mean(scores: Floats, folds: int) -> FoldMean:
    """Nadeau and Bengio's corrected t. `scores` has a value for each fold of each repeat of k-fold validation.

    Its second term stays however many repeats there are: they bring no new patients.
    """
    mean, freedom = float(scores.mean()), len(scores) - 1
    error = float(np.sqrt(scores.var(ddof=1) * (1 / len(scores) + 1 / (folds - 1))))
    margin = student.ppf(1 - LEVEL / 2, freedom) * error
    p = 2 * student.sf(abs(mean) / error, freedom) if error else float(mean == 0)
    return FoldMean(mean, mean - margin, mean + margin, p, margin + student.ppf(POWER, freedom) * error)


def verdict(scores: Floats, rivals: list[Floats], folds: int, contenders: int) -> Verdict:
    leads = [fold_mean(scores - rival, folds) for rival in rivals]
    return verdict_from([(lead.value, lead.p) for lead in leads], contenders)

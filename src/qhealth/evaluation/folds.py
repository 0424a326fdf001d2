"""Means and differences over repeated cross-validation, whose folds share most of their training rows."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import t as student

from qhealth.evaluation.mcnemar import POWER
from qhealth.evaluation.ranking import Floats

Verdict = Literal["helps", "worse", "no evidence that it helps"]

_LEVEL = 0.05


class FoldMean(NamedTuple):
    """`p` is two-sided, against zero. `detectable` is the smallest true mean that the test has 80% power for."""

    value: float
    low: float
    high: float
    p: float
    detectable: float


def fold_mean(scores: Floats, folds: int) -> FoldMean:
    """Nadeau and Bengio's corrected t. `scores` has a value for each fold of each repeat of k-fold validation.

    Its second term stays however many repeats there are: they bring no new patients.
    """
    mean, freedom = float(scores.mean()), len(scores) - 1
    error = float(np.sqrt(scores.var(ddof=1) * (1 / len(scores) + 1 / (folds - 1))))
    margin = student.ppf(1 - _LEVEL / 2, freedom) * error
    p = 2 * student.sf(abs(mean) / error, freedom) if error else float(mean == 0)
    return FoldMean(mean, mean - margin, mean + margin, p, margin + student.ppf(POWER, freedom) * error)


def verdict(scores: Floats, rivals: list[Floats], folds: int, contenders: int) -> Verdict:
    """A model helps if it beats every rival, and is worse if any rival beats it.

    Each claim is corrected, by Bonferroni's rule, for the chances that it had: one for each of the `contenders` to
    help, and one for each pair of a contender and a rival to be worse.
    """
    leads = [fold_mean(scores - rival, folds) for rival in rivals]
    if all(lead.value > 0 and lead.p * contenders < _LEVEL for lead in leads):
        return "helps"
    if any(lead.value < 0 and lead.p * contenders * len(rivals) < _LEVEL for lead in leads):
        return "worse"
    return "no evidence that it helps"

"""Whether a factor goes with the outcome, from their 2x2 table."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2_contingency, fisher_exact

from qhealth.evaluation.means import Z
from qhealth.evaluation.ranking import Outcomes


def two_by_two(exposed: NDArray[np.bool_], outcome: Outcomes) -> NDArray[np.int64]:
    """Rows: exposed, then not. Columns: with the outcome, then without."""
    return np.bincount(2 * ~exposed + (outcome == 0), minlength=4).reshape(2, 2)


def association(counts: NDArray[np.int64]) -> dict[str, float]:
    """The relative risk with Katz's 95% interval, Pearson's `p`, and beside it Yates's and Fisher's.

    If a cell is empty, half a patient is added to every cell for the relative risk, and for it alone.
    """
    cells = counts + 0.5 * (counts == 0).any()
    events, patients = cells[:, 0], cells.sum(axis=1)
    ratio = events[0] / patients[0] / (events[1] / patients[1])
    margin = np.exp(Z * np.sqrt((1 / events - 1 / patients).sum()))
    testable = counts.sum(axis=0).all() and counts.sum(axis=1).all()
    return {
        "relative_risk": ratio,
        "relative_risk_low": ratio / margin,
        "relative_risk_high": ratio * margin,
        "p": chi2_contingency(counts, correction=False).pvalue if testable else 1.0,
        "p_yates": chi2_contingency(counts, correction=True).pvalue if testable else 1.0,
        "p_fisher": fisher_exact(counts).pvalue,
    }

"""Curves that may go into git: fixed grids and large groups, never a point for each patient."""

import numpy as np
import pandas as pd

from qhealth.evaluation.ranking import Floats, Outcomes, Ranking

_GRID = np.arange(51) / 50
_GROUPS = 10
# A group is reported only with this many patients of each outcome, or its rate would describe a handful of people.
SMALLEST_CELL = 5


def roc_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    return pd.DataFrame({"false_positive_rate": _GRID, "sensitivity": Ranking(outcome, risk).sensitivity_at(_GRID)})


def precision_recall_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    """Precision at the highest threshold that reaches each recall."""
    false_alarms, found = (counts.cumsum() for counts in Ranking(outcome, risk).counts())
    reached = np.searchsorted(found / found[-1], _GRID[1:])
    curve = pd.DataFrame({"recall": _GRID[1:], "precision": (found / (found + false_alarms))[reached]})
    return curve[found[reached] >= SMALLEST_CELL]


def calibration_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    """Mean risk and event rate by tenth of risk. Equal risks share a group, and small groups join a neighbour."""
    tenth = np.searchsorted(np.quantile(risk, np.arange(1, _GROUPS) / _GROUPS), risk)
    groups: list[list[int]] = [[]]
    for next_tenth in range(_GROUPS):
        groups[-1].append(next_tenth)
        if np.bincount(outcome[np.isin(tenth, groups[-1])], minlength=2).min() >= SMALLEST_CELL:
            groups.append([])
    leftover = groups.pop()
    if groups:
        groups[-1] += leftover
    members = [np.isin(tenth, group) for group in groups]
    return pd.DataFrame([(risk[rows].mean(), outcome[rows].mean()) for rows in members], columns=["risk", "observed"])

"""Curves that may go into git: fixed grids and large groups, never a point for each patient."""

import numpy as np
import pandas as pd

from qhealth.evaluation.disclosure import SMALLEST_CELL
from qhealth.evaluation.means import Mask
from qhealth.evaluation.ranking import Floats, Outcomes, Ranking

_GRID = np.arange(51) / 50
_GROUPS = 10


def roc_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    return pd.DataFrame({"false_positive_rate": _GRID, "sensitivity": Ranking(outcome, risk).sensitivity_at(_GRID)})


def precision_recall_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    """Precision at the highest threshold that reaches each recall."""
    false_alarms, found = (counts.cumsum() for counts in Ranking(outcome, risk).counts())
    reached = np.searchsorted(found / found[-1], _GRID[1:])
    curve = pd.DataFrame({"recall": _GRID[1:], "precision": (found / (found + false_alarms))[reached]})
    return curve[found[reached] >= SMALLEST_CELL]


def calibration_curve(outcome: Outcomes, risk: Floats) -> pd.DataFrame:
    """Mean risk and event rate by tenth of risk. A smaller group's rate would describe a handful of people."""
    points = [(risk[rows].mean(), outcome[rows].mean()) for rows in risk_groups(risk, outcome)]
    return pd.DataFrame(points, columns=["risk", "observed"])


def risk_groups(risk: Floats, events: Floats | Outcomes) -> list[Mask]:
    """Tenths of risk. Equal risks share a group, and one with too few `events` or non-events joins a neighbour."""
    tenth = np.searchsorted(np.quantile(risk, np.arange(1, _GROUPS) / _GROUPS), risk)
    groups: list[list[int]] = [[]]
    for next_tenth in range(_GROUPS):
        groups[-1].append(next_tenth)
        in_group = events[np.isin(tenth, groups[-1])]
        if min(in_group.sum(), len(in_group) - in_group.sum()) >= SMALLEST_CELL:
            groups.append([])
    leftover = groups.pop()
    if groups:
        groups[-1] += leftover
    return [np.isin(tenth, group) for group in groups]

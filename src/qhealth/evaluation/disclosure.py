"""What may go into git: no count that describes a handful of patients, whether stated or left to subtraction."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from qhealth.evaluation.means import Mask
from qhealth.evaluation.ranking import Outcomes, Patients

SMALLEST_CELL = 5
# A value that fewer patients have is not named: the text itself could point to one of them.
_FEWEST_TO_NAME = 10
_UNKNOWN, _OTHER = "unknown", "other"


def is_small(count: int) -> bool:
    return 0 < count < SMALLEST_CELL


def fewest_of_an_outcome(rows: Mask, outcome: Outcomes, patients: Patients = None) -> int:
    """The patients in these rows with the outcome, or those without it if they are fewer."""
    return min(_patients_in(rows & (outcome == label), patients) for label in (0, 1))


def pooled_groups(values: pd.Series, outcome: Outcomes, patients: Patients = None) -> dict[str, Mask]:
    """Divide all the rows by a categorical's values, into groups with enough patients of each outcome.

    Small groups are pooled and not dropped, because the totals would give a dropped group's counts away.
    With fewer than two groups left there is nothing to report, and none is returned.
    """
    groups = {str(level): (values == level).to_numpy() for level in values.cat.categories}
    groups[_UNKNOWN] = groups.get(_UNKNOWN, False) | values.isna().to_numpy()
    groups = {name: rows for name, rows in groups.items() if rows.any()}
    fewest = {name: fewest_of_an_outcome(rows, outcome, patients) for name, rows in groups.items()}
    pool = [name for name in groups if fewest[name] < SMALLEST_CELL]
    kept = {name: rows for name, rows in groups.items() if name not in pool}

    def rows_of_pool() -> Mask:
        return np.asarray(np.any([groups[name] for name in pool], axis=0))

    if pool and kept and fewest_of_an_outcome(rows_of_pool(), outcome, patients) < SMALLEST_CELL:
        # A few unknowns change the largest group least, and a rare value is best kept with the next rarest.
        pool.insert(0, (max if pool == [_UNKNOWN] else min)(kept, key=lambda name: kept[name].sum()))
        del kept[pool[0]]
    if pool:
        named = [name for name in pool if name == _UNKNOWN or _patients_in(groups[name], patients) >= _FEWEST_TO_NAME]
        label = " or ".join(dict.fromkeys(named if named == pool else [*named, _OTHER]))
        kept[label] = kept.get(label, False) | rows_of_pool()
    # In the order of the values, which may have one.
    ordered = sorted(kept.items(), key=lambda group: [not (group[1] & rows).any() for rows in groups.values()])
    return dict(ordered) if len(kept) > 1 else {}


def without_small_steps(flow: Mapping[str, int]) -> dict[str, int]:
    """Join each step of selection that excludes a handful of stays to the next step, or else to the one before."""
    steps: list[tuple[str, int]] = []

    def last_is_small() -> bool:
        return len(steps) > 1 and is_small(steps[-2][1] - steps[-1][1])

    for name, left in flow.items():
        steps.append((f"{steps.pop()[0]} and {name}" if last_is_small() else name, left))
    while last_is_small():
        name, left = steps.pop()
        steps.append((f"{steps.pop()[0]} and {name}", left))
    return dict(steps)


def _patients_in(rows: Mask, patients: Patients) -> int:
    return int(rows.sum()) if patients is None else len(np.unique(patients[rows]))

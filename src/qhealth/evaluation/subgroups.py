"""How a model does within groups of patients, and how far the groups differ."""

from collections.abc import Callable, Collection, Sequence
from itertools import permutations
from math import comb, hypot
from statistics import NormalDist

from qhealth.evaluation.delong import auroc
from qhealth.evaluation.disclosure import is_small
from qhealth.evaluation.means import LEVEL, UNDEFINED, Mask, among, flattened, mean, proportion
from qhealth.evaluation.ranking import Estimate, Floats, Outcomes, Patients

# With fewer patients of either outcome, a group's intervals fall well short of 95%.
FEWEST_TO_MEASURE = 10


def group_metrics(outcome: Outcomes, risk: Floats, threshold: float, patients: Patients = None) -> dict[str, float]:
    """From one group's rows. A rate is NaN if the model is right, or wrong, about only a handful of them."""
    estimates = {"auroc": auroc(outcome, risk, patients), "brier": mean((risk - outcome) ** 2, patients)}
    right = (risk >= threshold) == outcome
    for name, rows in {"sensitivity": outcome == 1, "specificity": outcome == 0}.items():
        small = is_small(right[rows].sum()) or is_small((~right[rows]).sum())
        estimates[name] = UNDEFINED if small else proportion(right[rows], among(patients, rows))
    return {"stays": len(outcome), "events": int(outcome.sum()), "mean_risk": float(risk.mean())} | flattened(estimates)


def fairness(
    outcome: Outcomes, risk: Floats, threshold: float, groups: Collection[Mask], patients: Patients = None
) -> dict[str, float]:
    """The largest difference between two groups: in either error rate, in the share flagged, and in calibration."""
    flagged = risk >= threshold

    def flagged_share(within: Mask | bool) -> Callable[[Mask, float], Estimate]:
        return lambda rows, z: proportion(flagged[rows & within], among(patients, rows & within), z)

    def mean_of(values: Floats) -> Callable[[Mask, float], Estimate]:
        return lambda rows, z: mean(values[rows], among(patients, rows), z)

    measures = {
        "equalised_odds": [flagged_share(outcome == 1), flagged_share(outcome == 0)],
        "demographic_parity": [flagged_share(True)],
        "brier_gap": [mean_of((risk - outcome) ** 2)],
        "bias_gap": [mean_of(risk - outcome)],
    }
    return flattened({name: _largest_gap(parts, groups) for name, parts in measures.items()})


def _largest_gap(measures: Sequence[Callable[[Mask, float], Estimate]], groups: Collection[Mask]) -> Estimate:
    """Newcombe's intervals for all the differences at once, by Bonferroni's rule, bound the largest of them.

    A bootstrap would not do: the largest gap is above zero in every resample, even where the groups are alike.
    """
    z = NormalDist().inv_cdf(1 - LEVEL / (2 * len(measures) * comb(len(groups), 2)))
    gaps = [
        (
            gap := first.value - second.value,
            gap - hypot(first.value - first.low, second.high - second.value),
            gap + hypot(first.high - first.value, second.value - second.low),
        )
        for measure in measures
        for first, second in permutations([measure(rows, z) for rows in groups], 2)
    ]
    return Estimate(*(max(0.0, *bounds) for bounds in zip(*gaps, strict=True)))

"""The rule by which every study decides whether a quantum model helps."""

from collections.abc import Sequence
from typing import Literal

from qhealth.evaluation.means import LEVEL

Verdict = Literal["helps", "worse", "no evidence that it helps"]


def verdict_from(leads: Sequence[tuple[float, float]], contenders: int) -> Verdict:
    """A model helps if it beats every rival, and is worse if any rival beats it. Each lead comes with its p.

    Each claim is corrected, by Bonferroni's rule, for the chances that it had: one for each of the `contenders` to
    help, and one for each pair of a contender and a rival to be worse.
    """
    if all(lead > 0 and p * contenders < LEVEL for lead, p in leads):
        return "helps"
    if any(lead < 0 and p * contenders * len(leads) < LEVEL for lead, p in leads):
        return "worse"
    return "no evidence that it helps"

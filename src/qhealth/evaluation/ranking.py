"""How well risks rank patients: AUROC and average precision, with bootstrap intervals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Outcomes = NDArray[np.int64]
# Whose each row is. None says that no patient has more than one.
Patients = NDArray[np.int64] | None


def if_repeated(ids: ArrayLike) -> Patients:
    ids = np.asarray(ids)
    return ids if len(np.unique(ids)) < len(ids) else None


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Ranking:
    """Risks sorted once. A resample is then only a count for each row, and needs no sorting of its own."""

    def __init__(self, outcome: Outcomes, risk: Floats) -> None:
        if outcome.min() == outcome.max():
            raise ValueError("Ranking needs patients with the outcome and patients without it.")
        _, rank = np.unique(-risk, return_inverse=True)
        # Neighbouring risks that no event has act as one in every curve and area, and most risks are such.
        has_event = np.bincount(rank, outcome) > 0
        step = np.r_[0, (has_event[1:] | has_event[:-1]).cumsum()]
        self._cells = 2 * step[rank] + outcome
        self._n_cells = 2 * (step[-1] + 1)

    def counts(self, rows: NDArray[np.int64] | slice = slice(None)) -> tuple[Floats, Floats]:
        """Non-events and events at each step of risk, highest risk first."""
        counts = np.bincount(self._cells[rows], minlength=self._n_cells).astype(float)
        return counts[::2], counts[1::2]

    def sensitivity_at(self, false_positive_rates: Floats) -> Floats:
        """Read off the ROC curve, which is straight across tied risks."""
        false_alarms, found = (np.r_[0, counts.cumsum()] / counts.sum() for counts in self.counts())
        return np.asarray(np.interp(false_positive_rates, false_alarms, found))

    def areas(self, rows: NDArray[np.int64] | slice = slice(None)) -> tuple[float, float]:
        """AUROC and average precision of these rows; NaN if they have one outcome only."""
        non_events, events = self.counts(rows)
        false_alarms, found = non_events.cumsum(), events.cumsum()
        if not (false_alarms[-1] and found[-1]):
            return np.nan, np.nan
        auroc = (non_events * (found - events / 2)).sum() / (false_alarms[-1] * found[-1])
        return auroc, (events * found / np.maximum(found + false_alarms, 1)).sum() / found[-1]


def ranking_estimates(
    outcome: Outcomes,
    risk: Floats,
    resamples: int,
    rng: np.random.Generator,
    *,
    stratified: bool = False,
    patients: Patients = None,
) -> dict[str, Estimate]:
    """`auroc` and `auprc`, with 95% percentile intervals over resampled patients."""
    ranking = Ranking(outcome, risk)
    draws = resampled_rows(outcome, resamples, rng, stratified=stratified, patients=patients)
    low, high = np.nanquantile([ranking.areas(rows) for rows in draws], [0.025, 0.975], axis=0)
    return dict(zip(("auroc", "auprc"), map(Estimate, ranking.areas(), low, high, strict=True), strict=True))


def resampled_rows(
    outcome: Outcomes, resamples: int, rng: np.random.Generator, *, stratified: bool = False, patients: Patients = None
) -> Iterator[NDArray[np.int64]]:
    """Draw patients with replacement, each with all their rows.

    A stratified resample keeps the number of patients with an event, which matters when there are few.
    """
    owner = np.arange(len(outcome)) if patients is None else np.unique(patients, return_inverse=True)[1]
    had_event = np.bincount(owner, outcome) > 0
    strata = [np.flatnonzero(had_event == label) for label in (0, 1)]
    for _ in range(resamples):
        if stratified:
            drawn = np.concatenate([members[rng.integers(len(members), size=len(members))] for members in strata])
        else:
            drawn = rng.integers(len(had_event), size=len(had_event))
        if patients is not None:
            drawn = np.repeat(np.arange(len(owner)), np.bincount(drawn, minlength=len(had_event))[owner])
        yield drawn

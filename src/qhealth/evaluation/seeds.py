"""Scores of a model that was trained from several seeds, with intervals over both the patients and the seeds."""

from itertools import chain

import numpy as np
from scipy.stats import t as student

from qhealth.evaluation.means import LEVEL
from qhealth.evaluation.ranking import Floats, Outcomes, Patients, Ranking, resampled_rows

SCORES = ("auroc", "auprc", "brier")


def resampled_scores(outcome: Outcomes, risk: Floats, resamples: int, seed: int, patients: Patients = None) -> Floats:
    """`SCORES` in columns. Row 0 is of the patients themselves, and each later row of one stratified resample.

    The same seed and outcomes give the same resamples, so two models' arrays subtract to paired differences.
    """
    ranking, errors, rng = Ranking(outcome, risk), (risk - outcome) ** 2, np.random.default_rng(seed)
    samples = chain(
        [np.arange(len(outcome))], resampled_rows(outcome, resamples, rng, stratified=True, patients=patients)
    )
    return np.array([(*ranking.areas(rows), errors[rows].mean()) for rows in samples])


def seed_mean(scores: Floats) -> tuple[float, float, float, float]:
    """The mean over seeds, its 95% interval, and a two-sided p against zero.

    `scores` has a row for each seed, holding one column of `resampled_scores`. The patients' variance is the
    bootstrap's; the seeds' is added to it, with Satterthwaite's degrees of freedom. One seed adds none.
    """
    seeds, mean = len(scores), float(scores[:, 0].mean())
    of_seeds = scores[:, 0].var(ddof=1) / seeds if seeds > 1 else 0.0
    variance = scores[:, 1:].mean(axis=0).var(ddof=1) + of_seeds
    if not variance:
        return mean, mean, mean, float(mean == 0)
    freedom = (seeds - 1) * (variance / of_seeds) ** 2 if of_seeds else np.inf
    margin = student.ppf(1 - LEVEL / 2, freedom) * variance**0.5
    return mean, mean - margin, mean + margin, 2 * student.sf(abs(mean) / variance**0.5, freedom)

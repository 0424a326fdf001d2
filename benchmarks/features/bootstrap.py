"""95% percentile intervals of AUROC and average precision, from 1,000 resamples."""

from pathlib import Path

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Sample, Work

RESAMPLES = 1000
_MOST_ROWS_DRAWN = 20_000_000


def patients(rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    risk = rng.beta(0.6, 5, rows)
    return (rng.random(rows) < risk).astype(np.int64), risk


def ours(rows: int, _: Path) -> Work:
    from qhealth.evaluation.ranking import ranking_estimates

    outcome, risk = patients(rows)

    def work() -> Done:
        estimates = ranking_estimates(outcome, risk, RESAMPLES, np.random.default_rng(1))
        return Done(np.array([[estimate.low, estimate.high] for estimate in estimates.values()]))

    return work


def with_scikit_learn(rows: int, _: Path) -> Work:
    from sklearn.metrics import average_precision_score, roc_auc_score

    outcome, risk = patients(rows)

    def work() -> Done:
        rng, areas = np.random.default_rng(1), []
        sample = Sample(min(RESAMPLES, _MOST_ROWS_DRAWN // rows), RESAMPLES)
        for _ in range(sample.done):
            drawn = rng.integers(rows, size=rows)
            areas.append([area(outcome[drawn], risk[drawn]) for area in (roc_auc_score, average_precision_score)])
        return Done(np.quantile(areas, [0.025, 0.975], axis=0).T, sample.skipped())

    return work


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    """The draws are the same, so only a peer that stops early may differ."""
    gaps = np.abs(our - their)
    return (gaps < 0.15 * np.diff(our)).all(), f"bounds within {gaps.max():.0e}"


FEATURE = Feature("Bootstrap", 7_600, Contender(ours), {"scikit-learn": Contender(with_scikit_learn)}, check)

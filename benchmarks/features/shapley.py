"""Kernel SHAP of a small network with 50 features, against 16 background rows, for the same number of predictions."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Sample, Work

WIDTH, BACKGROUND = 50, 16
# As many as qhealth draws for each background row.
COALITIONS = 6 * WIDTH
_MOST_ROWS = 200


def problem(rows: int) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray, np.ndarray]:
    """The model, the background rows, and the rows to explain."""
    rng = np.random.default_rng(0)
    first, second, background, explained = (
        rng.standard_normal(shape, np.float32) for shape in ((WIDTH, 32), 32, (BACKGROUND, WIDTH), (rows, WIDTH))
    )
    first /= np.sqrt(WIDTH)
    return lambda features: np.tanh(features @ first) @ second, background, explained


def ours(rows: int, _: Path) -> Work:
    from qhealth.evaluation.shapley import kernel_shap

    predict, background, explained = problem(rows)
    backgrounds = np.broadcast_to(background, (rows, *background.shape))
    return lambda: Done(kernel_shap(predict, explained, backgrounds, np.arange(WIDTH), np.random.default_rng(1)))


def with_shap(rows: int, _: Path) -> Work:
    from shap import KernelExplainer

    predict, background, explained = problem(rows)

    def work() -> Done:
        explainer = KernelExplainer(predict, background)
        sample = Sample(min(rows, _MOST_ROWS), rows)
        values = explainer.shap_values(explained[: sample.done], nsamples=COALITIONS, l1_reg=False, silent=True)
        return Done(values, sample.skipped())

    return work


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    """Each draws its own coalitions."""
    difference = np.linalg.norm(our[: len(their)] - their) / np.linalg.norm(their)
    return difference < 0.2, f"values within {difference:.0%}"


FEATURE = Feature("Kernel SHAP", 200, Contender(ours), {"shap": Contender(with_shap)}, check)

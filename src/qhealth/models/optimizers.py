"""Five libraries' optimisers on one budget of loss evaluations."""

import warnings
from collections.abc import Callable
from contextlib import suppress

import nlopt
import numpy as np
from qiskit_machine_learning.optimizers import SPSA
from qiskit_machine_learning.utils import algorithm_globals
from scipy.optimize import minimize

from qhealth.models.estimator import Floats
from qhealth.models.leak_settings import Optimizer
from qhealth.models.qnn_loss import BudgetSpent, QnnLoss

with warnings.catch_warnings(action="ignore"):  # about plotting, if Matplotlib is absent
    import cma

# Called with the point that the optimiser would return if it were stopped now.
Report = Callable[[Floats], None]

# Radians: the spread of the first population of CMA-ES, and the first step of COBYLA.
_FIRST_SPREAD = 0.5
_FIRST_STEP = 2.0
# Below this, COBYLA's steps would compare shot noise alone.
_LAST_STEP = 0.05
# BFGS and SLSQP first step by the gradient itself. That of the mean loss is so small that shots would hide the gain.
_MAGNIFICATION = 100


def optimise(optimizer: Optimizer, loss: QnnLoss, start: Floats) -> list[tuple[int, Floats]]:
    """Each point that the optimiser held, with the evaluations spent by then.

    Shot noise makes line searches and trust regions give up early. An optimiser that stops therefore starts again
    from where it is, so that every run spends its whole budget.
    """
    path = [(0, start)]
    with suppress(BudgetSpent):
        while True:
            _METHODS[optimizer](loss, path[-1][1].copy(), lambda point: path.append((loss.spent, point.copy())))
    return path


def _bfgs(loss: QnnLoss, start: Floats, report: Report) -> None:
    _scipy("BFGS", loss, loss.gradient, start, report)


def _slsqp(loss: QnnLoss, start: Floats, report: Report) -> None:
    # It asks for a gradient at each point that it accepts, whereas its callback gets untried ones.
    def gradient(point: Floats) -> Floats:
        report(point)
        return loss.gradient(point)

    _scipy("SLSQP", loss, gradient, start, None)


def _scipy(
    method: str, loss: QnnLoss, gradient: Callable[[Floats], Floats], start: Floats, report: Report | None
) -> None:
    minimize(
        lambda point: _MAGNIFICATION * loss(point),
        start,
        jac=lambda point: _MAGNIFICATION * gradient(point),
        method=method,
        callback=report,
    )


def _cma(loss: QnnLoss, start: Floats, report: Report) -> None:
    # A seed of NaN keeps it away from NumPy's global generator.
    options = {"seed": np.nan, "randn": lambda *shape: loss.rng.standard_normal(shape), "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(start, _FIRST_SPREAD, options)
    while True:
        points = strategy.ask()
        strategy.tell(points, [loss(point) for point in points])
        report(strategy.mean)


def _cobyla(loss: QnnLoss, start: Floats, report: Report) -> None:
    """NLopt's: SciPy's is written in Python, and spends longer on a step than ten evaluations take."""
    lowest = np.inf

    def objective(point: Floats, _: Floats) -> float:
        nonlocal lowest
        if (value := loss(point)) < lowest:
            lowest = value
            report(point)
        return value

    if loss.spent == loss.budget:
        raise BudgetSpent
    search = nlopt.opt(nlopt.LN_COBYLA, len(start))
    search.set_min_objective(objective)
    search.set_initial_step(_FIRST_STEP)
    search.set_xtol_abs(_LAST_STEP)
    search.set_maxeval(loss.budget - loss.spent)
    with suppress(nlopt.RoundoffLimited):
        search.optimize(start)


def _spsa(loss: QnnLoss, start: Floats, report: Report) -> None:
    def after_step(_: int, point: Floats, *__: object) -> bool:
        report(point)
        return False

    # SPSA draws from this generator and takes no other.
    algorithm_globals.random_seed = int(loss.rng.integers(2**31))
    # Its `callback` would spend an evaluation on every step.
    SPSA(maxiter=loss.budget, termination_checker=after_step).minimize(lambda point: loss(np.asarray(point)), start)


_METHODS: dict[Optimizer, Callable[[QnnLoss, Floats, Report], None]] = {
    "bfgs": _bfgs,
    "slsqp": _slsqp,
    "cma": _cma,
    "cobyla": _cobyla,
    "spsa": _spsa,
}

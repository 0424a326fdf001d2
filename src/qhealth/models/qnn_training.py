"""Training the leak paper's circuits, once or many times over."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from qhealth.models.estimator import Floats, Rows
from qhealth.models.leak_settings import QnnDesign, QnnSettings
from qhealth.models.optimizers import optimise
from qhealth.models.phases import phase_range, to_phases
from qhealth.models.qnn import NoisyCircuit, Qnn, simulator_of
from qhealth.models.qnn_loss import QnnLoss
from qhealth.models.qnn_rows import expectations_of
from qhealth.progress import track

_CURVE_STEPS = 40


class Run(NamedTuple):
    """`losses` are exact training losses of the optimiser's point, after each number of `evaluations`."""

    model: Qnn
    evaluations: Floats
    losses: Floats


def qnn_loss(
    circuit: NoisyCircuit, design: QnnDesign, inputs: Floats, outcome: Floats, settings: QnnSettings, seed: list[int]
) -> QnnLoss:
    # Single precision is faster, and its error is far below that of the shots.
    distinct, row = np.unique(inputs.astype(np.float32 if settings.shots else np.float64), axis=0, return_inverse=True)
    return QnnLoss(
        expectations_of(circuit, distinct),
        row,
        outcome,
        n_angles=len(simulator_of(circuit).weight_params),
        fitted_link=design.fitted_link,
        calibration_weight=settings.calibration_weight if design.calibration_aware else 0,
        shots=settings.shots,
        budget=settings.evaluations,
        rng=np.random.default_rng(seed),
    )


def fit_qnn(train: Rows, design: QnnDesign, depth: int, settings: QnnSettings, seed: list[int]) -> Run:
    phases = phase_range(train.features, settings.number_span)
    circuit = NoisyCircuit(ansatz=design.ansatz, qubits=phases.shape[1], depth=depth, gate_error=settings.gate_error)
    loss = qnn_loss(circuit, design, to_phases(train.features, phases), train.outcome.astype(float), settings, seed)
    spent, points = zip(*optimise(design.optimizer, loss, loss.start()), strict=True)
    grid = np.unique(np.linspace(0, loss.spent, _CURVE_STEPS + 1).round())
    losses = np.array([loss.exact(points[index]) for index in np.searchsorted(spent, grid, "right") - 1])
    return Run(Qnn(circuit, phases, points[-1][: loss.n_angles], np.array(loss.link(points[-1]))), grid, losses)


def fit_qnns(
    train: Rows, designs: Mapping[str, QnnDesign], runs: int, depth: int, settings: QnnSettings, seed: int
) -> dict[str, list[Run]]:
    """Every design's runs, over all cores. Run k of an ansatz starts from the same angles for every optimiser."""
    jobs = [
        delayed(fit_qnn)(train, design, depth, settings, [seed, run])
        for design in designs.values()
        for run in range(runs)
    ]
    done = list(track(Parallel(n_jobs=-1, return_as="generator")(jobs), "Training circuits", len(jobs)))
    return {name: done[index * runs : (index + 1) * runs] for index, name in enumerate(designs)}

"""Experiment: barren plateaus, measured as the variance of the circuit's gradients over random angles."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.evaluation.entanglement import entanglement_entropy
from qhealth.models.settings import CircuitSettings, Depth
from qhealth.quantum.circuits import icu_circuit, input_gain
from qhealth.quantum.engine.simulator import Simulator
from qhealth.studies.icu.experiments.ablation_params import GradientSettings
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts
from qhealth.studies.stage import Seed, param, run
from qhealth.studies.sweep import run_tasks

_Z_95 = 1.96


class Probe(NamedTuple):
    circuit: CircuitSettings
    latents: int
    draws: int
    seed: int


def main() -> None:
    grid, circuit = param("experiments.gradients", GradientSettings), param("icu.circuit", CircuitSettings)
    probe = Probe(circuit, param("icu.encoder.latent", int), grid.draws, param("seed", Seed))
    qubits, depth = circuit.qubits, param("model.depth", Depth)
    widths, depths = sorted({*grid.qubits, qubits}), sorted({*grid.depths, depth})
    shapes = list(product(widths, depths))
    table = pd.DataFrame(run_tasks("gradients", measure, shapes[::-1], probe)[::-1])
    logs = table.set_index(["qubits", "depth"])[["log2_variance", "error"]].T

    def factor(name: str, start: tuple[int, int], end: tuple[int, int], steps: int = 1) -> dict[str, float]:
        change = (logs[end].iloc[0] - logs[start].iloc[0]) / max(steps, 1)
        margin = _Z_95 * np.hypot(logs[end].iloc[1], logs[start].iloc[1]) / max(steps, 1) * (start != end)
        return {name: 2**change, f"{name}_low": 2 ** (change - margin), f"{name}_high": 2 ** (change + margin)}

    deeper = factor("deepest_over_default", (qubits, depth), (qubits, depths[-1]))
    wider = factor("factor_per_qubit", (widths[0], depth), (widths[-1], depth), widths[-1] - widths[0])
    stated = ["{:.2f} (95% CI {:.2f} to {:.2f})".format(*each.values()) for each in (deeper, wider)]
    margin = _Z_95 * table.pop("error")
    write_experiment(
        "gradients",
        title="Variance of the circuit's gradients, as a power of 2",
        source=CohortFacts.read(COHORT_FACTS).source,
        x="qubits",
        y="log2_variance",
        points=table.assign(
            low=table["log2_variance"] - margin,
            high=table["log2_variance"] + margin,
            series="depth " + table["depth"].astype(str),
        ),
        verdict=f"On {qubits} qubits, going from depth {depth} to {depths[-1]} multiplies the gradients' variance by "
        f"{stated[0]}. At depth {depth}, each qubit from {widths[0]} to {widths[-1]} multiplies it by {stated[1]}; "
        "a barren plateau would halve it.",
        metrics={"log2_variance": logs[qubits, depth].iloc[0]} | deeper | wider,
    )


def measure(shape: tuple[int, int], probe: Probe) -> dict[str, float]:
    """The variance of the slope of Z by an angle, averaged over qubits and angles, and the halves' entanglement.

    Each draw has angles from the whole circle, and normal inputs with the spread that training gives the latents.
    """
    (qubits, depth), (design, latents, draws, seed) = shape, probe
    try:
        circuit = icu_circuit(latents, qubits, depth, design.feature_map, entangle=design.entangle, seed=seed)
    except ValueError as error:
        raise InputError(str(error)) from error
    simulator, rng = Simulator(*circuit, threads=1), np.random.default_rng([seed, qubits, depth])
    spread = max(design.input_scales) * input_gain(design.feature_map, design.entangle) if design.input_scales else 1
    inputs, angles = rng.normal(0, spread, (draws, latents)), rng.uniform(-np.pi, np.pi, (draws, len(circuit.weights)))
    # Over a whole circle a slope's mean is zero, and so its variance is its mean square.
    squares = (simulator.jacobian(inputs, angles, input_gradients=False)[1] ** 2).mean(axis=(1, 2))
    return {
        "qubits": qubits,
        "depth": depth,
        "log2_variance": np.log2(squares.mean()),
        "error": squares.std(ddof=1) / np.sqrt(draws) / squares.mean() / np.log(2),
        "entropy": entanglement_entropy(simulator.states(inputs, angles), qubits // 2).mean(),
    }


if __name__ == "__main__":
    run(main)

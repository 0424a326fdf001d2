"""Stage: train the circuit alone, on principal components."""

from functools import partial

from qhealth.models.quantum_only import fit_quantum_only
from qhealth.models.settings import CircuitSettings, Depth, QuantumOnlySettings, Recipe
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    fit = partial(
        fit_quantum_only,
        settings=param("icu.quantum_only", QuantumOnlySettings),
        circuit=param("icu.circuit", CircuitSettings),
        depth=param("model.depth", Depth),
        recipe=param("icu.training", Recipe),
        seed=param("seed", Seed),
    )
    train_model("quantum_only", fit)


if __name__ == "__main__":
    run(main)

"""Experiment: the circuit's width, on the same latents."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    counts = param("experiments.qubits", list[int])
    variants = [Variant(count, {"icu.circuit.qubits": count}) for count in counts]
    run_ablation("qubits", "Qubits", variants, choose=True)


if __name__ == "__main__":
    run(main)

"""Experiment: the circuit's width, on the same latents."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    counts, seeds = param("experiments.qubits", list[int]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(count, {"icu.circuit.qubits": count}) for count in counts]
    write_ablation("qubits", "Qubits", compare(variants, seeds), seeds, choose=True)


if __name__ == "__main__":
    run(main)

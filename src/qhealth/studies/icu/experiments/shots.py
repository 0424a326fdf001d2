"""Experiment: the trained circuit read from a limited number of measurements."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    counts, seeds = param("experiments.shots", list[int]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(count, {"icu.circuit.device.shots": count}) for count in counts]
    variants.append(Variant("exact", {"icu.circuit.device.shots": None}))
    write_ablation("shots", "Shots for each patient", compare(variants, seeds), seeds)


if __name__ == "__main__":
    run(main)

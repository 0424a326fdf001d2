"""Experiment: the trained circuit read from a limited number of measurements."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    counts = param("experiments.shots", list[int])
    variants = [Variant(count, {"icu.circuit.device.shots": count}) for count in counts]
    variants.append(Variant("exact", {"icu.circuit.device.shots": None}))
    run_ablation("shots", "Shots for each patient", variants)


if __name__ == "__main__":
    run(main)

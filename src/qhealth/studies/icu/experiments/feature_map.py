"""Experiment: how the latents enter the circuit."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    maps = param("experiments.feature_map", list[str])
    variants = [Variant(name, {"icu.circuit.feature_map": name}) for name in maps]
    run_ablation("feature_map", "Feature map", variants, choose=True)


if __name__ == "__main__":
    run(main)

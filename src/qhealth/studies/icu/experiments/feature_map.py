"""Experiment: how the latents enter the circuit."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    maps, seeds = param("experiments.feature_map", list[str]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(name, {"icu.circuit.feature_map": name}) for name in maps]
    write_ablation("feature_map", "Feature map", compare(variants, seeds), seeds, choose=True)


if __name__ == "__main__":
    run(main)

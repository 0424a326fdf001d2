"""Experiment: the layers of trainable rotations in each cycle."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    depths, seeds = param("experiments.depth", list[int]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(depth, {"model.depth": depth}) for depth in depths]
    write_ablation("depth", "Circuit depth", compare(variants, seeds), seeds, choose=True)


if __name__ == "__main__":
    run(main)

"""Experiment: the layers of trainable rotations in each cycle."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    depths = param("experiments.depth", list[int])
    variants = [Variant(depth, {"model.depth": depth}) for depth in depths]
    run_ablation("depth", "Circuit depth", variants, choose=True)


if __name__ == "__main__":
    run(main)

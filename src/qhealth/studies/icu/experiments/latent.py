"""Experiment: the autoencoder's latent size, with the R² of its reconstruction."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    sizes, seeds = param("experiments.latent", list[int]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(size, {"icu.encoder.latent": size}) for size in sizes]
    write_ablation("latent", "Latent size", compare(variants, seeds), seeds, choose=True)


if __name__ == "__main__":
    run(main)

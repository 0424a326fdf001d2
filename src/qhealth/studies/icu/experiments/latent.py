"""Experiment: the autoencoder's latent size, with the R² of its reconstruction."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    sizes = param("experiments.latent", list[int])
    variants = [Variant(size, {"icu.encoder.latent": size}) for size in sizes]
    run_ablation("latent", "Latent size", variants, choose=True)


if __name__ == "__main__":
    run(main)

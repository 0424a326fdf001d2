"""Experiment: learning from fewer patients, with preprocessing and the encoder refitted on them alone."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    fractions, seeds = param("experiments.training_fraction", list[float]), param("experiments.ablation_seeds", Seeds)
    variants = [
        Variant(fraction, {"icu.training_fraction": fraction}, model)
        for model in ("hqml", "xgboost", "dnn")
        for fraction in fractions
    ]
    write_ablation("training_fraction", "Share of the training patients", compare(variants, seeds), seeds)


if __name__ == "__main__":
    run(main)

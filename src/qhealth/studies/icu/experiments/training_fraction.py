"""Experiment: learning from fewer patients, with preprocessing and the encoder refitted on them alone."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    fractions = param("experiments.training_fraction", list[float])
    variants = [
        Variant(fraction, {"icu.training_fraction": fraction}, model)
        for model in ("hqml", "xgboost", "dnn")
        for fraction in fractions
    ]
    run_ablation("training_fraction", "Share of the training patients", variants)


if __name__ == "__main__":
    run(main)

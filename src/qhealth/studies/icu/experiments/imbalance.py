"""Experiment: ways to handle the rarity of deaths, for HQML and XGBoost."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run


def main() -> None:
    strategies, seeds = param("experiments.imbalance", list[str]), param("experiments.ablation_seeds", Seeds)
    variants = [Variant(name, {"icu.imbalance": name}, model) for model in ("xgboost", "hqml") for name in strategies]
    write_ablation("imbalance", "Class imbalance", compare(variants, seeds), seeds, choose=True)


if __name__ == "__main__":
    run(main)

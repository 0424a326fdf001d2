"""Experiment: ways to handle the rarity of deaths, for HQML and XGBoost."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run


def main() -> None:
    strategies = param("experiments.imbalance", list[str])
    variants = [Variant(name, {"icu.imbalance": name}, model) for model in ("xgboost", "hqml") for name in strategies]
    run_ablation("imbalance", "Class imbalance", variants, choose=True)


if __name__ == "__main__":
    run(main)

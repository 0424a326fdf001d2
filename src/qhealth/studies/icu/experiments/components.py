"""Experiment: HQML with one part taken out at a time."""

from typing import Any

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.ablation_params import Component
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run

COMPONENTS: dict[Component, dict[str, Any]] = {
    "no_head": {"icu.hqml.head": 0},
    "no_pretraining": {"icu.encoder.epochs": 0},
    "random_encoding": {"icu.circuit.feature_map": "random"},
    "no_input_scaling": {"icu.circuit.input_scales": []},
    "no_recalibration": {"icu.calibration": "none"},
    "missingness_rule": {"icu.preprocess.max_missing": 0.2},
}


def main() -> None:
    names = param("experiments.components", list[Component])
    variants = [Variant("default", {}), *(Variant(name, COMPONENTS[name]) for name in names)]
    run_ablation("components", "Component ablation", variants)


if __name__ == "__main__":
    run(main)

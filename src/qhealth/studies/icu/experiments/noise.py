"""Experiment: the trained circuit under gate noise, with and without zero-noise extrapolation."""

from qhealth.studies.icu.experiments.ablation import write_ablation
from qhealth.studies.icu.experiments.ablation_params import Seeds
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run

_SERIES = {"hqml": {"icu.circuit.device.extrapolate": False}, "extrapolated": {"icu.circuit.device.extrapolate": True}}


def main() -> None:
    levels, seeds = param("experiments.noise", list[float]), param("experiments.ablation_seeds", Seeds)
    variants = [
        Variant(level, {"icu.circuit.device.noise": level} | changes, series=series)
        for series, changes in _SERIES.items()
        for level in levels
    ]
    variants += [Variant(level, {}, "xgboost") for level in levels]
    write_ablation("noise", "Error rate of each CNOT", compare(variants, seeds), seeds)


if __name__ == "__main__":
    run(main)

"""Experiment: the trained circuit under gate noise, with and without zero-noise extrapolation."""

from qhealth.studies.icu.experiments.ablation import run_ablation
from qhealth.studies.icu.experiments.variants import Variant
from qhealth.studies.stage import param, run

_SERIES = {"hqml": {"icu.circuit.device.extrapolate": False}, "extrapolated": {"icu.circuit.device.extrapolate": True}}


def main() -> None:
    levels = param("experiments.noise", list[float])
    variants = [
        Variant(level, {"icu.circuit.device.noise": level} | changes, series=series)
        for series, changes in _SERIES.items()
        for level in levels
    ]
    variants += [Variant(level, {}, "xgboost") for level in levels]
    run_ablation("noise", "Error rate of each CNOT", variants)


if __name__ == "__main__":
    run(main)

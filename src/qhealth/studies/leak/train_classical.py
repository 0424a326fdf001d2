"""Stage: tune and train the classical models."""

from qhealth.models.classical import fit_classical
from qhealth.models.leak_settings import CLASSICAL, Folds
from qhealth.studies.leak.holdout import read_training, save_family
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    training, folds, seed = read_training(), param("leak.tuning_folds", Folds), param("seed", Seed)
    save_family("classical", training, {name: fit_classical(name, training.rows, folds, seed) for name in CLASSICAL})


if __name__ == "__main__":
    run(main)

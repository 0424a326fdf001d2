"""Stage: train the paper's hybrid model."""

from functools import partial

from qhealth.models.encoder import Encoder
from qhealth.models.hqml import fit_hqml
from qhealth.models.settings import CircuitSettings, Depth, HqmlSettings, Recipe
from qhealth.studies.icu.files import ENCODER
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    fit = partial(
        fit_hqml,
        encoder=Encoder.load(ENCODER),
        settings=param("icu.hqml", HqmlSettings),
        circuit=param("icu.circuit", CircuitSettings),
        depth=param("model.depth", Depth),
        recipe=param("icu.training", Recipe),
        seed=param("seed", Seed),
    )
    train_model("hqml", fit)


if __name__ == "__main__":
    run(main)

"""Stage: train the deep neural network."""

from functools import partial

from qhealth.models.dnn import fit_dnn
from qhealth.models.settings import DnnSettings, Recipe
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    settings, recipe = param("icu.dnn", DnnSettings), param("icu.training", Recipe)
    train_model("dnn", partial(fit_dnn, settings=settings, recipe=recipe, seed=param("seed", Seed)))


if __name__ == "__main__":
    run(main)

"""Stage: train the random forest."""

from qhealth.models.forest import fit_forest
from qhealth.models.settings import ForestSettings
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    settings = param("icu.random_forest", ForestSettings)
    train_model("random_forest", lambda train, _: fit_forest(train, settings, param("seed", Seed)))


if __name__ == "__main__":
    run(main)

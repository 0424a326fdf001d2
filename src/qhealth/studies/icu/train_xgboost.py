"""Stage: train XGBoost."""

from functools import partial

from qhealth.models.boosting import fit_xgboost
from qhealth.models.settings import BoostingSettings
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    settings = param("icu.xgboost", BoostingSettings)
    train_model("xgboost", partial(fit_xgboost, settings=settings, seed=param("seed", Seed)))


if __name__ == "__main__":
    run(main)

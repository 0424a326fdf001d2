"""Stage: train XGBoost with the series summaries too."""

from functools import partial

from qhealth.models.boosting import fit_xgboost_rich
from qhealth.models.rich_settings import RichBoostingSettings
from qhealth.studies.icu.train_rich import train_rich_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    settings = param("icu.xgboost_rich", RichBoostingSettings)
    train_rich_model("xgboost_rich", partial(fit_xgboost_rich, settings=settings, seed=param("seed", Seed)))


if __name__ == "__main__":
    run(main)

"""Stage: train LightGBM and the baselines."""

from functools import partial

from qhealth.models.heat.baselines import ZERO, fit_poisson_regression, fit_seasonal_mean
from qhealth.models.heat.boosting import fit_lightgbm
from qhealth.models.settings import LightGbmSettings
from qhealth.studies.heat.train import train_models
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    fit = partial(fit_lightgbm, seed=param("seed", Seed))
    poisson = partial(fit, loss="poisson", settings=param("heat.lightgbm_poisson", LightGbmSettings))
    train_models(
        {
            # The slowest starts first.
            "lightgbm_no_pca": partial(poisson, reduced=False),
            "lightgbm": partial(fit, loss="squared", settings=param("heat.lightgbm", LightGbmSettings)),
            "lightgbm_poisson": poisson,
            "poisson_regression": lambda train, _: fit_poisson_regression(train),
            "seasonal_mean": lambda train, _: fit_seasonal_mean(train),
            "zero": lambda *_: ZERO,
        },
        side_by_side=True,
    )


if __name__ == "__main__":
    run(main)

"""Stage: train TabM."""

from functools import partial

from qhealth.models.rich_settings import TabmSettings
from qhealth.models.tabm import fit_tabm
from qhealth.studies.icu.train_rich import train_rich_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    train_rich_model("tabm", partial(fit_tabm, settings=param("icu.tabm", TabmSettings), seed=param("seed", Seed)))


if __name__ == "__main__":
    run(main)

"""Stage: train the encoder and the circuit together."""

from functools import partial

from qhealth.models.hybrid import fit_hybrid
from qhealth.models.rich_settings import HybridSettings
from qhealth.models.settings import Depth
from qhealth.studies.icu.train_rich import train_rich_model
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    settings, depth = param("icu.hybrid", HybridSettings), param("model.depth", Depth)
    train_rich_model("hybrid", partial(fit_hybrid, settings=settings, depth=depth, seed=param("seed", Seed)))


if __name__ == "__main__":
    run(main)

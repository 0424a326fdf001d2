"""The first stage: check the whole of params.yaml, so that a mistake fails before any work is done."""

from pathlib import Path

from qhealth.models.settings import Depth
from qhealth.schema import Record
from qhealth.studies.heat.params import HeatParams
from qhealth.studies.icu.experiments.params import ExperimentParams
from qhealth.studies.icu.params import IcuParams
from qhealth.studies.leak.params import LeakParams
from qhealth.studies.stage import Seed, param, run

# Never changes. The first stage of each study depends on it, only so as to run after this one.
CHECKED = Path("data/params.checked")


class ModelParams(Record):
    depth: Depth


class Params(Record):
    seed: Seed
    model: ModelParams
    icu: IcuParams
    leak: LeakParams
    heat: HeatParams
    experiments: ExperimentParams


def main() -> None:
    param("", Params)
    CHECKED.parent.mkdir(exist_ok=True)
    CHECKED.write_text("params.yaml is valid\n")


if __name__ == "__main__":
    run(main)

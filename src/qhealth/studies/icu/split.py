"""Stage: assign each patient to training, validation or test."""

import numpy as np
import pandas as pd

from qhealth.features.settings import SplitSettings
from qhealth.features.split import split_by_patient, thin_training
from qhealth.models.settings import Fraction
from qhealth.studies.icu.files import COHORT, OUTCOME, SPLIT
from qhealth.studies.stage import Seed, param, run
from qhealth.writing import write_whole


def main() -> None:
    cohort = pd.read_parquet(COHORT, columns=["stay_id", "subject_id", OUTCOME])
    patients, outcome, seed = cohort["subject_id"], cohort[OUTCOME], param("seed", Seed)
    parts = split_by_patient(patients, outcome, param("icu.split", SplitSettings), np.random.default_rng(seed))
    parts = thin_training(parts, patients, outcome, param("icu.training_fraction", Fraction), seed)
    write_whole(SPLIT, cohort[["stay_id"]].assign(part=parts).to_parquet(index=False))


if __name__ == "__main__":
    run(main)

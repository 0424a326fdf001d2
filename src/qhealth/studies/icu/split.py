"""Stage: assign each patient to training, validation or test."""

import numpy as np
import pandas as pd

from qhealth.features.settings import SplitSettings
from qhealth.features.split import split_by_patient
from qhealth.studies.icu.files import COHORT, OUTCOME, SPLIT
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    cohort = pd.read_parquet(COHORT, columns=["stay_id", "subject_id", OUTCOME])
    rng = np.random.default_rng(param("seed", Seed))
    parts = split_by_patient(cohort["subject_id"], cohort[OUTCOME], param("icu.split", SplitSettings), rng)
    cohort[["stay_id"]].assign(part=parts).to_parquet(SPLIT, index=False)


if __name__ == "__main__":
    run(main)

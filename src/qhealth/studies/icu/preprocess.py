"""Stage: fit imputation and scaling on the training rows."""

import numpy as np

from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.progress import say
from qhealth.studies.icu.files import COHORT_FACTS, PREPROCESSOR, CohortFacts, read_part
from qhealth.studies.stage import Seed, param, run
from qhealth.writing import new_folder


def main() -> None:
    inputs = CohortFacts.read(COHORT_FACTS).inputs
    rng = np.random.default_rng(param("seed", Seed))
    settings = param("icu.preprocess", PreprocessSettings)
    preprocessor = Preprocessor.fit(read_part("train", inputs), inputs, settings, rng)
    if dropped := [column.name for column in inputs if column not in preprocessor.inputs]:
        say(f"Left out as constant or too often missing: {', '.join(dropped)}")
    with new_folder(PREPROCESSOR) as draft:
        preprocessor.save(draft)


if __name__ == "__main__":
    run(main)

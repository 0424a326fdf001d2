"""Stage: turn the severity score alone into a risk. It is SAPS II, SAPS-I on Challenge 2012, or the user's own."""

import numpy as np
import pandas as pd

from qhealth.features.preprocess import Preprocessor
from qhealth.features.settings import PreprocessSettings
from qhealth.models.linear import fit_logistic
from qhealth.models.settings import LogisticSettings
from qhealth.progress import say
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, OUTCOME, TEST_RISKS, CohortFacts, read_part
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import run

# With no other column to match donors on, a missing score takes the median. No real score is an outlier.
SCORE_ALONE = PreprocessSettings(max_missing=1, mice_iterations=0, mice_donors=1, winsorize_sd=100)
SCORE_PENALTY = LogisticSettings(c=1)


def main() -> None:
    score = CohortFacts.read(COHORT_FACTS).severity_score
    if score is None:
        # DVC wants a stage's outputs whatever the params, and warns of an empty folder.
        say(note := "The table names no severity score, so there is no saps2 model.")
        (MODELS / "saps2").mkdir(parents=True)
        (MODELS / "saps2" / "absent.txt").write_text(f"{note}\n")
        TEST_RISKS.mkdir(exist_ok=True)
        pd.DataFrame(columns=["stay_id", OUTCOME, "risk"]).to_parquet(TEST_RISKS / "saps2.parquet", index=False)
        return
    preprocessor = Preprocessor.fit(read_part("train"), [score], SCORE_ALONE, np.random.default_rng(0))
    train_model("saps2", lambda train, _: fit_logistic(train, SCORE_PENALTY), preprocessor)


if __name__ == "__main__":
    run(main)

"""Stage: turn the severity score alone into a risk. It is SAPS II, SAPS-I on Challenge 2012, or the user's own."""

import pandas as pd

from qhealth.progress import say
from qhealth.studies.icu.files import COHORT_FACTS, MODELS, OUTCOME, TEST_RISKS, CohortFacts, read_part
from qhealth.studies.icu.severity import fit_score, score_preprocessor
from qhealth.studies.icu.train import train_model
from qhealth.studies.stage import run
from qhealth.writing import write_whole


def main() -> None:
    score = CohortFacts.read(COHORT_FACTS).severity_score
    if score is None:
        # DVC wants a stage's outputs whatever the params, and warns of an empty folder.
        say(note := "The table names no severity score, so there is no saps2 model.")
        write_whole(MODELS / "saps2" / "absent.txt", f"{note}\n".encode())
        no_risks = pd.DataFrame(columns=["stay_id", OUTCOME, "risk"])
        write_whole(TEST_RISKS / "saps2.parquet", no_risks.to_parquet(index=False))
        return
    train_model("saps2", lambda train, _: fit_score(train), score_preprocessor(read_part("train", [score]), score))


if __name__ == "__main__":
    run(main)

"""Stage: set the test rows aside, and select the models' factors on the others."""

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.features.settings import Share
from qhealth.features.split import shuffled_by_outcome
from qhealth.features.stepwise import candidate_factors, factor_names, select_factors
from qhealth.models.leak_settings import MAX_QUBITS, SelectionSettings
from qhealth.progress import say
from qhealth.studies.leak.files import COHORT, COHORT_FACTS, PREPROCESSOR, SPLIT, CohortFacts
from qhealth.studies.stage import Seed, param, run
from qhealth.writing import write_whole


def main() -> None:
    facts, table = CohortFacts.read(COHORT_FACTS), pd.read_parquet(COHORT)
    limits: SelectionSettings = param("leak.selection", SelectionSettings)
    # Judged on what selection may keep, not on what it keeps here: every fold of cross-validation selects anew.
    candidates = len(candidate_factors(facts.factors))
    if (widest := min(candidates, limits.max_factors or candidates)) > MAX_QUBITS:
        raise InputError(
            f"Selection may keep {widest} factors, each of which takes a qubit, and the noisy simulator holds "
            f"{MAX_QUBITS} in this study. Set leak.selection.max_factors to {MAX_QUBITS} or less, or name fewer."
        )

    share, rng = param("leak.test_share", Share), np.random.default_rng(param("seed", Seed))
    part = pd.Series("train", index=table.index, name="part")
    for rows in shuffled_by_outcome(table[facts.outcome] == 1, rng):
        if not 0 < (n_test := round(share * len(rows))) < len(rows) - 1:
            raise InputError(
                f"leak.test_share={share} puts {n_test} of one outcome's {len(rows)} patients to the test."
            )
        part[rows[:n_test]] = "test"
    write_whole(SPLIT, part.to_frame().to_parquet(index=False))

    train = table[part == "train"]
    preprocessor = select_factors(train, facts.factors, facts.outcome, limits.min_factors, limits.max_factors)
    PREPROCESSOR.mkdir(exist_ok=True)
    preprocessor.save(PREPROCESSOR)
    say(f"Selected on {len(train):,} training rows: {', '.join(factor_names(preprocessor))}")


if __name__ == "__main__":
    run(main)

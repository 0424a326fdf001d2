"""Stage: repeated stratified cross-validation. On the published counts, each repeat has a reconstruction of its own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from qhealth.errors import InputError
from qhealth.models.leak_settings import Folds, QnnSettings, SelectionSettings
from qhealth.models.settings import Depth
from qhealth.progress import track
from qhealth.sources.leak_published import reconstruct
from qhealth.studies.leak.files import COHORT, COHORT_FACTS, FOLD_SCORES, CohortFacts
from qhealth.studies.leak.fold import Procedure
from qhealth.studies.leak.params import DecisionSettings, ValidationSettings
from qhealth.studies.stage import Seed, param, run
from qhealth.writing import write_whole


def main() -> None:
    facts, validation = CohortFacts.read(COHORT_FACTS), param("leak.validation", ValidationSettings)
    procedure = Procedure(
        facts,
        param("leak.selection", SelectionSettings),
        param("model.depth", Depth),
        param("leak.qnn", QnnSettings),
        param("leak.tuning_folds", Folds),
        param("leak.decision", DecisionSettings),
        validation.specificity,
    )
    folds = _folds(pd.read_parquet(COHORT), facts, validation, param("seed", Seed))
    jobs = [delayed(procedure.scores)(*fold) for fold in folds]
    done = track(Parallel(n_jobs=-1, return_as="generator")(jobs), "Cross-validation, folds", len(jobs))
    scores = pd.concat([of_fold.assign(fold=number) for number, of_fold in enumerate(done)])
    write_whole(FOLD_SCORES, scores.to_parquet(index=False))


def _folds(
    cohort: pd.DataFrame, facts: CohortFacts, validation: ValidationSettings, seed: int
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, int]]:
    rng = np.random.default_rng(seed)
    if (rarer := cohort[facts.outcome].value_counts().min()) < validation.folds:
        raise InputError(f"leak.validation.folds={validation.folds} is more than the {rarer} patients of one outcome.")
    for _ in range(validation.repeats):
        table = cohort if facts.overlap is None else reconstruct(facts.overlap, rng)
        splitter = StratifiedKFold(validation.folds, shuffle=True, random_state=int(rng.integers(2**31)))
        for train, test in splitter.split(table, table[facts.outcome]):
            yield table.iloc[train], table.iloc[test], int(rng.integers(2**31))


if __name__ == "__main__":
    run(main)

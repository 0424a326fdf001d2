"""What the stages of the models on series summaries do around each model's own fit."""

from collections.abc import Callable

import pandas as pd

from qhealth.features.normal_scores import NormalScores
from qhealth.models.estimator import Estimator, Rows
from qhealth.studies.icu.files import COHORT_FACTS, OUTCOME, CohortFacts, read_part
from qhealth.studies.icu.save import save_and_test


def train_rich_model(name: str, fit: Callable[[Rows, Rows], Estimator]) -> None:
    """Fit on (training, validation) rows, which have no class weights."""
    train, validation = read_part("train"), read_part("validation")
    preprocessor, rows = rich_rows(CohortFacts.read(COHORT_FACTS), train, validation)
    save_and_test(name, preprocessor, fit(*rows), train, validation)


def rich_rows(facts: CohortFacts, train: pd.DataFrame, *others: pd.DataFrame) -> tuple[NormalScores, list[Rows]]:
    """The preprocessing, learnt from `train` alone, and each table's rows after it."""
    preprocessor = NormalScores.fit(train, facts.inputs + facts.series_inputs)
    tables = train, *others
    return preprocessor, [Rows.weighted(preprocessor.transform(table), table[OUTCOME].to_numpy()) for table in tables]

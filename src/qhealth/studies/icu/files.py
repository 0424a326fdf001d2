"""Where the study's stages leave things for each other."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from qhealth.schema import Column, Record

OUTCOME = "died"

DATA = Path("data/icu")
FINGERPRINT = DATA / "fingerprint.txt"
COHORT = DATA / "cohort.parquet"
COHORT_FACTS = DATA / "cohort.json"
SPLIT = DATA / "split.parquet"
PREPROCESSOR = DATA / "preprocessor"
ENCODER = DATA / "encoder"
TEST_RISKS = DATA / "test_risks"
MODELS = Path("models/icu")
REFITTED = Path("models/icu_refit")


class CohortFacts(Record):
    source: str
    # What the user calls it. In the cohort it is always OUTCOME.
    outcome: str = OUTCOME
    window_hours: int | None
    inputs: tuple[Column, ...]
    series_inputs: tuple[Column, ...]
    severity_score: Column | None
    subgroups: tuple[Column, ...] = ()


def read_part(part: str, inputs: Iterable[Column] | None = None) -> pd.DataFrame:
    """The cohort's rows in "train", "validation" or "test": the ids, the outcome and these inputs, or every column."""
    names = None if inputs is None else ["stay_id", "subject_id", OUTCOME, *(column.name for column in inputs)]
    return pd.read_parquet(COHORT, columns=names)[pd.read_parquet(SPLIT)["part"] == part]

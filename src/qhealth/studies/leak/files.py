"""Where the study's stages leave things for each other."""

from pathlib import Path

import pandas as pd

from qhealth.schema import Column, Record

DATA = Path("data/leak")
FINGERPRINT = DATA / "fingerprint.txt"
COHORT = DATA / "cohort.parquet"
COHORT_FACTS = DATA / "cohort.json"
SPLIT = DATA / "split.parquet"
PREPROCESSOR = DATA / "preprocessor"
# These two have a file for each family of models.
TEST_RISKS = DATA / "test_risks"
IMPORTANCE = DATA / "importance"
FOLD_SCORES = DATA / "fold_scores.parquet"
MODELS = Path("models/leak")


class CohortFacts(Record):
    source: str
    outcome: str
    factors: tuple[Column, ...]
    # What the reconstruction assumed; None for real patients.
    overlap: float | None


def read_part(part: str) -> pd.DataFrame:
    """The cohort's rows in "train" or "test"."""
    return pd.read_parquet(COHORT)[pd.read_parquet(SPLIT)["part"] == part]

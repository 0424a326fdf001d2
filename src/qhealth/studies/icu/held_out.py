"""The test rows' outcomes, and the risks that the models gave them."""

from typing import NamedTuple

import pandas as pd

from qhealth.evaluation.ranking import Floats, Outcomes, Patients, if_repeated
from qhealth.studies.icu.files import COHORT, OUTCOME, TEST_RISKS

PAPERS_MODELS = ("hqml", "quantum_only", "xgboost", "random_forest", "logistic", "dnn", "saps2")
NAMES = (*PAPERS_MODELS, "hybrid", "tabm", "xgboost_rich", "logistic_rich", "ensemble")


class HeldOut(NamedTuple):
    """In the order of `read_part("test")`."""

    outcome: Outcomes
    risks: dict[str, Floats]
    patients: Patients


def read_test_risks() -> HeldOut:
    """A model that the cohort has no input for has no risks, and is left out."""
    tests = {name: pd.read_parquet(TEST_RISKS / f"{name}.parquet") for name in NAMES}
    rows = tests[NAMES[0]]
    owners = pd.read_parquet(COHORT, columns=["stay_id", "subject_id"]).set_index("stay_id")["subject_id"]
    return HeldOut(
        rows[OUTCOME].to_numpy(),
        {name: test["risk"].to_numpy() for name, test in tests.items() if len(test)},
        if_repeated(owners.loc[rows["stay_id"]]),
    )

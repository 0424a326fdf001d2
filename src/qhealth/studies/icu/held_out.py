"""The test rows' outcomes, and the risks that the models gave them."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from qhealth.evaluation.ranking import Floats, Outcomes, Patients
from qhealth.studies.icu.files import COHORT, OUTCOME, TEST_RISKS


class HeldOut(NamedTuple):
    """In the order of `read_part("test")`."""

    outcome: Outcomes
    risks: dict[str, Floats]
    patients: Patients


def read_test_risks(names: Sequence[str]) -> HeldOut:
    """A model that the cohort has no input for has no risks, and is left out."""
    tests = {name: pd.read_parquet(TEST_RISKS / f"{name}.parquet") for name in names}
    rows = tests[names[0]]
    owners = pd.read_parquet(COHORT, columns=["stay_id", "subject_id"]).set_index("stay_id")["subject_id"]
    patients = owners.loc[rows["stay_id"]]
    return HeldOut(
        rows[OUTCOME].to_numpy(),
        {name: test["risk"].to_numpy() for name, test in tests.items() if len(test)},
        None if patients.is_unique else patients.to_numpy(),
    )

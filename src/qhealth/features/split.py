"""A stratified split that keeps each patient's rows together."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.errors import InputError
from qhealth.features.settings import SplitSettings

# With fewer, neither the calibration nor the test says anything.
MIN_PATIENTS_PER_OUTCOME = 10


def patient_outcomes(patients: pd.Series, outcome: pd.Series) -> pd.Series:
    """For each patient, in the order of their ids, whether any of their rows has the outcome."""
    return outcome.groupby(patients).max().astype(bool)


def shuffled_by_outcome(had_event: pd.Series, rng: np.random.Generator) -> list[NDArray[Any]]:
    """The patients without the outcome, then those with it, each in a random order."""
    return [rng.permutation(had_event.index[had_event == label]) for label in (False, True)]


def split_by_patient(
    patients: pd.Series, outcome: pd.Series, shares: SplitSettings, rng: np.random.Generator
) -> pd.Series:
    """Label each row "train", "validation" or "test". The order of the rows has no effect."""
    had_event = patient_outcomes(patients, outcome)
    parts = pd.Series("train", index=had_event.index)
    for members in shuffled_by_outcome(had_event, rng):
        n_test, n_validation = round(shares.test * len(members)), round(shares.validation * len(members))
        if min(n_test, n_validation, len(members) - n_test - n_validation) < MIN_PATIENTS_PER_OUTCOME:
            raise InputError(
                f"The cohort is too small to train on: it has {len(had_event):,} patients, {had_event.sum():,} of "
                f"them with the outcome. The training, validation and test sets each need at least "
                f"{MIN_PATIENTS_PER_OUTCOME} patients with the outcome and {MIN_PATIENTS_PER_OUTCOME} without."
            )
        parts[members[:n_test]] = "test"
        parts[members[n_test : n_test + n_validation]] = "validation"
    return patients.map(parts).rename("part")


def thin_training(parts: pd.Series, patients: pd.Series, outcome: pd.Series, fraction: float, seed: int) -> pd.Series:
    """Keep this fraction of the training patients of each outcome, and label the others' rows "unused".

    Under one seed a smaller fraction lies within a larger one, whatever fraction `parts` was thinned to before.
    """
    pool = parts.isin(["train", "unused"])
    shuffled = shuffled_by_outcome(patient_outcomes(patients[pool], outcome[pool]), np.random.default_rng(seed))
    kept = [members[: round(fraction * len(members))] for members in shuffled]
    if (fewest := min(map(len, kept))) < MIN_PATIENTS_PER_OUTCOME:
        raise InputError(
            f"A training fraction of {fraction} leaves {fewest} patients of one outcome, and training needs at least "
            f"{MIN_PATIENTS_PER_OUTCOME}. Raise the fraction."
        )
    return parts.mask(pool, "unused").mask(patients.isin(np.concatenate(kept)), "train")

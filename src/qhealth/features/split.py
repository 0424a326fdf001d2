"""A stratified split that keeps each patient's rows together."""

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.features.settings import SplitSettings

# With fewer, neither the calibration nor the test says anything.
MIN_PATIENTS_PER_OUTCOME = 10


def split_by_patient(
    patients: pd.Series, outcome: pd.Series, shares: SplitSettings, rng: np.random.Generator
) -> pd.Series:
    """Label each row "train", "validation" or "test". The order of the rows has no effect."""
    had_event = outcome.groupby(patients).max().astype(bool)
    parts = pd.Series("train", index=had_event.index)
    for has_event in (False, True):
        members = rng.permutation(had_event.index[had_event == has_event])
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
    had_event = outcome[pool].groupby(patients[pool]).max().astype(bool)
    rng, kept = np.random.default_rng(seed), []
    for has_event in (False, True):
        members = rng.permutation(had_event.index[had_event == has_event])
        kept.append(members[: round(fraction * len(members))])
    if (fewest := min(map(len, kept))) < MIN_PATIENTS_PER_OUTCOME:
        raise InputError(
            f"A training fraction of {fraction} leaves {fewest} patients of one outcome, and training needs at least "
            f"{MIN_PATIENTS_PER_OUTCOME}. Raise the fraction."
        )
    return parts.mask(pool, "unused").mask(patients.isin(np.concatenate(kept)), "train")

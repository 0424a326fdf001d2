"""Cross-validation folds that keep each patient's rows together, stratified by the outcome."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, train_test_split

from qhealth.errors import InputError
from qhealth.features.split import MIN_PATIENTS_PER_OUTCOME, patient_outcomes


def fold_parts(patients: pd.Series, outcome: pd.Series, folds: int, validation: float, seed: int) -> list[pd.Series]:
    """For each fold, label every row "train", "validation" or "test".

    Each row is a test row once. `validation` is the share of the others that stops training and calibrates, or 0.
    """
    had_event = patient_outcomes(patients, outcome)
    rarer = min(had_event.sum(), (~had_event).sum())
    smallest_share = min(validation, 1 - validation) or 1
    if min(rarer // folds, rarer * (1 - 1 / folds) * smallest_share) < MIN_PATIENTS_PER_OUTCOME:
        raise InputError(
            f"{folds} folds are too many for the {rarer:,} patients of the rarer outcome: each part of a fold needs "
            f"{MIN_PATIENTS_PER_OUTCOME} of them."
        )
    labelled = []
    for rest, test in StratifiedKFold(folds, shuffle=True, random_state=seed).split(had_event, had_event):
        parts = np.full(len(had_event), "train", dtype=object)
        parts[test] = "test"
        if validation:
            _, held = train_test_split(rest, test_size=validation, stratify=had_event.iloc[rest], random_state=seed)
            parts[held] = "validation"
        labelled.append(patients.map(pd.Series(parts, index=had_event.index)).rename("part"))
    return labelled

"""Models fitted on every row. What needs held-out rows (when to stop, stacking, calibration) comes from folds."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.features.folds import fold_parts
from qhealth.models.bundle import RiskModel
from qhealth.models.ensemble import Ensemble, Stack
from qhealth.models.estimator import Estimator, Floats, Rows
from qhealth.models.rich_settings import MEMBERS, SINGLE_MODELS, RefitSettings
from qhealth.models.settings import LogisticSettings
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, CohortFacts
from qhealth.studies.icu.rich_models import RichSettings, fit_rich
from qhealth.studies.icu.save import calibrated_model
from qhealth.studies.icu.train_rich import rich_rows
from qhealth.studies.sweep import run_tasks


def cross_fitted_models(refit: RefitSettings) -> dict[str, RiskModel]:
    cohort, facts, settings = pd.read_parquet(COHORT), CohortFacts.read(COHORT_FACTS), RichSettings.from_params()
    stacked = MEMBERS if "ensemble" in refit.models else ()
    names = [name for name in SINGLE_MODELS if name in (*refit.models, *stacked)]
    folds = [
        (part == "test").to_numpy()
        for part in fold_parts(cohort["subject_id"], cohort[OUTCOME], refit.folds, 0, settings.seed)
    ]

    tasks = list(product(names, folds))
    logits, rounds = {name: np.empty(len(cohort)) for name in names}, dict.fromkeys(names, 0)
    for (name, held), (held_logits, fold_rounds) in zip(
        tasks, run_tasks("refit", _fit_fold, tasks, (cohort, facts, settings)), strict=True
    ):
        logits[name][held] = held_logits
        rounds[name] += fold_rounds

    # scikit-learn's penalty weakens as rows are added. The calibration suits the folds' penalty for each row.
    penalty = LogisticSettings(c=settings.logistic_rich.c * (1 - 1 / refit.folds))
    settings = settings.model_copy(update={"logistic_rich": penalty})
    preprocessor, (rows,) = rich_rows(facts, cohort)
    lengths = [(name, round(rounds[name] / refit.folds)) for name in names]
    estimators: dict[str, Estimator] = dict(
        zip(names, run_tasks("refit", _fit_all, lengths, (rows, settings)), strict=True)
    )
    if stacked:
        stack = Stack.fit({name: logits[name] for name in stacked}, rows.outcome, settings.ensemble)
        estimators["ensemble"] = Ensemble({name: estimators[name] for name in stacked}, stack)
        logits["ensemble"] = stack.combine(logits)
    return {
        name: calibrated_model(name, preprocessor, estimators[name], cohort, cohort, logits[name])
        for name in refit.models
    }


def _fit_fold(
    task: tuple[str, NDArray[np.bool_]], shared: tuple[pd.DataFrame, CohortFacts, RichSettings]
) -> tuple[Floats, int]:
    """The held rows' log-odds, and the number of trees or epochs that suited them best."""
    (name, held), (cohort, facts, settings) = task, shared
    _, (train, validation) = rich_rows(facts, cohort[~held], cohort[held])
    estimator = fit_rich(name, train, validation, settings)
    sizes = estimator.sizes()
    return estimator.logits(validation.features), sizes.get("trees", sizes.get("epochs", 0))


def _fit_all(task: tuple[str, int], shared: tuple[Rows, RichSettings]) -> Estimator:
    (name, rounds), (rows, settings) = task, shared
    return fit_rich(name, rows, rounds, settings)

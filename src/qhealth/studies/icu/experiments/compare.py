"""Experiment: cross-validate `hybrid` and `ensemble` against equally tuned baselines on the same features."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ValidationError

from qhealth.errors import InputError
from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.delong import delong
from qhealth.evaluation.folds import fold_mean
from qhealth.evaluation.means import flattened
from qhealth.evaluation.ranking import Floats, Outcomes, Patients, Ranking
from qhealth.features.folds import fold_parts
from qhealth.features.settings import SplitSettings
from qhealth.models.calibration import CALIBRATIONS, Platt
from qhealth.models.ensemble import Stack
from qhealth.models.rich_settings import MEMBERS, SINGLE_MODELS, CompareSettings, EnsembleSettings
from qhealth.models.settings import Calibration
from qhealth.progress import say
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.wording import standing
from qhealth.studies.icu.files import COHORT, COHORT_FACTS, OUTCOME, SPLIT, CohortFacts
from qhealth.studies.icu.rich_models import CONTROL, RichSettings, fit_rich
from qhealth.studies.icu.train_rich import rich_rows
from qhealth.studies.stage import param, run
from qhealth.studies.sweep import run_tasks

FITTED = (*SINGLE_MODELS, CONTROL)
PAIRS = (
    ("hybrid", "xgboost_rich"),
    ("ensemble", "xgboost_rich"),
    ("hybrid", CONTROL),
    ("hybrid", "tabm"),
    ("ensemble", "random_boosting"),
    ("hybrid", "random_boosting"),
    ("tabm", "xgboost_rich"),
    ("logistic_rich", "xgboost_rich"),
)


class Tuned(NamedTuple):
    """The candidate with the least log loss on a fold's validation rows, and its log-odds."""

    log_loss: float
    candidate: int
    validation: Floats
    test: Floats


def main() -> None:
    facts, base = CohortFacts.read(COHORT_FACTS), RichSettings.from_params()
    plan, shares = param("experiments.compare", CompareSettings), param("icu.split", SplitSettings)
    cohort, calibration = pd.read_parquet(COHORT), param("icu.calibration", Calibration)
    outcome, patients = cohort[OUTCOME].to_numpy(), cohort["subject_id"].to_numpy()
    parts = fold_parts(cohort["subject_id"], cohort[OUTCOME], plan.folds, shares.validation, base.seed)

    keys = list(product(range(plan.folds), FITTED))
    tasks = [(name, parts[fold], _candidates(name, base, plan)) for fold, name in keys]
    tuned = dict(zip(keys, run_tasks("compare", tune, tasks, (cohort, facts)), strict=True))

    risks = {name: np.empty(len(cohort)) for name in ("ensemble", *FITTED)}
    tests, stacks = [(part == "test").to_numpy() for part in parts], []
    for fold, part in enumerate(parts):
        of_fold = {name: tuned[fold, name] for name in FITTED}
        stack, fold_risks = _test_risks(of_fold, outcome[part == "validation"], base.ensemble, calibration)
        stacks.append(stack)
        for name, risk in risks.items():
            risk[tests[fold]] = fold_risks[name]

    models, pairs = _judge(outcome, risks, tests, patients)
    # The defaults were chosen without these patients.
    unseen = (pd.read_parquet(SPLIT)["part"] == "test").to_numpy()
    for a, b in PAIRS:
        lead = delong(outcome[unseen], risks[a][unseen], risks[b][unseen], patients[unseen])
        pairs[f"{a}_vs_{b}"]["test_patients"] = lead._asdict()
    for name in FITTED:
        models[name]["chosen"] = " ".join(str(tuned[fold, name].candidate) for fold in range(plan.folds))
    models["ensemble"]["weights"] = pd.DataFrame([stack.weights for stack in stacks]).mean().to_dict()

    points = pd.DataFrame(models).T[["auroc", "auroc_low", "auroc_high", "calibration_slope"]].astype(float)
    verdict = " ".join(_sentence(a, b, pairs[f"{a}_vs_{b}"]) for a, b in PAIRS[:3])
    write_experiment(
        "compare",
        title=f"AUROC over {plan.folds} folds, with series summaries",
        source=facts.source,
        x="model",
        y="auroc",
        points=points.rename(columns={"auroc_low": "low", "auroc_high": "high"}).reset_index(names="model"),
        verdict=verdict,
        metrics={"folds": plan.folds, "patients": cohort["subject_id"].nunique()} | models | pairs,
    )
    say(f"{points.round(3).to_string()}\n{verdict}")


def _test_risks(
    tuned: Mapping[str, Tuned], validation_outcome: Outcomes, settings: EnsembleSettings, calibration: Calibration
) -> tuple[Stack, dict[str, Floats]]:
    """Stack and calibrate one fold's models on its validation rows."""
    held = {name: model.validation for name, model in tuned.items()}
    test = {name: model.test for name, model in tuned.items()}
    stack = Stack.fit({name: held[name] for name in MEMBERS}, validation_outcome, settings)
    held["ensemble"], test["ensemble"] = stack.combine(held), stack.combine(test)
    return stack, {name: CALIBRATIONS[calibration](held[name], validation_outcome).risk(test[name]) for name in test}


def _judge(
    outcome: Outcomes, risks: Mapping[str, Floats], tests: Sequence[NDArray[np.bool_]], patients: Patients
) -> tuple[dict[str, dict[str, Any]], dict[str, dict[str, Any]]]:
    """Figures for each model and each pair, from out-of-fold risks and a mask of each fold's rows.

    A mean over the folds has the corrected t interval, which allows for other training rows too. DeLong's, on all the
    folds' risks at once, takes the fitted models as given.
    """
    models: dict[str, dict[str, Any]] = {}
    aurocs = {}
    for name, risk in risks.items():
        aurocs[name], auprcs = np.array([Ranking(outcome[rows], risk[rows]).areas() for rows in tests]).T
        models[name] = _mean("auroc", aurocs[name]) | _mean("auprc", auprcs) | calibration_metrics(outcome, risk)
    pairs = {
        f"{a}_vs_{b}": _mean("difference", aurocs[a] - aurocs[b])
        | {"pooled": delong(outcome, risks[a], risks[b], patients)._asdict()}
        for a, b in PAIRS
    }
    return models, pairs


def _candidates(name: str, base: RichSettings, plan: CompareSettings) -> list[RichSettings]:
    key = "hybrid" if name == CONTROL else name
    settings = base.model_dump()
    grid: list[dict[str, float]] = [{}, *getattr(plan, key)]
    try:
        return [RichSettings.model_validate(settings | {key: settings[key] | changes}) for changes in grid]
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"params.yaml: experiments.compare.{key} cannot set {fault['loc'][-1]} to {fault['input']!r}. "
            f"{fault['msg']}. It takes the keys of icu.{key}."
        ) from None


def tune(task: tuple[str, pd.Series, list[RichSettings]], shared: tuple[pd.DataFrame, CohortFacts]) -> Tuned:
    (name, parts, candidates), (cohort, facts) = task, shared
    _, (train, validation, test) = rich_rows(
        facts, *(cohort[parts == part] for part in ("train", "validation", "test"))
    )
    results = []
    for number, settings in enumerate(candidates):
        estimator = fit_rich(name, train, validation, settings)
        logits = estimator.logits(validation.features)
        risk = Platt.fit(logits, validation.outcome).risk(logits)
        loss = -np.log(np.where(validation.outcome, risk, 1 - risk)).mean()
        results.append(Tuned(loss, number, logits, estimator.logits(test.features)))
    return min(results, key=lambda result: result.log_loss)


def _mean(key: str, scores: Floats) -> dict[str, Any]:
    return flattened({key: fold_mean(scores, len(scores)).estimate})


def _sentence(first: str, second: str, pair: Mapping[str, Any]) -> str:
    rival = "itself with a classical layer in place of the circuit" if second == CONTROL else second
    return standing(first, rival, pair["difference"], pair["difference_low"], pair["difference_high"])


if __name__ == "__main__":
    run(main)

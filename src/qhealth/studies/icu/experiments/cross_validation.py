"""Experiment: cross-validate the paper's models on the training and validation patients, never the test patients."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from qhealth.evaluation.calibration import calibration_metrics
from qhealth.evaluation.folds import fold_mean
from qhealth.evaluation.means import flattened
from qhealth.evaluation.ranking import Ranking
from qhealth.features.folds import fold_parts
from qhealth.features.settings import SplitSettings
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.paper_models import (
    Prepared,
    Settings,
    by_part,
    fit_and_score,
    prepare,
)
from qhealth.studies.icu.experiments.params import CrossValidationSettings
from qhealth.studies.icu.experiments.wording import standing
from qhealth.studies.icu.files import COHORT_FACTS, OUTCOME, CohortFacts, read_part
from qhealth.studies.stage import param, run
from qhealth.studies.sweep import run_tasks


def main() -> None:
    facts, settings = CohortFacts.read(COHORT_FACTS), Settings.from_params()
    folds = param("experiments.cross_validation", CrossValidationSettings).folds
    shares = param("icu.split", SplitSettings)
    columns = dict.fromkeys(column.name for column in (*facts.inputs, facts.severity_score) if column)
    cohort = pd.concat([read_part("train"), read_part("validation")], ignore_index=True)
    parts = fold_parts(
        cohort["subject_id"], cohort[OUTCOME], folds, shares.validation / (1 - shares.test), settings.seed
    )

    prepared = run_tasks("cross_validation", _prepare, parts, (cohort[[*columns, OUTCOME]], facts, settings))
    names = list(prepared[0])
    tasks = list(product(names, range(folds)))
    scores = pd.DataFrame(
        run_tasks("cross_validation", _score, tasks, (prepared, settings)), pd.MultiIndex.from_tuples(tasks)
    )

    models = {name: _summary(scores.loc[[name]], folds) for name in names}
    aurocs = {name: scores["auroc"].xs(name).to_numpy() for name in names}
    leads = {name: fold_mean(aurocs["hqml"] - aurocs[name], folds) for name in names if name != "hqml"}
    points = pd.DataFrame(models).T
    write_experiment(
        "cross_validation",
        title=f"AUROC over {folds} folds",
        source=facts.source,
        x="model",
        y="auroc",
        points=points.reset_index(names="model"),
        verdict=standing("HQML", "XGBoost", *leads["xgboost"].estimate),
        metrics={"folds": folds, "patients": cohort["subject_id"].nunique()}
        | models
        | {
            f"hqml_vs_{name}": {"difference": value, "difference_low": low, "difference_high": high, "p": p}
            for name, (value, low, high, p, _) in leads.items()
        },
    )


def _prepare(parts: pd.Series, shared: tuple[pd.DataFrame, CohortFacts, Settings]) -> Prepared:
    cohort, facts, settings = shared
    return prepare(by_part(cohort, parts), facts, settings)


def _score(task: tuple[str, int], shared: tuple[Sequence[Prepared], Settings]) -> dict[str, float]:
    (name, fold), (prepared, settings) = task, shared
    outcome, risk = prepared[fold][name].test.outcome, fit_and_score(name, prepared[fold], settings).test_risk
    auroc, auprc = Ranking(outcome, risk).areas()
    calibration = calibration_metrics(outcome, risk)
    return {"auroc": auroc, "auprc": auprc} | {key: calibration[key] for key in ("brier", "calibration_slope")}


def _summary(scores: pd.DataFrame, folds: int) -> dict[str, float]:
    means = {metric: fold_mean(scores[metric].to_numpy(), folds).estimate for metric in scores.columns}
    return flattened(means) | {"auroc_sd": scores["auroc"].std()}


if __name__ == "__main__":
    run(main)

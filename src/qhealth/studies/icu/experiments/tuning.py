"""Experiment: search each model's grid on the validation rows, and measure only its winner on the test rows."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from qhealth.evaluation.delong import delong
from qhealth.evaluation.ranking import Ranking, ranking_estimates
from qhealth.limits import Count
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.paper_models import (
    PARTS,
    Prepared,
    Scored,
    Settings,
    fit_and_score,
    prepare,
)
from qhealth.studies.icu.experiments.params import TuningGrids
from qhealth.studies.icu.experiments.wording import standing
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts, read_part
from qhealth.studies.stage import param, run
from qhealth.studies.sweep import run_tasks

Choice = dict[str, Any]


def main() -> None:
    facts, settings = CohortFacts.read(COHORT_FACTS), Settings.from_params()
    grids = param("experiments.tuning", TuningGrids).model_dump()
    tables = {part: read_part(part) for part in PARTS}
    prepared, patients = prepare(tables, facts, settings), tables["test"]["subject_id"].to_numpy()
    choices = {name: candidates(name, grids.get(name, {}), settings) for name in prepared}
    tasks = [(name, applied(name, choice, settings)) for name in prepared for choice in choices[name]]
    results = iter(run_tasks("tuning", _score, tasks, prepared))

    _, validation, test = prepared["hqml"]
    resamples = param("icu.bootstrap_samples", Count)
    metrics: dict[str, Any] = {}
    points, tuned = [], {}
    for name in prepared:
        scored = [next(results) for _ in choices[name]]
        aurocs = [Ranking(validation.outcome, result.validation_logits).areas()[0] for result in scored]
        best = int(np.argmax(aurocs))
        tuned[name] = scored[best].test_risk
        metrics[name] = {
            "candidates": len(scored),
            # As text, since a metric cannot be null and rounding would turn a small rate into zero.
            "chosen": {key: "null" if value is None else str(value) for key, value in choices[name][best].items()},
            "gain": delong(test.outcome, tuned[name], scored[0].test_risk, patients)._asdict(),
        }
        for series, index in (("default", 0), ("tuned", best)):
            rng = np.random.default_rng(settings.seed)
            estimates = ranking_estimates(test.outcome, scored[index].test_risk, resamples, rng, patients=patients)
            auroc, low, high = estimates["auroc"]
            figures = {"auroc": auroc, "auroc_low": low, "auroc_high": high, "validation_auroc": aurocs[index]}
            metrics[name][series] = figures
            points.append({"model": name, "series": series} | figures)

    leads = {name: delong(test.outcome, tuned["hqml"], tuned[name], patients) for name in prepared if name != "hqml"}
    write_experiment(
        "tuning",
        title="Test AUROC before and after tuning",
        source=facts.source,
        x="model",
        y="auroc",
        points=pd.DataFrame(points),
        verdict=standing("With both tuned, HQML", "XGBoost", *leads["xgboost"][:3]),
        metrics=metrics | {f"hqml_vs_{name}": lead._asdict() for name, lead in leads.items()},
    )


def candidates(name: str, grid: Mapping[str, Sequence[Any]], settings: Settings) -> list[Choice]:
    """The pipeline's own settings, which so win a tie, and then every other combination in the grid."""
    fields = settings.model_dump()
    default = {key: _section(name, key, fields)[key] for key in grid}
    combinations = dict.fromkeys([tuple(default.values()), *product(*grid.values())])
    return [dict(zip(grid, values, strict=True)) for values in combinations]


def applied(name: str, choice: Choice, settings: Settings) -> Settings:
    fields = settings.model_dump()
    for key, value in choice.items():
        _section(name, key, fields)[key] = value
    return Settings.model_validate(fields)


def _section(name: str, key: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Where a grid's key lives: with the model's own settings, or else with those that it shares."""
    return next(section for section in (fields[name], fields["training"], fields["encoder"], fields) if key in section)


def _score(task: tuple[str, Settings], prepared: Prepared) -> Scored:
    name, settings = task
    return fit_and_score(name, prepared, settings)


if __name__ == "__main__":
    run(main)

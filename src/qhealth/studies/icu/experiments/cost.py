"""Experiment: time each model's training and scoring on one core. Not a sweep: timings are never stored or shared."""

import platform
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

import joblib
import numpy as np
import pandas as pd
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_limits

from qhealth.progress import say
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.experiments.paper_models import PARTS, Settings, fit, fit_preprocessor, prepare
from qhealth.studies.icu.experiments.params import CostSettings
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts, read_part
from qhealth.studies.stage import param, run

_SCORED_ROWS = 1000
_SCORING_REPEATS = 11


def main() -> None:
    facts, settings = CohortFacts.read(COHORT_FACTS), Settings.from_params()
    repeats = param("experiments.cost", CostSettings).repeats
    tables = {part: read_part(part) for part in PARTS}
    batch = np.arange(_SCORED_ROWS) % len(tables["validation"])

    with threadpool_limits(1), joblib.parallel_config("sequential"):
        prepared = prepare(tables, facts, settings)
        preprocessor, seconds = _timed(partial(fit_preprocessor, tables["train"], facts, settings), repeats)
        costs = {"preprocessing": _cost(seconds, partial(preprocessor.transform, tables["validation"].iloc[batch]))}
        for name, (train, validation, _) in prepared.items():
            say(f"Timing {name}")
            estimator, seconds = _timed(partial(fit, name, train, validation, settings), repeats)
            costs[name] = _cost(seconds, partial(estimator.logits, validation.features[batch]))

    machine = f"one core of {get_host_cpu_name()} ({platform.system()} {platform.machine()})"
    hqml, xgboost = costs["hqml"], costs["xgboost"]
    write_experiment(
        "cost",
        title="Seconds to train",
        source=facts.source,
        x="model",
        y="training_seconds",
        points=pd.DataFrame(costs).T.reset_index(names="model").assign(machine=machine),
        verdict=(
            f"On {machine}, HQML trains in {hqml['training_seconds']:.1f} s and XGBoost in "
            f"{xgboost['training_seconds']:.1f} s. They score 1,000 preprocessed rows in "
            f"{hqml['scoring_ms_per_1000']:.1f} ms and {xgboost['scoring_ms_per_1000']:.1f} ms."
        ),
        metrics={"machine": machine, "training_rows": len(tables["train"]), "repeats": repeats} | costs,
    )


def _timed[Result](job: Callable[[], Result], repeats: int) -> tuple[Result, list[float]]:
    seconds = []
    for _ in range(repeats):
        started = perf_counter()
        result = job()
        seconds.append(perf_counter() - started)
    return result, seconds


def _cost(training: list[float], score: Callable[[], Any]) -> dict[str, float]:
    """Medians, so that loading the kernels in a first call does not count."""
    _, scoring = _timed(score, _SCORING_REPEATS)
    return {
        "training_seconds": median(training),
        "training_seconds_low": min(training),
        "training_seconds_high": max(training),
        "scoring_ms_per_1000": 1000 * median(scoring),
    }


if __name__ == "__main__":
    run(main)

"""The runner that the ablations and controls share. A variant is a few changed params, and is fitted once."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from qhealth.evaluation.ranking import Floats
from qhealth.evaluation.seeds import SCORES, seed_mean
from qhealth.studies.icu.experiments.variant_fits import Cohort, Job, Run, Setup, run_job
from qhealth.studies.sweep import run_tasks

# Every experiment stores its tasks under this one name, and so finds those that another has finished.
_STORE = "ablations"
_BASELINES = ("xgboost", "dnn")


class Variant(NamedTuple):
    """One point of a plot. `changes` has keys of params.yaml, and `series` is the model's name unless given."""

    label: str | float
    changes: Mapping[str, Any]
    model: str = "hqml"
    series: str = ""


def default_setups(seeds: int) -> list[Setup]:
    """The first is the pipeline's own. The others train from the next seeds, on the same split."""
    setup = Setup.of_pipeline()
    return [setup.changed({"seed": setup.seed + offset}) for offset in range(seeds)]


def default_hqml(defaults: Sequence[Setup], cohort: Cohort) -> list[Run]:
    jobs = [Job(("hqml",), setup, setup) for setup in defaults]
    return [runs["hqml"] for runs in run_tasks(_STORE, run_job, jobs, cohort)]


def compare(variants: Sequence[Variant], seeds: int) -> pd.DataFrame:
    """A row for each variant: its scores on the test rows, and their paired differences from the default's.

    The default is HQML under params.yaml, or for a baseline that baseline. A baseline's row also has `hqml_lead`:
    the AUROC of the first HQML variant with its label, less its own.
    """
    defaults = default_setups(seeds)
    plain = {variant.model: Variant("", {}, variant.model) for variant in variants if variant.model in _BASELINES}
    plain["hqml"] = Variant("", {})
    runs = _fit([*plain.values(), *variants], defaults)

    def runs_of(variant: Variant) -> list[Run]:
        return [runs[setup.changed(variant.changes).model_dump_json(), variant.model] for setup in defaults]

    def scores_of(variant: Variant) -> Floats:
        return np.stack([run.scores.T for run in runs_of(variant)], axis=1)

    rows = []
    for variant in variants:
        scores, reference = scores_of(variant), plain.get(variant.model, plain["hqml"])
        row: dict[str, Any] = {"label": variant.label, "series": variant.series or variant.model}
        for name, own, theirs in zip(SCORES, scores, scores_of(reference), strict=True):
            row |= _estimate(name, own) | _estimate(f"{name}_difference", own - theirs, tested=True)
        if variant.model in _BASELINES:
            hqml = next(other for other in variants if (other.label, other.model) == (variant.label, "hqml"))
            row |= _estimate("hqml_lead", scores_of(hqml)[0] - scores[0], tested=True)
        facts = [run.facts for run in runs_of(variant)]
        row |= {key: np.mean([each[key] for each in facts]) for key in facts[0]}
        flags = " ".join(f"-S {key}={json.dumps(value)}" for key, value in variant.changes.items()).replace('"', "")
        is_default = variant.model == reference.model and defaults[0].changed(variant.changes) == defaults[0]
        rows.append(row | {"model": variant.model, "is_default": is_default, "params": flags})
    return pd.DataFrame(rows)


def _fit(variants: Sequence[Variant], defaults: Sequence[Setup]) -> dict[tuple[str, str], Run]:
    """Each variant's run from each seed, by its setup's JSON and its model."""
    cohort = Cohort.read()
    references = default_hqml(defaults, cohort)
    runs = {(setup.model_dump_json(), "hqml"): run for setup, run in zip(defaults, references, strict=True)}

    jobs: dict[tuple[str, str], Job] = {}
    # Grids rise in cost, so backwards they leave short tasks to fill the cores at the end.
    for variant in reversed(variants):
        for default, reference in zip(defaults, references, strict=True):
            setup = default.changed(variant.changes)
            if (setup.model_dump_json(), variant.model) not in runs:
                # Models that need preprocessing of their own share one task, and so one fit of it.
                key = setup.model_dump_json(), variant.model if setup.has_rows_of(default) else ""
                models = {variant.model, *(jobs[key].models if key in jobs else ())}
                jobs[key] = Job(tuple(sorted(models)), setup, default, reference.trained)
    for (setup_json, _), done in zip(jobs, run_tasks(_STORE, run_job, jobs.values(), cohort), strict=True):
        runs |= {(setup_json, model): run for model, run in done.items()}
    return runs


def _estimate(name: str, scores: Floats, *, tested: bool = False) -> dict[str, float]:
    value, low, high, p = seed_mean(scores)
    return {name: value, f"{name}_low": low, f"{name}_high": high} | ({f"{name}_p": p} if tested else {})

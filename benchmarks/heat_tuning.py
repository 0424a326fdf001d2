"""Tune LightGBM and the quantum model alike: the same number of random trials, judged on validation years alone.

    python benchmarks/heat_tuning.py data/heat/weeks [OTHER_WEEKS ...] [--trials 12] [--models qsm ...]

Each folder is a copy of what `dvc repro heat_harmonise` writes. A trial's score is the share of its own loss that it
explains, R² or D², averaged over the folders. The best trial of each model is printed as a line for params.yaml.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from qhealth.evaluation.heat.errors import count_metrics
from qhealth.models.heat.description import Preparation
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.settings import QsmSettings
from qhealth.models.settings import LightGbmSettings
from qhealth.studies.stage import param

SPACES = {
    "lightgbm": {
        "trees": [10000],
        "learning_rate": [0.03, 0.06, 0.1],
        "leaves": [4, 8, 16, 32],
        "min_leaf": [5, 20, 80],
        "column_subsample": [0.5, 0.8, 1.0],
        "l2": [0.0, 10.0, 100.0],
    },
    "qsm": {
        "epochs": [40],
        "batches": [32, 64],
        "learning_rate": [0.01, 0.02, 0.04],
        "input_scale": [0.05, 0.1, 0.2],
        "head": [0, 16, 32],
        "weight_decay": [0.0, 0.0001, 0.001],
    },
}
MODELS = ("lightgbm", "lightgbm_poisson", "qsm", "qsm_poisson")


def read_counts(folder: Path) -> list[Counts]:
    reduction, rows = Preparation.read(folder / "preparation.json").reduction, pd.read_parquet(folder / "rows.parquet")
    return [Counts.of(rows[rows["part"] == part], reduction) for part in ("train", "validation")]


def score(model: str, trial: dict[str, float], train: Counts, validation: Counts) -> float:
    loss, seed = "poisson" if model.endswith("poisson") else "squared", param("seed", int)
    if model.startswith("qsm"):
        from qhealth.models.heat.qsm import fit_qsm

        size = param("heat.max_qubits", int), param("model.depth", int)
        fitted = fit_qsm(train, validation, loss, QsmSettings(**trial), *size, seed)
    else:
        from qhealth.models.heat.boosting import fit_lightgbm

        fitted = fit_lightgbm(train, validation, loss, LightGbmSettings(**trial), seed)
    return count_metrics(validation.events, fitted.predict(validation.design), 1)["d2" if loss == "poisson" else "r2"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    datasets = [read_counts(folder) for folder in arguments.folders]
    for model in arguments.models:
        rng, space, results = np.random.default_rng(0), SPACES[model.removesuffix("_poisson")], []
        for _ in range(arguments.trials):
            trial, started = {key: rng.choice(values).item() for key, values in space.items()}, process_time()
            scores = [score(model, trial, *dataset) for dataset in datasets]
            results.append((np.mean(scores), trial))
            print(f"# {model} {np.round(scores, 4)} in {process_time() - started:.1f} s: {trial}", flush=True)
        best = max(results, key=lambda result: result[0])[1]
        print(f"{model}: {best}".replace("'", ""), flush=True)


if __name__ == "__main__":
    main()

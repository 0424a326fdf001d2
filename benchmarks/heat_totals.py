"""Predict each year's published totals from the years before it, with and without weather.

    python benchmarks/heat_totals.py PATH [PATH ...] [--first-year 2010]

The study's own split holds out two years, which is too few to judge yearly totals by. This repeats the split,
the preprocessing and the training for each year in turn, with the settings of params.yaml.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from qhealth.evaluation.heat.totals import total_errors, yearly_totals
from qhealth.features.heat.dataset import build_dataset
from qhealth.features.heat.records import Records
from qhealth.models.heat.baselines import fit_poisson_regression, fit_seasonal_mean
from qhealth.models.heat.boosting import fit_lightgbm
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.qsm import fit_qsm
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.tables import HeatTables
from qhealth.studies.params import Params
from qhealth.studies.stage import param


def predict_year(us: Records, year: int, params: Params) -> pd.DataFrame:
    heat, seed = params.heat, params.seed
    us = replace(us, events=us.events[us.events["year"] <= year])
    nowhere = Records.of(HeatTables.empty("catalonia"))
    years = heat.years.model_copy(update={"test": 1})
    dataset = build_dataset(us, nowhere, 1, years, heat.weather, heat.synthesis, heat.reduction, seed)
    parts = dict(list(dataset.rows.groupby("part")))
    # As in a saved model: an era that training never saw counts as the last that it did.
    test = parts["test"].assign(new_coding=parts["train"]["new_coding"].max())
    train, validation = (Counts.of(parts[part], dataset.reduction) for part in ("train", "validation"))
    models = {
        "qsm_poisson": fit_qsm(
            train, validation, "poisson", heat.qsm_poisson, heat.max_qubits, params.model.depth, seed
        ),
        "lightgbm_poisson": fit_lightgbm(train, validation, "poisson", heat.lightgbm_poisson, seed),
        "poisson_regression": fit_poisson_regression(train),
        "seasonal_mean": fit_seasonal_mean(train),
    }
    design = dataset.reduction.transform(test)
    predicted = pd.DataFrame({name: model.predict(design) for name, model in models.items()}, index=test.index)
    return yearly_totals(test, predicted, us.events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--first-year", type=int, default=2010)
    arguments = parser.parse_args()
    us, params = Records.of(load_heat(arguments.paths, "us")), param("", Params)
    last = min(us.weather.known_days[-1].year, us.events["year"].max())
    sums = pd.concat(predict_year(us, year, params) for year in range(arguments.first_year, last + 1))
    print(sums.round().astype(int).to_string())
    observed = sums.pop("observed")
    print(pd.DataFrame({name: total_errors(observed, sums[name]) for name in sums}).round(3).to_string())


if __name__ == "__main__":
    main()

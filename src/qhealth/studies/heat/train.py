"""What every training stage does around its models' own fits."""

from collections.abc import Callable, Mapping

import pandas as pd
from joblib import Parallel, delayed

from qhealth.evaluation.heat.performance import count_performance
from qhealth.models.heat.bundle import CountModel
from qhealth.models.heat.description import Preparation
from qhealth.models.heat.estimator import CountEstimator, Counts
from qhealth.models.manifest import record_performance
from qhealth.progress import say
from qhealth.studies.heat.files import AREAS, MODELS, PREDICTIONS, PREPARATION
from qhealth.studies.heat.tables import HELD_OUT, read_rows, write_table

Fit = Callable[[Counts, Counts], CountEstimator]


def train_models(fits: Mapping[str, Fit], *, side_by_side: bool = False) -> None:
    """Fit each on (training, validation) rows and save it. The saved folder then predicts the held-out rows.

    Fits may run `side_by_side`, on threads, if they share no random state.
    """
    preparation, areas = Preparation.read(PREPARATION), pd.read_parquet(AREAS)
    train, validation, held_out = read_rows("train"), read_rows("validation"), read_rows(*HELD_OUT)
    counts = [Counts.of(rows, preparation.reduction) for rows in (train, validation)]
    test = held_out[held_out["part"] == "test"].dropna(subset="events")

    def train_one(name: str, fit: Fit) -> None:
        say(f"Training {name}")
        CountModel.assemble(name, preparation, areas, fit(*counts), train, validation).save(MODELS / name)
        model = CountModel.load(MODELS / name)
        predictions = held_out[["country", "area", "week_start"]].join(model.forecast(held_out))
        predictions["outside_training_range"] = model.outside_training_range(held_out)
        write_table(PREDICTIONS / f"{name}.parquet", predictions)
        record_performance(MODELS / name, count_performance(test, predictions.loc[test.index]))

    Parallel(-1 if side_by_side else 1, "threading")(delayed(train_one)(*each) for each in fits.items())

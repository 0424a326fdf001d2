"""Scoring a user's file of area-weeks: expected events for each row, and what the reader should know about them."""

from collections.abc import Sequence

import pandas as pd

from qhealth.models.heat.bundle import CountModel
from qhealth.models.heat.description import Description
from qhealth.models.marks import marked_names
from qhealth.models.score_rows import Explain, Source, score_rows

KEYS = ("area", "week_start")


def score_weeks(
    model: CountModel, source: Source, ids: Sequence[str] = (), explain: Explain | None = None
) -> pd.DataFrame:
    """One row for each row of the file, in order. Any bad value stops the whole file."""
    inputs = model.description.inputs
    return score_rows(source, inputs, lambda _, rows: score_checked_weeks(model, rows), ids, explain, keys=KEYS)


def score_checked_weeks(model: CountModel, rows: pd.DataFrame) -> pd.DataFrame:
    lacking = marked_names(rows.isna())
    problem = ("lacks " + lacking).where(lacking != "", "")
    # The season's first and last days fall in a week more or less from one year to the next.
    first, last = model.description.weeks
    problem[(rows["week"] < first - 1) | (rows["week"] > last + 1)] = f"outside the model's weeks, {first} to {last}"

    forecast = model.forecast(rows[problem == ""]).drop(columns="predicted").reindex(rows.index)
    return forecast.astype({"events_low": "Int64", "events_high": "Int64"}).assign(
        outside_training_range=model.outside_training_range(rows),
        problem=problem,
        trained_on=trained_on(model.description),
    )


def trained_on(described: Description) -> str:
    return f"{described.preparation.source} data, {described.preparation.target} counts"

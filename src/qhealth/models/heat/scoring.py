"""Scoring a user's file of area-weeks: expected events for each row, and what the reader should know about them."""

from pathlib import Path

import pandas as pd

from qhealth.models.heat.bundle import CountModel, marked_names
from qhealth.sources.table_file import read_table
from qhealth.sources.table_values import parse_columns

_KEYS = ("area", "week_start")


def score_weeks(model: CountModel, path: Path) -> pd.DataFrame:
    """One row for each row of the file, in order. Any bad value stops the whole file."""
    described = model.description
    file = read_table(path, [column.name for column in described.inputs], _KEYS)
    rows = parse_columns(file, described.inputs)

    lacking = marked_names(rows.isna())
    problem = ("lacks " + lacking).where(lacking != "", "")
    # The season's first and last days fall in a week more or less from one year to the next.
    first, last = described.weeks
    problem[(rows["week"] < first - 1) | (rows["week"] > last + 1)] = f"outside the model's weeks, {first} to {last}"

    forecast = model.forecast(rows[problem == ""]).drop(columns="predicted").reindex(rows.index)
    return (
        file.cells[[key for key in _KEYS if key in file.cells]]
        .join(forecast.astype({"events_low": "Int64", "events_high": "Int64"}))
        .assign(
            outside_training_range=model.outside_training_range(rows),
            problem=problem,
            trained_on=f"{described.preparation.source} data, {described.preparation.target} counts",
        )
    )

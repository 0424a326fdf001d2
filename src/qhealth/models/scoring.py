"""Scoring a user's patients: a risk for each row, and what the reader should know about it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.models.bundle import Description, RiskModel
from qhealth.models.marks import marked_names
from qhealth.models.score_rows import Explain, Source, score_rows
from qhealth.schema import Column
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_values import parse_columns

WINDOW = Column(name="window_hours")


def score_file(
    model: RiskModel, source: Source, ids: Sequence[str] = (), explain: Explain | None = None
) -> pd.DataFrame:
    """One row for each row of the file, in order. Any bad value stops the whole file."""
    inputs = model.description.inputs
    scores = score_rows(source, inputs, partial(score_patients, model), ids, explain, optional=[WINDOW.name])
    if len(scores) and scores["risk"].isna().all():
        raise InputError(
            f"The table has no row that can be scored: each needs at least "
            f"{len(inputs) - model.description.max_missing_inputs} of the model's {len(inputs)} inputs, "
            f"and the fullest has {len(inputs) - scores['imputed'].min()}."
        )
    return scores


def score_patients(model: RiskModel, file: TableFile, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` are the file's checked inputs."""
    described = model.description
    if described.window_hours and WINDOW.name in file.cells:
        hours = parse_columns(file, [WINDOW])[WINDOW.name].fillna(described.window_hours)
        if (other := hours != described.window_hours).any():
            raise file.error(
                other, f"is not the window of {described.window_hours} hours that the model was trained on"
            )
    imputed = rows.isna().sum(axis=1)
    scorable = imputed <= described.max_missing_inputs
    risk = pd.Series(np.nan, index=rows.index)
    risk[scorable] = model.risk(rows if scorable.all() else rows[scorable])
    if risk[scorable].isna().any():
        raise InputError(f"The model {described.name} gives no number as a risk. Pull or train it again.")
    return pd.DataFrame(
        {
            "risk": risk,
            "imputed": imputed,
            "outside_training_range": marked_names(unseen(described, rows)),
            "problem": pd.Series("", index=rows.index, dtype="str").where(scorable, "too few values to score"),
            "trained_on": described.source,
        }
    )


def unseen(described: Description, rows: pd.DataFrame) -> pd.DataFrame:
    """For each row and input, whether training had no value so low or so high, or no patient of that level."""
    marks = {}
    for name, (low, high) in described.training_ranges.items():
        values = rows[name].to_numpy()
        marks[name] = (values < low) | (values > high)
    for name, summary in (described.input_summaries or {}).items():
        if summary.shares:
            marks[name] = rows[name].isin([level for level, share in summary.shares.items() if not share]).to_numpy()
    return pd.DataFrame(marks, index=rows.index)

"""Scoring a user's file: a risk for each row, and what the reader should know about it."""

import re
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.models.bundle import RiskModel
from qhealth.schema import Column
from qhealth.sources.table_file import read_table
from qhealth.sources.table_values import parse_columns

_WINDOW = Column(name="window_hours")
_ID_COLUMN = re.compile(r"(?i:id|mrn|recordid|patient|.*[ _.\-]id)|.*[a-z]I[dD]")


def score_file(model: RiskModel, path: Path) -> pd.DataFrame:
    """One row for each row of the file, in order. Any bad value stops the whole file."""
    described = model.description
    names = [column.name for column in described.inputs]
    file = read_table(path, names, optional=[_WINDOW.name])
    if described.window_hours and _WINDOW.name in file.cells:
        hours = parse_columns(file, [_WINDOW])[_WINDOW.name].fillna(described.window_hours)
        if (other := hours != described.window_hours).any():
            raise file.error(
                other, f"is not the window of {described.window_hours} hours that the model was trained on"
            )
    table = parse_columns(file, described.inputs)

    imputed = table.isna().sum(axis=1)
    too_empty = imputed > described.max_missing_inputs
    if len(table) and too_empty.all():
        raise InputError(
            f"{path} has no row that can be scored: each needs at least {len(names) - described.max_missing_inputs} "
            f"of the model's {len(names)} inputs."
        )
    outside = pd.Series("", index=table.index, dtype="str")
    for name, (low, high) in described.training_ranges.items():
        outside[(table[name] < low) | (table[name] > high)] += f"{name} "

    ids = [name for name in file.cells if _ID_COLUMN.fullmatch(str(name)) and name not in names]
    return file.cells[ids].assign(
        risk=pd.Series(model.risk(table), index=table.index).mask(too_empty),
        imputed=imputed,
        outside_training_range=outside.str.strip(),
        problem=too_empty.map({True: "too few values to score", False: ""}),
        trained_on=described.source,
    )

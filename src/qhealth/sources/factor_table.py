"""A user's table of patients, with an outcome and the candidate factors that the user names."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.column_kinds import infer_column, parse_inferred, read_outcome
from qhealth.sources.patient_ids import names_a_patient, repeated_ids
from qhealth.sources.table_file import read_table

# More is free text, a date or an identifier.
MAX_LEVELS = 20
# A rarer level may be a typing slip, teaches a model nothing, and by its name in the metrics could point to a patient.
SMALLEST_LEVEL = 10


def read_factor_table(
    path: Path,
    outcome: str,
    event: str | None,
    factors: Sequence[str],
    categories: Collection[str] = (),
    numbers: Collection[str] = (),
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """The factors and an outcome of 0 or 1, in an order that the file's own has no effect on, and the factors' kinds.

    `event` is the outcome's value for patients who have it. An outcome of yes and no needs none.
    The factors in `categories` and `numbers` are of those kinds, whatever their values suggest.
    """
    file = read_table(path, [outcome, *factors])
    if file.cells.empty:
        raise InputError(f"{path} has no rows below its header.")
    for name in filter(names_a_patient, file.cells.columns.difference([outcome, *factors])):
        # Else one patient could be both learnt from and tested on, and every model would seem better than it is.
        if (again := repeated_ids(file, name)).any():
            raise file.error(
                again, "is in an earlier row too; keep one row a patient, or rename a column that is no id"
            )
    columns = tuple(infer_column(file, name, categories, numbers) for name in factors)
    for column in columns:
        if len(column.levels) > MAX_LEVELS:
            raise InputError(
                f"{path}, column {column.name}: its {len(column.levels):,} different values are not numbers, and a "
                f"category may have {MAX_LEVELS}. Group them, or leave the column out."
            )
    table = parse_inferred(file, columns)
    if constant := [name for name in factors if table[name].nunique() < 2]:
        raise InputError(f"{path}: {', '.join(constant)} never varies, so it cannot be a factor. Leave it out.")
    table[outcome] = read_outcome(file, outcome, event)
    return table.sort_values([outcome, *factors], ignore_index=True), columns


def without_rare_levels(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """Count as missing each level that too few patients have."""
    kept = []
    for column in columns:
        levels = tuple(level for level in column.levels if (table[column.name] == level).sum() >= SMALLEST_LEVEL)
        if column.levels:
            if len(levels) < 2:
                raise InputError(f"{column.name} needs two values that {SMALLEST_LEVEL} patients have. Leave it out.")
            table = table.assign(**{column.name: table[column.name].where(table[column.name].isin(levels))})
        kept.append(column.model_copy(update={"levels": levels}))
    return table, tuple(kept)

"""A cohort from any table: each column that has no other role is an input."""

from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.schema import Column
from qhealth.sources.cohort import Cohort
from qhealth.sources.column_kinds import infer_column, parse_inferred, read_outcome
from qhealth.sources.giveaway import sign_of_giving_away
from qhealth.sources.icu_choice import TableSettings
from qhealth.sources.patient_ids import id_text, names_a_patient, repeated_ids
from qhealth.sources.table_file import TableFile, is_id_column, read_table

# Each level takes a column of the models' matrix, and imputation grows with the cube of their number.
MAX_LEVELS = 100
MAX_MATRIX_COLUMNS = 1000
_MAX_CANDIDATES = 2 * MAX_MATRIX_COLUMNS
_OWN_NAMES = ("stay_id", "subject_id", "died")


def read_cohort(path: Path, settings: TableSettings) -> Cohort:
    """The order of the file's rows and columns has no effect."""
    file = read_table(path, settings.named_columns)
    if file.cells.empty:
        raise InputError(f"{path} has no rows below its header.")
    outcome = read_outcome(file, settings.outcome, None if settings.event is None else str(settings.event))

    columns = _columns(file, settings)
    table = parse_inferred(file, columns)
    asked_for = {*settings.numbers, *settings.subgroups, settings.severity_score}
    serial = [name for name in table.columns if name not in asked_for and _is_serial_number(table[name])]
    _leave_out(file, settings, serial, "identifiers")
    seen = [column for column in columns if column.name not in {*serial, *settings.ignore}]
    _refuse_giveaways(path, table[[column.name for column in seen if column.name not in settings.trusted]], outcome)

    constant = [column.name for column in seen if table[column.name].nunique() < 2]
    if settings.severity_score in constant:
        raise InputError(f"{path}: the severity score {settings.severity_score} never varies.")
    _leave_out(file, settings, constant, "having one value or none")
    inputs = tuple(column for column in seen if column.name not in {*constant, settings.severity_score})
    _check_inputs(path, inputs)

    by_name = {column.name: column for column in columns}
    score = by_name[settings.severity_score] if settings.severity_score else None
    subgroups = tuple(by_name[name] for name in settings.subgroups)
    names = list(dict.fromkeys(column.name for column in (*inputs, *subgroups, *filter(None, [score]))))
    if taken := [name for name in names if name in _OWN_NAMES]:
        raise InputError(f"{path}: the study keeps the name {taken[0]} for itself. Rename that column, or ignore it.")
    table = table[names].assign(died=outcome)
    if settings.patient_id:
        table["subject_id"] = _patients(file, settings.patient_id)
    table = table.sort_values(list(table.columns), ignore_index=True)
    table["stay_id"] = table.index
    table["subject_id"] = table.get("subject_id", table.index)
    return Cohort(table[[*_OWN_NAMES, *names]], inputs, score, {"rows": len(table)}, subgroups=subgroups)


def _columns(file: TableFile, settings: TableSettings) -> list[Column]:
    """Those that might be inputs, the score and the subgroups, in order of name."""
    unread = {settings.outcome, settings.patient_id, *settings.ignore} - {*settings.subgroups}
    names = sorted(set(file.cells.columns) - unread, key=str.casefold)
    numbers = {*settings.numbers, *filter(None, [settings.severity_score])}
    categories = {*settings.categories, *filter(_names_an_id, settings.subgroups)} - numbers
    ids = [name for name in names if _names_an_id(name) and name not in categories | numbers]
    _leave_out(file, settings, ids, "identifiers")

    # Telling each column's kind takes a while. Text and dates will drop out, but not as many as this.
    if len(names) > _MAX_CANDIDATES and sum(file.cells[name].nunique() > 1 for name in names) > _MAX_CANDIDATES:
        raise InputError(
            f"{file.path} has {len(names):,} columns to learn from, and the limit is {MAX_MATRIX_COLUMNS:,} inputs."
        )
    columns = [infer_column(file, name, categories, numbers) for name in names if name not in ids]
    most_levels = min(MAX_LEVELS, max(2, len(file.cells) // 2))
    text = [column.name for column in columns if len(column.levels) > most_levels]
    if wanted := [name for name in text if name in {*categories, *settings.subgroups}]:
        raise InputError(f"{file.path}, column {wanted[0]}: a category may have {most_levels} values. Group them.")
    _leave_out(file, settings, text, f"text or dates with over {most_levels} different values")
    return [column for column in columns if column.name not in text]


def _leave_out(file: TableFile, settings: TableSettings, names: list[str], reason: str) -> None:
    for name in filter(_names_an_id, [] if settings.patient_id else names):
        # Else one patient could be both learnt from and tested on, and every model would seem better than it is.
        if repeated_ids(file, name).any():
            raise InputError(
                f"{file.path}: {name} looks like an identifier, and its values repeat. If it tells whose a row is, set "
                "icu.table.patient_id to it. If not, list it in icu.table.ignore or icu.table.categories."
            )
    if names:
        say(f"Left out as {reason}: {', '.join(names)}")


def _is_serial_number(values: pd.Series) -> bool:
    """Whole numbers that never repeat, in a range so narrow that measurements would have, several times over."""
    if values.dtype != float or not values.is_unique or (values % 1 != 0).any():
        return False
    return bool(len(values) ** 2 / 2 > 10 * (values.max() - values.min()))


def _refuse_giveaways(path: Path, table: pd.DataFrame, outcome: pd.Series) -> None:
    signs = {str(name): sign_of_giving_away(values, outcome) for name, values in table.items()}
    if found := [f"{name} gives the outcome away: {sign}." for name, sign in signs.items() if sign]:
        raise InputError(
            f"{path}: {' '.join(found)} List such a column in icu.table.ignore or, if it really is known before the "
            "outcome, in icu.table.trusted."
        )


def _check_inputs(path: Path, inputs: tuple[Column, ...]) -> None:
    if not inputs:
        raise InputError(f"{path} has no column left to predict the outcome from.")
    if (width := sum(len(column.levels) or 1 for column in inputs)) > MAX_MATRIX_COLUMNS:
        raise InputError(
            f"{path} has {width:,} inputs, counting each value of a category, and the limit is {MAX_MATRIX_COLUMNS:,}."
        )
    for kind, plural in {"number": "Numbers", "flag": "Flags", "category": "Categories"}.items():
        if names := [column.name for column in inputs if column.kind == kind]:
            say(f"{plural}: {', '.join(names)}")


def _patients(file: TableFile, name: str) -> pd.Series:
    """Numbers of our own, so that the user's ids go no further."""
    ids = id_text(file, name)
    if ids.isna().any():
        raise file.error(ids.isna(), "is no patient id; fill it in, or remove the row")
    return pd.Series(pd.factorize(ids, sort=True)[0], ids.index)


def _names_an_id(name: str) -> bool:
    return is_id_column(name) or names_a_patient(name)

"""The columns of a user's table that say whose a row is."""

import re

import pandas as pd

from qhealth.sources.table_file import TableFile
from qhealth.sources.table_values import plain_text

_NAME = re.compile(
    r"(patient|subject|person|participant|pt)[ _.\-]?(id|n[or]|num|number|code|key)?|(p|u?subj|record[ _.\-]?)?id|mrn",
    re.I,
)


def names_a_patient(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def id_text(file: TableFile, name: str) -> pd.Series:
    """007, 7 and 7.0 are one patient, whom a spreadsheet has respelt."""
    return plain_text(file.cells[name]).str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True)


def repeated_ids(file: TableFile, name: str) -> pd.Series:
    """Which rows have an earlier row's id. One value throughout, as is left of ids that were removed, is no id."""
    ids = id_text(file, name)
    return ids.duplicated() & ids.notna() & (ids.nunique() > 1)

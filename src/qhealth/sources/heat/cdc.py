"""CDC's Environmental Public Health Tracking: yearly heat illness by state, from the Data Explorer or the API."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.heat.published import UnusableFileError, as_file, read_json
from qhealth.sources.heat.tables import COUNTED_MONTHS, EVENTS, MAX_COUNT, Outcome
from qhealth.sources.table_file import TableFile, read_table

_WORDS: dict[Outcome, str] = {
    "hospitalizations": "hosp",
    "emergency": r"emerg|(?<![a-z])e[dr](?![a-z])",
    "deaths": "death|mortal",
}
_AGE_GROUPS, _SEXES = 5, 2
_PLAIN_COLUMNS = ["StateFIPS", "Year", "Value", "State", "Data Comment"]


def outcome_of(path: Path) -> Outcome:
    """The file's name is all that tells deaths from admissions: an export does not say what it counts."""
    named = [outcome for outcome, words in _WORDS.items() if re.search(words, path.name.lower())]
    if len(named) != 1:
        raise InputError(
            f"{path} is from CDC, whose files do not say what they count. Put one of {', '.join(_WORDS)} in its name."
        )
    return named[0]


def read_export(path: Path) -> pd.DataFrame:
    file = read_table(path, _PLAIN_COLUMNS[:3], _PLAIN_COLUMNS[3:])
    if file.cells.empty:
        raise InputError(f"{path} has a header, but no rows. Download it again.")
    strata = [name for name in file.cells if name not in _PLAIN_COLUMNS]
    # Two strata come run together in one column, as `Age Group"Gender`.
    headings = " ".join(map(str, strata)).lower()
    if other := re.sub(r"age group|gender|sex|\"", "", headings).strip():
        raise UnusableFileError(path, f"is split by {other!r}. Export counts by state, or by state, age and sex.")
    expected = (_AGE_GROUPS if "age" in headings else 1) * (_SEXES if re.search("gender|sex", headings) else 1)
    return _totals(replace(file, cells=file.cells.drop_duplicates()), "StateFIPS", "Year", "Value", expected)


def read_reply(path: Path) -> pd.DataFrame:
    """An unstratified reply of `getCoreHolder`."""
    rows = read_json(path).get("tableResult")
    if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise InputError(f"{path} is a reply from CDC with no rows. Download it again.")
    file = as_file(path, pd.DataFrame(rows), ["geoId", "temporal", "dataValue", "suppressionFlag"], first_row=1)
    shown = file.cells["dataValue"].mask(file.cells["suppressionFlag"].astype("str") == "1")
    return _totals(replace(file, cells=file.cells.assign(dataValue=shown)), "geoId", "temporal", "dataValue", 1)


def _totals(file: TableFile, state: str, year: str, value: str, strata: int) -> pd.DataFrame:
    text = file.cells[value].astype("str").str.replace(r",(\d{3})\b", r"\1", regex=True)
    events = cells.numbers(
        replace(file, cells=file.cells.assign(**{value: text})), [Column(name=value, low=0, high=MAX_COUNT)]
    )[value]
    cells.check_whole(file, events)
    regions = cells.codes(file, state).astype("str")
    if (other := ~regions.str.fullmatch(r"\d\d")).any():
        raise file.error(other, "is not a state's code")
    groups = events.groupby([regions.rename("region"), cells.years(file, year).rename("year")])
    if (found := groups.size().max()) != strata:
        raise InputError(
            f"{file.path} has up to {found} rows for a state's year, where a total needs {strata}. "
            "Export every age group and sex, or no strata."
        )
    first, last = COUNTED_MONTHS["us"]
    # A sum that lacks a stratum would pass for a low total.
    totals = groups.sum(min_count=strata).rename("events").reset_index()
    return EVENTS.typed(totals.assign(first_month=first, last_month=last))

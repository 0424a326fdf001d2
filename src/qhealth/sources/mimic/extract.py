"""The ICU cohort of MIMIC-IV. One text of SQL gives the same rows on both engines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import pandas as pd

from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.sources.cohort import Cohort
from qhealth.sources.icu_choice import LONGEST_WINDOW_HOURS
from qhealth.sources.mimic import duck
from qhealth.sources.mimic.columns import SAPS_II, input_columns, series_input_columns
from qhealth.sources.mimic.concepts import statement

_SECONDS_BETWEEN_LINES = 10

# In the order in which sql/selection applies them.
STEPS = (
    "adult",
    "first_stay_of_admission",
    "in_icu_at_window_end",
    "complete_vitals",
    "no_early_treatment_limit",
    "no_incomplete_transfer",
    "first_stay_of_patient",
)
_FAULTS = {
    "release_3_0": "This is MIMIC-IV 3.0, whose laboratory items were renumbered by accident. Use 3.1 or 2.2.",
    "bad_id": "An id is repeated or missing in icustays, admissions or patients. Was a table loaded twice?",
    "orphan": "An ICU stay has no admission time or patient's age. Are admissions and patients complete?",
    "bad_outcome": "admissions.hospital_expire_flag must be 0 or 1 for every ICU stay. Use PhysioNet's own table.",
}


def from_files(folder: Path, window_hours: int = 24, patients: range | None = None) -> Cohort:
    """Read PhysioNet's hosp/ and icu/ folders, of .csv.gz, .csv or .parquet files; of `patients` alone, if given."""
    with duck.connect(folder, patients) as connection:
        return _extract(lambda sql: connection.execute(sql).df(), window_hours)


def from_server(url: str, window_hours: int = 24) -> Cohort:
    """Read the schemas mimiciv_hosp and mimiciv_icu. The role needs no right but to read them."""
    from qhealth.sources.mimic import postgres  # SQLAlchemy and psycopg are slow to import.

    with postgres.reader(url) as read:
        return _extract(read, window_hours)


def check_window(window_hours: int) -> None:
    if not 1 <= window_hours <= LONGEST_WINDOW_HOURS:
        raise InputError(f"A window of {window_hours} hours is not possible; choose 1 to {LONGEST_WINDOW_HOURS}.")


def _extract(read: Callable[[str], pd.DataFrame], window_hours: int) -> Cohort:
    check_window(window_hours)
    if faults := sorted(read(statement("faults", window_hours))["fault"]):
        raise InputError(" ".join(_FAULTS[fault] for fault in faults))
    limits = read(statement("limits", window_hours))
    inputs, series_inputs = input_columns(limits), series_input_columns(limits)
    with _signs_of_life():
        stays = read(statement("cohort", window_hours))

    flow = {"icu_stays": (left := len(stays))}
    for step in STEPS:
        flow[step] = left = left - int((stays["failed_step"] == step).sum())

    kept = stays[stays["failed_step"].isna()]
    types = dict.fromkeys(("stay_id", "subject_id", "hadm_id", "died"), "int64") | {
        column.name: "str" if column.kind == "category" else "float64" for column in (*inputs, *series_inputs, SAPS_II)
    }
    table = kept[list(types)].astype(types).sort_values("stay_id", ignore_index=True)
    # Only DuckDB keeps the sign of a zero. The copy gathers the columns into one block.
    table = table.replace(0.0, 0.0).copy()
    return Cohort(table=table, inputs=inputs, severity_score=SAPS_II, flow=flow, series_inputs=series_inputs)


@contextmanager
def _signs_of_life() -> Iterator[None]:
    """The whole database takes minutes, in one statement that has no steps to count."""
    done = Event()

    def report() -> None:
        seconds = 0
        while not done.wait(_SECONDS_BETWEEN_LINES):
            seconds += _SECONDS_BETWEEN_LINES
            say(f"Extracting the cohort ({seconds} s)")

    Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()

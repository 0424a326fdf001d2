"""An ICU cohort from any of its sources."""

from dataclasses import replace
from pathlib import Path

from qhealth.errors import InputError
from qhealth.sources import challenge2012
from qhealth.sources.cohort import Cohort
from qhealth.sources.icu_choice import Source, mimic_url
from qhealth.sources.mimic.extract import from_files, from_server
from qhealth.sources.simulated_icu.cohort import simulate_cohort
from qhealth.sources.simulated_label import SIMULATED_LABEL


def icu_cohort(source: Source, folder: Path | None, window_hours: int, simulated_patients: int, seed: int) -> Cohort:
    """Read the raw data in `folder`, after writing it there if it is simulated. Without one, ask the MIMIC server."""
    cohort = _read(source, folder, window_hours, simulated_patients, seed)
    # The rows carry their window, so that a model trained on another can refuse them.
    return replace(cohort, table=cohort.table.assign(window_hours=window_hours))


def label_of(source: Source, folder: Path | None) -> Source:
    """What results call the data. Simulated tables stay so when they are read as MIMIC-IV."""
    return "simulated" if folder and (folder / SIMULATED_LABEL).exists() else source


def _read(source: Source, folder: Path | None, window_hours: int, simulated_patients: int, seed: int) -> Cohort:
    if source == "mimic":
        return from_files(folder, window_hours) if folder else from_server(mimic_url(), window_hours)
    if folder is None:
        raise InputError(f"The {source} source needs the path of a folder.")
    if source == "challenge2012":
        return challenge2012.read_cohort(folder, window_hours)
    return simulate_cohort(folder, simulated_patients, seed, window_hours)

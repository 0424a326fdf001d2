"""Simulate raw ICU records, and extract the cohort from them with the SQL that real data goes through."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.progress import track
from qhealth.sources.cohort import Cohort
from qhealth.sources.mimic.extract import check_window, from_files
from qhealth.sources.mimic.tables import COLUMNS_READ, MODULES
from qhealth.sources.simulated_icu.bedside import Bedside
from qhealth.sources.simulated_icu.draws import Array, Stays
from qhealth.sources.simulated_icu.illness import draw_care, draw_organs, draw_physiology
from qhealth.sources.simulated_icu.laboratory import lab_events
from qhealth.sources.simulated_icu.population import draw_admissions, draw_patients
from qhealth.sources.simulated_icu.recorder import file_of, identifiers, record
from qhealth.sources.simulated_icu.registry import registry_tables
from qhealth.sources.simulated_icu.risk import death_risk
from qhealth.sources.simulated_label import SIMULATED_LABEL

MOST_PATIENTS = 1_000_000

# The share of simulated admissions that pass every step of selection.
_YIELD = 0.646
# Records run on past the window, as real ones do.
_HOURS_PAST_WINDOW = 2
# No patient's row depends on another's. In batches, DuckDB spills nothing and its time grows in step with the rows.
_PATIENTS_AT_ONCE = 10_000


def simulate_cohort(folder: Path, n_patients: int, seed: int, window_hours: int = 24) -> Cohort:
    """Write raw tables to `folder`, and return their cohort of about `n_patients`.

    The table gains `true_risk`, the probability with which each death was drawn. No model can beat it.
    """
    check_window(window_hours)
    if not 1 <= n_patients <= MOST_PATIENTS:
        raise InputError(f"Cannot simulate {n_patients:,} patients; choose 1 to {MOST_PATIENTS:,}.")
    _claim(folder)
    stays = _write_tables(folder, n_patients, seed, window_hours)

    ids = range(stays["subject_id"].min(), stays["subject_id"].max() + 1)
    batches = [ids[start : start + _PATIENTS_AT_ONCE] for start in range(0, len(ids), _PATIENTS_AT_ONCE)]
    with ThreadPoolExecutor(2) as pool:  # One batch runs while another is planned, which takes a single core.
        extracted = pool.map(partial(from_files, folder, window_hours), batches)
        parts = list(track(extracted, "Extracting, batches", len(batches)))
    table = pd.concat([part.table for part in parts]).sort_values("stay_id", ignore_index=True)
    table["true_risk"] = table["stay_id"].map(pd.Series(stays["true_risk"], index=stays["stay_id"]))
    flow = {step: sum(part.flow[step] for part in parts) for step in parts[0].flow}
    return replace(parts[0], table=table, flow=flow)


def _write_tables(folder: Path, n_patients: int, seed: int, window_hours: int) -> Stays:
    patients_rng, fate_rng, registry_rng, bedside_rng, lab_rng = np.random.default_rng(seed).spawn(5)
    stays = draw_patients(patients_rng, round(n_patients / _YIELD))
    stays |= draw_admissions(patients_rng, stays, window_hours)
    for draw in (draw_organs, draw_physiology, draw_care):
        stays |= draw(patients_rng, stays)
    stays |= identifiers(stays)
    risk = death_risk(stays)
    outcomes = _outcomes(stays, fate_rng.random(len(risk)) < risk)

    # The bedside and the laboratory are not told who dies.
    hours = window_hours + _HOURS_PAST_WINDOW
    tables = Bedside(bedside_rng, stays, hours).tables() | {"labevents": lab_events(lab_rng, stays, hours)}
    for name, batches in (tables | registry_tables(registry_rng, stays | outcomes)).items():
        record(folder, stays | outcomes, name, batches)
    return {"subject_id": stays["subject_id"], "stay_id": stays["stay_id"], "true_risk": risk}


def _claim(folder: Path) -> None:
    """Label the folder as simulated, unless it holds tables that were not, and empty it of an earlier simulation."""
    label = folder / SIMULATED_LABEL
    if not label.exists() and any((folder / module).exists() for module in MODULES):
        raise InputError(f"{folder} may hold real data, which a simulation would overwrite. Use another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    label.write_text("These tables are simulated. They describe no real patient.\n")
    # Or a run that stops part-way would leave a full set of tables, from two simulations.
    for table in COLUMNS_READ:
        file_of(folder, table).unlink(missing_ok=True)


def _outcomes(stays: Stays, died: Array) -> Stays:
    """Only those who survived their first admission come back for a second."""
    return {"died": died, "happened": (stays["person"] == np.arange(len(died))) | ~died[stays["person"]]}

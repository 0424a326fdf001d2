"""The PhysioNet/Computing in Cardiology Challenge 2012: one text file of measurements for each ICU stay."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.challenge2012_records import read_events
from qhealth.sources.cohort import Cohort
from qhealth.sources.series import CHARTED, TESTED, by_minute, ratio, summarise_series, summary_column

RECORDED_HOURS = 48

_SET = re.compile(r"set-(?P<name>[a-z])(\.tar\.gz|\.zip)?")

_VITAL = ("mean", "min", "max", "std")
_LAB = ("min", "max")

# name: the publisher's parameters, unit, possible range, summaries. Cuff and arterial pressures are merged.
_SERIES: dict[str, tuple[tuple[str, ...], str, float, float, tuple[str, ...]]] = {
    "heart_rate": (("HR",), "beats/min", 1, 300, _VITAL),
    "sbp": (("SysABP", "NISysABP"), "mmHg", 1, 400, _VITAL),
    "dbp": (("DiasABP", "NIDiasABP"), "mmHg", 1, 300, _VITAL),
    "mbp": (("MAP", "NIMAP"), "mmHg", 1, 300, _VITAL),
    "resp_rate": (("RespRate",), "breaths/min", 1, 70, _VITAL),
    "temperature": (("Temp",), "°C", 20, 45, _VITAL),
    "gcs": (("GCS",), "points", 3, 15, _VITAL),
    "so2": (("SaO2",), "%", 1, 100, _LAB),
    "fio2": (("FiO2",), "fraction", 0.2, 1, _LAB),
    "ph": (("pH",), "", 6.3, 8, _LAB),
    "po2": (("PaO2",), "mmHg", 10, 800, _LAB),
    "pco2": (("PaCO2",), "mmHg", 5, 250, _LAB),
    "bicarbonate": (("HCO3",), "mEq/L", 1, 70, _LAB),
    "lactate": (("Lactate",), "mmol/L", 0.05, 50, _LAB),
    "glucose": (("Glucose",), "mg/dL", 1, 3000, _LAB),
    "bun": (("BUN",), "mg/dL", 1, 300, _LAB),
    "creatinine": (("Creatinine",), "mg/dL", 0.05, 50, _LAB),
    "sodium": (("Na",), "mEq/L", 80, 200, _LAB),
    "potassium": (("K",), "mEq/L", 0.5, 15, _LAB),
    "magnesium": (("Mg",), "mg/dL", 0.1, 25, _LAB),
    "bilirubin_total": (("Bilirubin",), "mg/dL", 0.05, 100, _LAB),
    "albumin": (("Albumin",), "g/dL", 0.3, 10, _LAB),
    "alp": (("ALP",), "IU/L", 1, 10_000, ("max",)),
    "alt": (("ALT",), "IU/L", 1, 50_000, ("max",)),
    "ast": (("AST",), "IU/L", 1, 50_000, ("max",)),
    "cholesterol": (("Cholesterol",), "mg/dL", 10, 2000, ("max",)),
    "troponin_i": (("TroponinI",), "µg/L", 0, 500, ("max",)),
    "troponin_t": (("TroponinT",), "µg/L", 0, 100, ("max",)),
    "wbc": (("WBC",), "K/µL", 0.05, 1000, _LAB),
    "hematocrit": (("HCT",), "%", 3, 80, _LAB),
    "platelets": (("Platelets",), "K/µL", 1, 3000, _LAB),
}

_PARAMETERS = {"RecordID", "Age", "Gender", "Height", "Weight", "ICUType", "MechVent", "Urine"}.union(
    *(series[0] for series in _SERIES.values())
)

_GENDERS = {0: "F", 1: "M"}
_CARE_UNITS = {1: "coronary", 2: "cardiac_surgery", 3: "medical", 4: "surgical"}
_AGE = Column(name="age", unit="years", low=0, high=120)
_HEIGHT = Column(name="height", unit="cm", low=120, high=230)
_WEIGHT = Column(name="weight", unit="kg", low=20, high=500)
_BMI = Column(name="bmi", unit="kg/m²", low=8, high=150)
_URINE = Column(name="urineoutput", unit="mL", low=0, high=100_000)
_SAPS1 = Column(name="saps1", unit="points", low=0, high=56)

INPUTS = (
    _AGE,
    Column(name="gender", kind="category", levels=tuple(_GENDERS.values())),
    _WEIGHT,
    _BMI,
    Column(name="care_unit", kind="category", levels=tuple(_CARE_UNITS.values())),
    Column(name="ventilated", kind="flag"),
    _URINE,
    *(
        summary_column(Column(name=name, unit=unit, low=low, high=high), summary)
        for name, (_, unit, low, high, summaries) in _SERIES.items()
        for summary in summaries
    ),
)

# The same, for the summaries that the paper lacks. Tests that few patients have twice get only two.
_SELDOM = ("bilirubin_total", "albumin", "alp", "alt", "ast", "cholesterol", "troponin_i", "troponin_t")
_FURTHER = {
    name: (*series[:4], ("last", "count") if name in _SELDOM else CHARTED if series[4] == _VITAL else TESTED)
    for name, series in _SERIES.items()
} | {
    "fio2": (*_SERIES["fio2"][:4], (*CHARTED, "mean")),
    "urine": (("Urine",), "mL", 0, 10_000, (*CHARTED, "mean", "min", "max")),
    "weight": (("Weight",), "kg", *_WEIGHT.limits, ("change",)),
    "ventilation": (("MechVent",), "", 1, 1, ("count", "hours_ago")),
    "arterial_line": (("MAP", "SysABP"), "mmHg", 1, 400, ("count", "hours_ago")),
    "cuff": (("NIMAP", "NISysABP"), "mmHg", 1, 400, ("count", "hours_ago")),
}
# name: one series over another's latest reading, and the ratio's unit.
_RATIOS = {
    "shock_index": ("heart_rate", "sbp", ""),
    "dbp_to_sbp": ("dbp", "sbp", ""),
    "bun_to_creatinine": ("bun", "creatinine", ""),
    "po2_to_fio2": ("po2", "fio2", "mmHg"),
}
_OF_RATIOS = ("mean", "min", "max", "last", "recent")
SERIES_INPUTS = tuple(
    summary_column(Column(name=name, unit=unit, low=low, high=high), summary)
    for name, (_, unit, low, high, summaries) in _FURTHER.items()
    for summary in summaries
) + tuple(
    summary_column(Column(name=name, unit=unit, low=0, high=10_000), summary)
    for name, (*_, unit) in _RATIOS.items()
    for summary in _OF_RATIOS
)


def read_cohort(folder: Path, window_hours: int = 24) -> Cohort:
    """Summarise the first `window_hours` of every stay, in whichever sets the folder holds."""
    if not 1 <= window_hours <= RECORDED_HOURS:
        raise InputError(f"Challenge 2012 records {RECORDED_HOURS} hours, so a window of {window_hours} is impossible.")
    table = pd.concat([_read_set(records, outcomes, window_hours) for records, outcomes in find_sets(folder)])
    if table.index.has_duplicates:
        raise InputError(f"{folder}: record {table.index[table.index.duplicated()][0]} is there more than once.")
    # The copy gathers the columns into one block.
    table = table.sort_index().copy().reset_index()
    # The publisher links no two stays, so each counts as a patient.
    table.insert(1, "subject_id", table["stay_id"])
    return Cohort(table, INPUTS, _SAPS1, {"stays": len(table)}, SERIES_INPUTS)


def find_sets(folder: Path) -> list[tuple[Path, Path]]:
    """Return each set's records and its outcomes file. A set that is both archived and unpacked is read unpacked."""
    sets: dict[str, Path] = {}
    for path in sorted(folder.glob("set-*")):
        if match := _SET.fullmatch(path.name):
            sets.setdefault(match["name"], path)
    if not sets:
        raise InputError(f"{folder} holds no Challenge 2012 set. Expected set-a.tar.gz or set-a/, with Outcomes-a.txt.")
    for name, records in sets.items():
        if not (folder / f"Outcomes-{name}.txt").is_file():
            raise InputError(f"{records} has no Outcomes-{name}.txt beside it. Add that file, or move the set away.")
    return [(records, folder / f"Outcomes-{name}.txt") for name, records in sets.items()]


def _read_set(records: Path, outcomes_file: Path, window_hours: int) -> pd.DataFrame:
    outcomes = _read_outcomes(outcomes_file)
    events = read_events(records)
    if unknown := sorted(set(events["parameter"].cat.categories) - _PARAMETERS - {""}):
        raise InputError(f"{records} has a parameter that Challenge 2012 does not: {unknown[0][:40]!r}.")
    if len(unmatched := outcomes.index.symmetric_difference(pd.Index(events["stay_id"].unique()))):
        raise InputError(
            f"{records} and {outcomes_file.name} list different stays: {len(unmatched):,} are in only one of them, "
            f"such as {unmatched[0]}. Download both again."
        )
    events = events[events["minute"] <= 60 * window_hours]
    features = _summarise(events, outcomes.index), _summarise_further(events, outcomes.index, window_hours)
    return pd.concat([outcomes["died"], *features, outcomes["saps1"]], axis=1)


def _read_outcomes(path: Path) -> pd.DataFrame:
    # Length_of_stay and Survival give the outcome away, and are never kept.
    names = {"RecordID": "stay_id", "In-hospital_death": "died", "SAPS-I": "saps1"}
    try:
        # With `usecols`, a row with a cell too many would pass, and give another column as its outcome.
        outcomes = pd.read_csv(path, dtype=dict.fromkeys(names, "int64"))[list(names)]
    except (ValueError, OverflowError, KeyError) as error:
        raise InputError(
            f"{path} is not a Challenge 2012 outcomes file. Use PhysioNet's own: comma-separated, with "
            f"{', '.join(names)} named in its first line, and a whole number for each in every other."
        ) from error
    outcomes = outcomes.rename(columns=names).set_index("stay_id")
    if outcomes.index.has_duplicates or not outcomes["died"].isin([0, 1]).all():
        raise InputError(f"{path} must list each RecordID once, with an In-hospital_death of 0 or 1.")
    return outcomes.assign(saps1=_possible(outcomes["saps1"], _SAPS1))


def _summarise(events: pd.DataFrame, stays: pd.Index) -> pd.DataFrame:
    def values(parameters: tuple[str, ...], low: float = 0, high: float = np.inf) -> pd.Series:
        return _readings(events, parameters, low, high).set_index("stay_id")["value"]

    def first(parameter: str, column: Column) -> pd.Series:
        return values((parameter,), *column.limits).groupby(level=0).first()

    weight = first("Weight", _WEIGHT)
    features = {
        "age": first("Age", _AGE),
        "gender": values(("Gender",)).groupby(level=0).first().map(_GENDERS),
        "weight": weight,
        "bmi": _possible(weight / (first("Height", _HEIGHT) / 100) ** 2, _BMI),
        "care_unit": values(("ICUType",)).groupby(level=0).first().map(_CARE_UNITS),
        "ventilated": values(("MechVent",), 0, 1).groupby(level=0).max().reindex(stays, fill_value=0),
        "urineoutput": _possible(values(("Urine",)).groupby(level=0).sum(), _URINE),
    }
    for name, (parameters, _, low, high, summaries) in _SERIES.items():
        by_stay = values(parameters, low, high).groupby(level=0)
        features |= {f"{name}_{summary}": by_stay.agg(summary) for summary in summaries}
    return pd.DataFrame(features, index=stays).round(6)


def _summarise_further(events: pd.DataFrame, stays: pd.Index, window_hours: int) -> pd.DataFrame:
    series = {
        name: by_minute(_readings(events, parameters, low, high))
        for name, (parameters, _, low, high, _) in _FURTHER.items()
    }
    series |= {name: ratio(series[above], series[below]) for name, (above, below, _) in _RATIOS.items()}
    tables = [summarise_series(moments, stays, window_hours).add_prefix(f"{name}_") for name, moments in series.items()]
    return pd.concat(tables, axis=1)[[column.name for column in SERIES_INPUTS]].round(6)


def _readings(events: pd.DataFrame, parameters: tuple[str, ...], low: float, high: float) -> pd.DataFrame:
    rows = events[events["parameter"].isin(parameters)]
    return rows[rows["value"].between(low, high)]


def _possible(values: pd.Series, column: Column) -> pd.Series:
    return values.where(values.between(*column.limits))

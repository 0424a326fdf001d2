"""Meteocat's weather stations: the long CADTEP series, and the automatic network, XEMA."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.heat.geography import COMARQUES, comarca_code
from qhealth.sources.heat.published import UnusableFileError, read_csv, read_text
from qhealth.sources.heat.tables import CLIMATE
from qhealth.sources.table_file import TableFile, read_table

# The portal names a daily variable by its code, and Barcelona's republication by its acronym.
XEMA_CODES = {"1000": "tmean_c", "1001": "tmax_c", "1002": "tmin_c", "1100": "rh_pct"}
_XEMA_ACRONYMS = {"TM": "tmean_c", "TX": "tmax_c", "TN": "tmin_c", "HRM": "rh_pct"}
_COLUMNS = {column.name: column for column in (*CLIMATE.values, *CLIMATE.optional)}


@dataclass(frozen=True)
class Station:
    code: str
    name: str
    comarca: str
    altitude_m: float


def read_cadtep(path: Path) -> tuple[Station, pd.DataFrame]:
    """The station, and its `station`, `date`, `tmax_c` and `tmin_c`."""
    head = read_text(path, 4096)
    if not (header := re.search(r"^ANY\b.*\bTX\b.*\bTN\b", head, re.MULTILINE)):
        raise UnusableFileError(path, "is a CADTEP series with no temperatures (TX and TN).")
    name, comarca, code, altitude = (_field(path, head, label) for label in ("Nom de la", "Comarca", "Codi", "Z UTM"))
    if (area := comarca_code(comarca)) is None or not (metres := re.fullmatch(r"(\d+) ?m", altitude)):
        raise InputError(f"{path} names a comarca or an altitude that is not known: {comarca!r}, {altitude!r}.")

    file = read_csv(path, ["ANY", "MES", "DIA", "TX", "TN"], "\t", head.count("\n", 0, header.start()))
    day = cells.numbers(file, [Column(name=part, low=1, high=2200) for part in ("ANY", "MES", "DIA")])
    dates = pd.to_datetime(day.set_axis(["year", "month", "day"], axis=1), errors="coerce")
    if (impossible := dates.isna() | dates.duplicated()).any():
        raise file.error(impossible.rename("DIA"), "is not a day of that month, or repeats an earlier row's")
    days = cells.numbers(file, [_renamed("tmax_c", "TX"), _renamed("tmin_c", "TN")]).set_axis(
        ["tmax_c", "tmin_c"], axis=1
    )
    return Station(code, name, area, float(metres[1])), days.assign(station=code, date=dates.astype("datetime64[s]"))


def read_stations(path: Path) -> list[Station]:
    """XEMA's list, as the portal exports it or as its API gives it."""
    file = read_table(path, ["CODI_ESTACIO", "NOM_ESTACIO", "CODI_COMARCA", "ALTITUD", "LATITUD"])
    # The latitude's decimal mark shows whether 1.169 is a mountain or a beach.
    place = cells.numbers(file, [Column(name="ALTITUD", low=-10, high=3200), Column(name="LATITUD", low=40, high=43)])
    comarques = cells.codes(file, "CODI_COMARCA")
    if (unknown := ~comarques.isin(COMARQUES)).any():
        raise file.error(unknown, "is not a comarca's code")
    rows = zip(file.cells["CODI_ESTACIO"], file.cells["NOM_ESTACIO"], comarques, place["ALTITUD"], strict=True)
    return [Station(*row) for row in rows]


def read_daily(path: Path) -> pd.DataFrame:
    """`station`, `date`, and whichever of the climate table's values XEMA's long table holds."""
    file = read_table(path, ["CODI_ESTACIO", "DATA_LECTURA", "VALOR"], ["CODI_VARIABLE", "ACRÒNIM", "ESTAT"])
    if "CODI_VARIABLE" in file.cells:
        variable = file.cells["CODI_VARIABLE"].astype("str").str.replace(r"[.,]", "", regex=True).map(XEMA_CODES)
    elif "ACRÒNIM" in file.cells:
        variable = file.cells["ACRÒNIM"].map(_XEMA_ACRONYMS)
    else:
        raise InputError(f"{path} has no column for CODI_VARIABLE or ACRÒNIM.")
    if variable.isna().all():
        raise UnusableFileError(path, f"has none of XEMA's daily variables {', '.join(XEMA_CODES)}.")
    file = replace(file, cells=file.cells[variable.notna()])
    readings = pd.DataFrame(
        {
            "station": file.cells["CODI_ESTACIO"],
            "date": cells.dates(file, "DATA_LECTURA"),
            "variable": variable.dropna(),
            "value": _values(file, variable.dropna()),
        }
    )
    readings = readings.dropna().drop_duplicates()
    if (clash := readings.duplicated(["station", "date", "variable"])).any():
        raise file.error(clash.rename("VALOR"), "differs from an earlier value of that station, day and variable")
    return readings.pivot(index=["station", "date"], columns="variable", values="value").reset_index()


def _values(file: TableFile, variable: pd.Series) -> pd.Series:
    """NaN for a value from part of a day, and for one that only a faulty sensor gives."""
    values = cells.numbers(file, [Column(name="VALOR")])["VALOR"]
    limits = pd.DataFrame({name: column.limits for name, column in _COLUMNS.items()}, index=["low", "high"]).T
    usable = values.between(variable.map(limits["low"]), variable.map(limits["high"]))
    if "ESTAT" in file.cells:
        usable &= file.cells["ESTAT"].str.lower() != "no representatiu"
    return values.where(usable)


def _renamed(name: str, in_file: str) -> Column:
    return _COLUMNS[name].model_copy(update={"name": in_file})


def _field(path: Path, head: str, label: str) -> str:
    if not (found := re.search(rf"^{label}[^:\n]*:(.+)$", head, re.MULTILINE)):
        raise InputError(f"{path} lacks the line of CADTEP's preamble that starts {label!r}.")
    return found[1].strip()

"""The simulated comarques, as Meteocat, Idescat and INE would publish them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.sources.heat.geography import COMARQUES, STRADDLING
from qhealth.sources.heat.humidity import saturation_pressure
from qhealth.sources.heat.idescat import SECTOR_CODES
from qhealth.sources.heat.meteocat import XEMA_CODES
from qhealth.sources.heat.tables import FIRST_ICD10_YEAR
from qhealth.sources.simulated_heat.folder import Folder
from qhealth.sources.simulated_heat.people import YEARS, People
from qhealth.sources.simulated_heat.weather import Array, Weather

_MISSING_DAYS = 2e-3
# One comarca also has a station on a summit, which the loader should leave out.
_SUMMIT_COMARCA, _SUMMIT_METRES = "41", 1650
_LAPSE_A_METRE = 0.0065
_OTHER_DISCHARGES_A_YEAR = 100


def write_meteocat(folder: Folder, rng: np.random.Generator, areas: pd.DataFrame, weather: Weather) -> None:
    """Odd comarques get a CADTEP series, which has no humidity, and even ones a XEMA station."""
    dates = weather.dates
    sites = [(area, altitude) for area, altitude in zip(areas.index, areas["altitude"], strict=True)]
    readings, stations = [], []
    for number, (area, altitude) in enumerate([*sites, (_SUMMIT_COMARCA, _SUMMIT_METRES)], start=1):
        column = list(areas.index).index(area)
        cooling = _LAPSE_A_METRE * (altitude - sites[column][1])
        tmax, tmin = ((values[:, column] - cooling).round(1) for values in (weather.tmax_c, weather.tmin_c))
        missing = rng.random(len(dates)) < _MISSING_DAYS
        if int(area) % 2:
            preamble = (
                f"SIMULATED, IN THE LAYOUT OF CADTEP\nNom de la sèrie: SIMULATED {number}\n"
                f"Comarca: {COMARQUES[area][0].upper()}\nCodi sèrie: sim{number:04}d\nZ UTM31: {altitude:.0f} m\n \n"
            )
            days = {"ANY": dates.year, "MES": dates.month, "DIA": dates.day}
            values = {"TX": np.where(missing, -999.9, tmax), "TN": np.where(missing, -999.9, tmin)}
            folder.write_table("meteocat", f"cadtep_{number:04}d.txt", days | values, preamble, "\t")
            continue
        tmean = np.round(0.48 * tmax + 0.52 * tmin, 1)
        humidity = np.minimum(100 * weather.vp_pa[:, column] / saturation_pressure(tmean), 100).round()
        measured = {"tmax_c": tmax, "tmin_c": tmin, "tmean_c": tmean, "rh_pct": humidity}
        station = f"S{number}"
        stations.append((station, f"Simulated {number}", areas["latitude"][area], round(altitude), int(area)))
        readings += [(station, code, measured[name], missing) for code, name in XEMA_CODES.items()]

    names = ["codi_estacio", "nom_estacio", "latitud", "altitud", "codi_comarca"]
    folder.write_table("meteocat", "xema_stations.csv", pd.DataFrame(stations, columns=names))
    station_codes, variables, series, partial = zip(*readings, strict=True)
    daily = {
        "codi_estacio": pd.Index(station_codes).repeat(len(dates)),
        "data_lectura": dates.strftime("%Y-%m-%dT00:00:00.000").take(np.tile(np.arange(len(dates)), len(readings))),
        "codi_variable": pd.Index(variables).repeat(len(dates)),
        "valor": np.concatenate(series),
        "estat": pd.Index(["Representatiu", "No representatiu"]).take(np.concatenate(partial).astype(int)),
    }
    folder.write_table("meteocat", "xema_daily.csv", daily)


def write_idescat(folder: Folder, people: People) -> None:
    years, areas = [str(year) for year in YEARS], list(COMARQUES)
    bands = (people.under_18, people.total - people.under_18 - people.from_65, people.from_65)
    shapes = (np.ones(18), np.ones(47), np.linspace(1, 0.02, 36) ** 1.3)
    by_age = np.concatenate([_share_out(band, shape) for band, shape in zip(bands, shapes, strict=True)], axis=2)
    male = np.round(by_age * (people.male / people.total)[..., None])
    ages = [*(f"Y{age:03}" for age in range(100)), "Y_GE100"]
    dimensions = {"YEAR": years, "COM": areas, "AGE": ages, "SEX": ["M", "F"]}
    folder.write_json("idescat", "population.json", _dataset(dimensions, np.stack([male, by_age - male], axis=3)))
    dimensions = {"MONTH": [f"{year}M06" for year in years], "COM": areas, "SEC_ACTIV_G": list(SECTOR_CODES)}
    folder.write_json("idescat", "employment.json", _dataset(dimensions, people.workers))

    lines = ["Nivell;Codi;Nom;"]
    sizes: dict[str, int] = {}
    for total, (area, (name, _)) in zip(people.total[-1], COMARQUES.items(), strict=True):
        lines.append(f"Comarca;{area};{name};")
        provinces = _municipalities(area)
        for province in provinces:
            code = f"{province}{len(sizes):03}0"
            lines.append(f"Municipi;{code};Simulated {len(sizes)};")
            sizes[code] = round(total / len(provinces))
    folder.write_text("idescat", "codes.csv", "\n".join(lines) + "\n")
    dimensions = {"YEAR": years[-1:], "MUN": list(sizes), "SEX": ["TOTAL"]}
    folder.write_json("idescat", "municipalities.json", _dataset(dimensions, np.array(list(sizes.values()))))


def write_ine(folder: Folder, rng: np.random.Generator, weather: Weather, admissions: NDArray[np.int64]) -> None:
    """Every year has the layout of 2014, the last one known, with the diagnoses of its own coding era."""
    days, columns = (np.repeat(axis, admissions[admissions > 0]) for axis in np.nonzero(admissions))
    heat = len(days)
    others = _OTHER_DISCHARGES_A_YEAR * weather.dates.year.nunique()
    days = np.append(days, rng.integers(len(weather.dates) - 10, size=others))
    columns = np.append(columns, rng.integers(len(COMARQUES), size=others))
    stays, ages, luck = rng.integers(1, 8, len(days)), rng.integers(15, 95, len(days)), rng.random((2, len(days)))
    discharges = weather.dates[np.minimum(days + stays, len(weather.dates) - 1)]
    homes = [_municipalities(area) for area in COMARQUES]

    records: dict[int, list[str]] = {}
    for number, discharge in enumerate(discharges):
        provinces = homes[columns[number]]
        province, sex = provinces[int(luck[0, number] * len(provinces))], 1 if luck[1, number] < 0.7 else 2
        diagnosis = (("9920", "4280"), ("T670", "I509"))[discharge.year >= FIRST_ICD10_YEAR][number >= heat]
        records.setdefault(discharge.year, []).append(
            f"{number:08}{province}{sex}{province}2{discharge:%y%m%d}{diagnosis}1{ages[number]:03}0000"
            f"{stays[number]:06}{1:08}{'':8}\n"
        )
    for year, lines in records.items():
        folder.write_text("ine", f"morbidity_{year}.txt", "".join(lines))


def _municipalities(area: str) -> list[str]:
    """The province of each of a comarca's municipalities, which are of one size."""
    counts = STRADDLING.get(area, {COMARQUES[area][1]: 1})
    return [province for province, count in counts.items() for _ in range(count)]


def _share_out(totals: Array, shape: Array) -> Array:
    """Whole numbers along a new last axis, which sum to `totals`."""
    running: Array = np.round(totals[..., None] * shape.cumsum() / shape.sum())
    return np.diff(running, prepend=0)


def _dataset(dimensions: dict[str, list[str]], values: Array) -> dict[str, Any]:
    return {
        "version": "2.0",
        "class": "dataset",
        "label": "Simulated",
        "id": list(dimensions),
        "size": [len(codes) for codes in dimensions.values()],
        "dimension": {name: {"category": {"index": codes}} for name, codes in dimensions.items()},
        "value": values.astype(int).ravel().tolist(),
    }

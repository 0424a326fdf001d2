"""Daymet's single-pixel replies: the daily weather of one point."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from qhealth.errors import InputError
from qhealth.sources.heat.geography import RECODED_COUNTIES
from qhealth.sources.heat.published import read_bytes, read_text
from qhealth.sources.heat.tables import CLIMATE

_VARIABLES = {"tmax (deg c)": "tmax_c", "tmin (deg c)": "tmin_c", "vp (Pa)": "vp_pa"}
_FILL_VALUE = -9999
# Every variable for a century is under 4 MB.
_MAX_BYTES = 32 << 20
# Daymet's pixels are 1 km wide.
_SAME_PLACE_DEGREES = 0.011


@dataclass(frozen=True)
class Pixel:
    """`days` has `date` and the climate table's values. A leap year has no 31 December."""

    latitude: float
    longitude: float
    days: Mapping[str, np.ndarray]

    def climate(self, area: str) -> pd.DataFrame:
        areas = pd.Categorical.from_codes(np.zeros(len(self.days["date"]), np.int8), pd.Index([area]))
        return pd.DataFrame({"area": areas, **self.days}, copy=False)


def read_pixel(path: Path) -> Pixel:
    head = read_text(path, 4096)
    place = re.search(r"Latitude: *(-?\d+\.?\d*) +Longitude: *(-?\d+\.?\d*)(?![\d.])", head)
    lines = head.splitlines()
    header_row = next((row for row, line in enumerate(lines) if line.startswith("year,yday")), None)
    if not place or header_row is None:
        raise InputError(f"{path} lacks Daymet's line of coordinates or its header. Give the reply as it came.")
    header = lines[header_row].split(",")
    if absent := [name for name in list(_VARIABLES)[:2] if name not in header]:
        raise InputError(f"{path} has no column for {', '.join(absent)}. Ask Daymet for tmax, tmin and vp.")
    names = ["year", "yday", *(name for name in _VARIABLES if name in header)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(read_bytes(path, _MAX_BYTES)),
            pyarrow.csv.ReadOptions(skip_rows=header_row, use_threads=False),
            convert_options=pyarrow.csv.ConvertOptions(
                include_columns=names, column_types=dict.fromkeys(names, pa.float32())
            ),
        )
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from error

    year, day = table["year"].to_numpy(), table["yday"].to_numpy()
    if not (len(year) and ((year >= 1950) & (year <= 2200) & (day >= 1) & (day <= 365)).all()):
        raise InputError(f"{path} has no days, or a year or a day of the year that Daymet would not give.")
    new_year = (year.astype(np.int64) - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    days = {"date": (new_year + (day.astype(np.int64) - 1)).astype("datetime64[s]")}
    if (np.diff(days["date"]) <= np.timedelta64(0, "s")).any():
        raise InputError(f"{path} has days that repeat or are out of order. Give the reply as it came.")
    given = {_VARIABLES[name]: table[name].to_numpy() for name in names[2:]}
    for column in (*CLIMATE.values, *CLIMATE.optional):
        if (values := given.get(column.name)) is None:
            # A view, which takes no memory in each of thousands of counties.
            days[column.name] = np.broadcast_to(np.float32(np.nan), len(year))
            continue
        days[column.name] = values = np.where(values == _FILL_VALUE, np.nan, values)
        low, high = column.limits
        if (impossible := (values < low) | (values > high)).any():
            row = int(impossible.argmax())
            raise InputError(f"{path}, row {header_row + row + 2}: {values[row]:g} {column.unit} is not possible.")
    return Pixel(float(place[1]), float(place[2]), days)


def county_of(path: Path, pixel: Pixel, centres: pd.DataFrame | None) -> str | None:
    """The FIPS code that ends the file's name, or else the county whose centre of population is this pixel."""
    if named := re.search(r"(?:^|[_-])(\d{5})\.csv", path.name):
        return RECODED_COUNTIES.get(named[1], named[1])
    if centres is None:
        return None
    apart = np.maximum((centres["latitude"] - pixel.latitude).abs(), (centres["longitude"] - pixel.longitude).abs())
    return str(centres["area"].iloc[np.argmin(apart)]) if (apart <= _SAME_PLACE_DEGREES).any() else None

"""The simulated states, as Daymet, the Census Bureau and CDC would publish them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qhealth.sources.heat.census import COUNTY_ID_PREFIX, ESTIMATES, INDUSTRIES
from qhealth.sources.heat.tables import COUNTED_MONTHS
from qhealth.sources.simulated_heat.folder import Folder
from qhealth.sources.simulated_heat.people import YEARS, People
from qhealth.sources.simulated_heat.places import STATES
from qhealth.sources.simulated_heat.weather import Weather

_MISSING_DAYS = 2e-4
_WITHHELD_PROFILES = 0.01
_PROFILE_YEARS = (2012, 2017, 2022)
# Each vintage's years, by YEAR code. The first codes are April's figures, here the same as July's.
_VINTAGES = {2019: (2010, 2010, *range(2010, 2020)), 2024: (2020, *range(2020, 2025))}
_AGE_SHARES = {"0 TO 4": 0.005, "5 TO 14": 0.015, "15 TO 34": 0.15, "35 TO 64": 0.42, ">= 65": 0.41}
_SEX_SHARES = {"Male": 0.7, "Female": 0.3}
# A state and the place of a year among those simulated: two go unreported, and one has a suppressed stratum.
_UNREPORTED, _SUPPRESSED = (("08", 0), ("12", 1)), ("35", 1)


def write_daymet(folder: Folder, rng: np.random.Generator, counties: pd.DataFrame, weather: Weather) -> None:
    kept = weather.dates.day_of_year <= 365
    calendar = {"year": weather.dates.year[kept].to_numpy(), "yday": weather.dates.day_of_year[kept].to_numpy()}
    variables = {"tmax (deg c)": weather.tmax_c, "tmin (deg c)": weather.tmin_c, "vp (Pa)": weather.vp_pa}
    missing = rng.random((kept.sum(), len(counties))) < _MISSING_DAYS
    series = {name: np.where(missing, -9999, values[kept].round(2)).T.copy() for name, values in variables.items()}
    for position, (area, latitude, longitude) in enumerate(counties[["latitude", "longitude"]].itertuples()):
        preamble = f"Latitude: {latitude}  Longitude: {longitude}\nSimulated, in the layout of Daymet Version 4.0\n\n"
        columns = calendar | {name: values[position] for name, values in series.items()}
        folder.write_table("daymet", f"{area}.csv", columns, preamble)


def write_census(folder: Folder, rng: np.random.Generator, counties: pd.DataFrame, people: People) -> None:
    state, county = counties.index.str[:2].to_numpy(), counties.index.str[2:].to_numpy()
    centres = {
        "STATEFP": state,
        "COUNTYFP": county,
        "LATITUDE": counties["latitude"],
        "LONGITUDE": counties["longitude"],
    }
    folder.write_table("census", "CenPop2020_Mean_CO.txt", centres)

    counts = (people.total, people.male, people.total - people.male, people.total - people.under_18, people.from_65)
    for vintage, years in _VINTAGES.items():
        rows = np.array(years) - YEARS[0]
        columns = {
            "SUMLEV": np.full(len(rows) * len(state), "050"),
            "STATE": state.repeat(len(rows)),
            "COUNTY": county.repeat(len(rows)),
            "YEAR": np.tile(np.arange(1, len(rows) + 1), len(state)),
        }
        columns |= {name: values[rows].T.ravel().astype(int) for name, values in zip(ESTIMATES, counts, strict=True)}
        folder.write_table("census", f"cc-est{vintage}-agesex-all.csv", columns)

    for year in _PROFILE_YEARS:
        workers = people.workers[year - YEARS[0]].astype(int)
        lines = np.column_stack([workers.sum(axis=1), workers[:, :3], rng.multinomial(workers[:, 3], [0.1] * 10)])
        text = np.where(rng.random((len(state), 1)) < _WITHHELD_PROFILES, "N", lines.astype(str))
        profile = {"GEO_ID": ["id", *(COUNTY_ID_PREFIX + counties.index)]}
        profile |= {name: ["Estimate!!INDUSTRY", *line] for name, line in zip(INDUSTRIES, text.T, strict=True)}
        folder.write_table("census", f"ACSDP5Y{year}.DP03-Data.csv", profile)


def write_cdc(
    folder: Folder, rng: np.random.Generator, counties: pd.DataFrame, weather: Weather, admissions: NDArray[np.int64]
) -> None:
    first, last = COUNTED_MONTHS["us"]
    dates = weather.dates
    strata = {f'"{age}""{sex}"': a * b for age, a in _AGE_SHARES.items() for sex, b in _SEX_SHARES.items()}
    lines = ['"StateFIPS","State","Year","Value","Data Comment",,"Age Group""Gender"']
    for code, state in STATES.items():
        daily = admissions[:, (counties["region"] == code).to_numpy()].sum(axis=1)
        for place, year in enumerate(dates.year.unique()):
            total = daily[(dates.year == year) & (dates.month >= first) & (dates.month <= last)].sum()
            values = [f"{count:,}" for count in rng.multinomial(total, list(strata.values()))]
            if (code, place) == _SUPPRESSED:
                values[0] = "Suppressed"
            if (code, place) not in _UNREPORTED:
                rows = zip(values, strata, strict=True)
                lines += [f'"{code}","{state.name}","{year}","{value}","",,{stratum}' for value, stratum in rows]
    folder.write_text("cdc", "hospitalizations.csv", "\n".join(lines) + "\n")

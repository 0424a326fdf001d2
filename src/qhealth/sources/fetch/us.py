"""CDC, Daymet, the Census Bureau and New York City."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.progress import track
from qhealth.sources.fetch.choice import Choice
from qhealth.sources.fetch.client import FetchError, Key, Request, TryAgainError, excerpt
from qhealth.sources.fetch.downloads import Downloads
from qhealth.sources.heat import cdc, census, daymet, nyc
from qhealth.sources.heat.published import read_json, read_text

_CDC = "https://ephtracking.cdc.gov/apigateway/api/v1"
_CDC_MEASURES = {"hospitalizations": 431, "emergency": 438, "deaths": 370}
_DAYMET = "https://daymet.ornl.gov/single-pixel/api/data"
_CENSUS_FILES = "https://www2.census.gov"
_CENSUS_API = "https://api.census.gov/data"
_NYC = "https://raw.githubusercontent.com/nychealth/EHDP-data/production/key-topics/heat-syndrome"
# The last year of each series of estimates, by its first.
_VINTAGES = {2010: 2019, 2020: 2024}
_FIRST_PROFILE_YEAR = 2010


def fetch_cdc(downloads: Downloads, choice: Choice) -> None:
    """Every state in one request: without a token, CDC throttles after about eight."""
    years = ",".join(map(str, choice.years))
    address = f"{_CDC}/getCoreHolder/{_CDC_MEASURES[choice.outcome]}/1/all/all/1/{years}/0/0"
    request = Request(address, key=Key("CDC_TRACKING_TOKEN", "apiToken"))
    downloads.get(f"cdc/{choice.outcome}_{choice.span}.json", request, _check_cdc, choice.years[-1])


def fetch_daymet(downloads: Downloads, choice: Choice) -> None:
    """The pixel at each county's centre of population."""
    states = choice.required_states()
    centres = _centres(downloads)
    counties = centres[centres["area"].str[:2].isin(states)]
    years = ",".join(map(str, choice.years))
    refused = []
    for area, latitude, longitude in track(counties.itertuples(index=False), "Counties", len(counties)):
        request = Request(_DAYMET, {"lat": latitude, "lon": longitude, "vars": "tmax,tmin,vp", "years": years})
        try:
            downloads.get(f"daymet/daymet_{choice.span}_{area}.csv", request, partial(_check_daymet, choice.years))
        except FetchError as error:
            refused.append(area)
            # 400 is the answer for a point off the grid, unless it is the answer for every point.
            if error.status != 400 or len(refused) == len(counties):
                raise
    if refused:
        downloads.notes.append(f"Daymet has no pixel for the centres of counties {', '.join(refused)}.")


def fetch_census(downloads: Downloads, choice: Choice) -> None:
    states = choice.required_states()
    _centres(downloads)
    vintages = {
        first: last for first, last in _VINTAGES.items() if first <= choice.years[-1] and last >= choice.years[0]
    }
    for first, last in vintages.items():
        for state in track(states, f"States, {first} to {last}", len(states)):
            name = f"cc-est{last}-agesex-{state}.csv"
            address = f"{_CENSUS_FILES}/programs-surveys/popest/datasets/{first}-{last}/counties/asrh/{name}"
            downloads.get(f"census/{name}", Request(address, static=True), census.read_estimates)
    if beyond := [year for year in choice.years if not min(_VINTAGES) <= year <= max(_VINTAGES.values())]:
        downloads.notes.append(f"No estimates by age and sex are downloaded for {', '.join(map(str, beyond))}.")


def fetch_acs(downloads: Downloads, choice: Choice) -> None:
    """The five-year surveys, the only ones that cover small counties."""
    states, key = choice.required_states(), Key("CENSUS_API_KEY", "key")
    if not key.value:
        raise InputError(f"Set {key.variable}. A key is free at {_CENSUS_API}/key_signup.html.")
    unpublished = [year for year in choice.years if year < _FIRST_PROFILE_YEAR]
    for year in track(choice.years[len(unpublished) :], "Years", len(choice.years) - len(unpublished)):
        try:
            for state in states:
                query = {"get": ",".join(census.INDUSTRIES), "for": "county:*", "in": f"state:{state}"}
                request = Request(f"{_CENSUS_API}/{year}/acs/acs5/profile", query, key)
                downloads.get(f"census/ACSDP5Y{year}.DP03_{state}.json", request, census.read_profile_reply)
        except FetchError as error:
            if error.status != 404:
                raise
            unpublished.append(year)
    if unpublished:
        downloads.notes.append(f"There is no five-year table DP03 for {', '.join(map(str, unpublished))}.")


def fetch_nyc(downloads: Downloads, _: Choice) -> None:
    downloads.get("nyc/previous_years.csv", Request(f"{_NYC}/previous_years.csv", static=True), nyc.read_nyc)


def _centres(downloads: Downloads) -> pd.DataFrame:
    name = "CenPop2020_Mean_CO.txt"
    request = Request(f"{_CENSUS_FILES}/geo/docs/reference/cenpop2020/county/{name}", static=True)
    return census.read_centres(downloads.get(f"census/{name}", request, census.read_centres))


def _check_cdc(draft: Path) -> None:
    reply = read_json(draft)
    if not isinstance(reply, dict) or "tableResult" not in reply:
        if isinstance(reply, dict) and str(reply.get("code")) == "429":
            raise TryAgainError("CDC is throttling requests (a token in CDC_TRACKING_TOKEN lifts that)", seconds=30)
        raise InputError(f"CDC answered {excerpt(read_text(draft))}")
    if not reply["tableResult"]:
        raise InputError("CDC has no rows for those years.")
    cdc.read_reply(draft)


def _check_daymet(years: range, draft: Path) -> None:
    """Daymet answers a request for years that it lacks with other years."""
    days = daymet.read_pixel(draft).days
    given, counts = np.unique(days["date"].astype("datetime64[Y]").astype(int) + 1970, return_counts=True)
    if list(given) != list(years):
        raise InputError(f"Daymet sent {given[0]} to {given[-1]}, not the years asked for. Choose --years that it has.")
    if (counts != 365).any():
        raise TryAgainError("a year came without all of its 365 days")
    if "vp (Pa)" not in read_text(draft, 4096):
        raise InputError("Daymet sent no vapour pressure.")

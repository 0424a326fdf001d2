"""The US Census Bureau: counties' age and sex, employment by industry, and centres of population."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.heat.geography import current_fips
from qhealth.sources.heat.published import UnusableFileError, as_file, read_csv, read_json
from qhealth.sources.heat.tables import EMPLOYMENT, MAX_COUNT, POPULATION, SECTORS
from qhealth.sources.table_file import TableFile

ESTIMATES = ("POPESTIMATE", "POPEST_MALE", "POPEST_FEM", "AGE18PLUS_TOT", "AGE65PLUS_TOT")
# All workers; agriculture with mining; construction; manufacturing; then ten services.
INDUSTRIES = tuple(f"DP03_{number:04}E" for number in range(32, 46))
COUNTY_ID_PREFIX = "0500000US"


def read_estimates(path: Path) -> pd.DataFrame:
    """Each year's July estimate, from a `cc-est*-agesex` file."""
    file = read_csv(path, ["STATE", "COUNTY", "YEAR", *ESTIMATES])
    values = cells.numbers(file, [Column(name=name, low=0, high=MAX_COUNT) for name in ("YEAR", *ESTIMATES)])
    total, male, female, adults, older = (values[name] for name in ESTIMATES)
    if (impossible := (older > adults) | (adults > total)).any():
        raise file.error(impossible.rename("AGE18PLUS_TOT"), "is not between the count from 65 and the total")
    area = _county(file, "STATE", "COUNTY")
    table = pd.DataFrame(
        {
            "area": area,
            "region": area.str[:2],
            "year": _july_years(path, values["YEAR"]),
            "pop_total": total,
            "pop_male": male,
            "pop_female": female,
            "pop_age_0_17": total - adults,
            "pop_age_18_64": adults - older,
            "pop_age_65_plus": older,
        }
    )
    return POPULATION.typed(_counties_once(path, table.dropna(subset="year")))


def read_profile(path: Path) -> pd.DataFrame:
    """An export of the American Community Survey's table DP03."""
    file = read_csv(path, ["GEO_ID", *INDUSTRIES])
    file = replace(file, cells=file.cells[file.cells["GEO_ID"].str.startswith(COUNTY_ID_PREFIX)])
    if file.cells.empty:
        raise UnusableFileError(path, "has no county in it. Export table DP03 by county.")
    return _employment(file, current_fips(file.cells["GEO_ID"].str.removeprefix(COUNTY_ID_PREFIX)))


def read_profile_reply(path: Path) -> pd.DataFrame:
    """A reply of the data API: rows of text, the header first."""
    reply = read_json(path)
    if not (isinstance(reply, list) and reply and all(isinstance(row, list) for row in reply)):
        raise InputError(f"{path} is not a list of rows, as the Census API's tables are.")
    header, *rows = reply
    if not set(INDUSTRIES) <= set(header):
        raise UnusableFileError(
            path,
            f"is a reply from the Census API with {', '.join(map(str, header[:4]))}, "
            f"not employment by industry ({INDUSTRIES[0]} to {INDUSTRIES[-1]}).",
        )
    if not rows or any(len(row) != len(header) for row in rows):
        raise InputError(f"{path} has no rows, or rows that do not match its header. Download it again.")
    file = as_file(path, pd.DataFrame(rows, columns=header, dtype="str"), ["state", "county", *INDUSTRIES])
    return _employment(file, _county(file, "state", "county"))


def read_centres(path: Path) -> pd.DataFrame:
    """`area`, `latitude` and `longitude` of each county's centre of population."""
    file = read_csv(path, ["STATEFP", "COUNTYFP", "LATITUDE", "LONGITUDE"])
    place = cells.numbers(
        file, [Column(name="LATITUDE", low=-90, high=90), Column(name="LONGITUDE", low=-180, high=180)]
    )
    centres = place.rename(columns=str.lower).assign(area=_county(file, "STATEFP", "COUNTYFP")).dropna()
    if centres["area"].duplicated().any():
        raise UnusableFileError(path, "has several centres in a county. Give the file of counties, not of tracts.")
    return centres[["area", "latitude", "longitude"]].reset_index(drop=True)


def _county(file: TableFile, state: str, county: str) -> pd.Series:
    for name, pattern in ((state, r"\d{1,2}"), (county, r"\d{1,3}")):
        if (other := ~file.cells[name].str.fullmatch(pattern)).any():
            raise file.error(other, "is not a FIPS code")
    return current_fips(file.cells[state].str.zfill(2) + file.cells[county].str.zfill(3))


def _july_years(path: Path, codes: pd.Series) -> pd.Series:
    """YEAR is a code, whose meaning only the vintage in the file's name gives. April's figures become NaN."""
    if not (named := re.search(r"est(20[12]\d)(int)?", path.name.lower())):
        raise InputError(f"The years in {path} are codes. Give it its own name back, like cc-est2019-agesex-06.csv.")
    vintage, intercensal = int(named[1]), bool(named[2])
    decade, code_of_first_july = (2020, 2) if vintage > 2020 else (2010, 2 if intercensal else 3)
    years = decade + codes - code_of_first_july
    if vintage != 2020 and years.max() != vintage:
        raise InputError(f"{path} is named for {vintage}, but its YEAR codes would then end in {years.max():.0f}.")
    return years.where(years.between(decade, decade + 9))


def _employment(file: TableFile, area: pd.Series) -> pd.DataFrame:
    if not (named := re.search(r"(?<!\d)20\d\d(?!\d)", file.path.name)):
        raise InputError(f"{file.path} does not say its year. Put that in its name, like ACSDP5Y2019.DP03.csv.")
    values = cells.numbers(file, [Column(name=name, low=0, high=MAX_COUNT) for name in INDUSTRIES])
    total, agriculture, construction, manufacturing = (values[name] for name in INDUSTRIES[:4])
    services = values[list(INDUSTRIES[4:])].sum(axis=1, skipna=False)
    # The Bureau renumbers its lines now and then.
    if (apart := (agriculture + construction + manufacturing + services - total).abs() > 0.01 * total).any():
        raise file.error(apart.rename(INDUSTRIES[0]), "is not the sum of the next 13 lines, as all workers would be")
    sectors = dict(zip(SECTORS, (agriculture, construction, manufacturing, services), strict=True))
    return EMPLOYMENT.typed(_counties_once(file.path, pd.DataFrame({"area": area, "year": int(named[0]), **sectors})))


def _counties_once(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    """A state's own row has county 000."""
    table = table[~table["area"].str.endswith("000")].drop_duplicates()
    if (repeats := table.duplicated(["area", "year"])).any():
        raise InputError(f"{path}, row {repeats.idxmax()}: the county and year of an earlier row, with other values.")
    return table.reset_index(drop=True)

"""Idescat: comarques' people and jobs as JSON-stat, and the list of their municipalities."""

import math
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.sources.heat.geography import COMARQUES, PROVINCES, STRADDLING
from qhealth.sources.heat.published import UnusableFileError, read_json
from qhealth.sources.heat.tables import AGES, EMPLOYMENT, MAX_COUNT, POPULATION, SECTORS
from qhealth.sources.table_file import read_table

Subject = Literal["people", "employment", "municipalities"]

TIME_DIMENSIONS = ("YEAR", "MONTH", "QUARTER")
SECTOR_CODES = dict(zip(("A", "F", "B-E", "G-U"), SECTORS, strict=True))
_TOTAL = "TOTAL"
_YEAR = r"((?:19|20)\d\d)"
# A sparse table can name far more cells than its file holds. Idescat sends 20,000 at most.
_MAX_CELLS = 10_000_000


def read_code_list(path: Path) -> pd.DataFrame:
    """`municipality`, `area` and `region`. Each municipality is listed under its comarca."""
    file = read_table(path, ["Nivell", "Codi", "Nom"])
    codes = file.cells["Codi"]
    # Aran's level is not "Comarca", so whatever is no municipality starts a new area.
    is_municipality = file.cells["Nivell"].str.lower().str.startswith("municipi")
    area, municipality = codes.mask(is_municipality).str.zfill(2).ffill(), codes.str.zfill(6)
    known = area.isin(COMARQUES) & (~is_municipality | municipality.str[:2].isin(PROVINCES))
    if not is_municipality.any():
        raise UnusableFileError(path, "is a code list without municipalities. Give the list of comarques with them.")
    if not known.all():
        raise file.error(~known.rename("Codi"), "is not a comarca's code, or that of a municipality under one")
    table = pd.DataFrame({"municipality": municipality, "area": area, "region": municipality.str[:2]})
    return table[is_municipality].reset_index(drop=True)


def read_dataset(path: Path) -> tuple[Subject, pd.DataFrame]:
    """People by comarca (the population table, less `region`), employment, or people by municipality."""
    cube = _read_cube(path)
    dimensions = [str(name) for name in cube.index.names]
    time = next((name for name in TIME_DIMENSIONS if name in dimensions), None)
    sector = next((name for name in dimensions if name.startswith("SEC_ACTIV")), None)
    if time and "COM" in dimensions and sector:
        return "employment", _employment(path, _keep(path, cube, ["COM", time, sector]).unstack(sector))
    if time == "YEAR" and {"COM", "AGE", "SEX"} <= set(dimensions):
        return "people", _people(path, _keep(path, cube, ["COM", "YEAR", "SEX", "AGE"]))
    if time == "YEAR" and "MUN" in dimensions and "SEX" in dimensions:
        people = _keep(path, cube, ["MUN", "YEAR"]).rename_axis(["municipality", "year"]).rename("people")
        return "municipalities", people.reset_index().astype({"year": "int64"})
    raise UnusableFileError(
        path, f"is an Idescat table by {', '.join(dimensions)}, not of comarques by sex and age or by sector."
    )


def province_shares(code_list: pd.DataFrame | None, municipalities: pd.DataFrame | None) -> tuple[pd.DataFrame, bool]:
    """Each comarca's `share` in each province, and whether that is of its people and not of its municipalities."""
    sizes = {area: STRADDLING.get(area, {province: 1}) for area, (_, province) in COMARQUES.items()}
    by_people = False
    if code_list is not None and municipalities is not None:
        latest = municipalities.dropna().sort_values("year").groupby("municipality")["people"].last()
        members = code_list[code_list["area"].isin(STRADDLING)]
        people = members["municipality"].map(latest)
        if by_people := bool(people.notna().all() and members["area"].nunique() == len(STRADDLING)):
            for area, rows in members.groupby("area"):
                sizes[str(area)] = {str(region): size for region, size in people.groupby(rows["region"]).sum().items()}
    shares = [
        (area, region, size / sum(parts.values())) for area, parts in sizes.items() for region, size in parts.items()
    ]
    return pd.DataFrame(shares, columns=["area", "region", "share"]), by_people


def split_over_provinces(people: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    table = people.merge(shares, on="area").sort_values(list(POPULATION.keys), ignore_index=True)
    table[POPULATION.value_names] = table[POPULATION.value_names].mul(table["share"], axis=0)
    return POPULATION.typed(table)


def categories(dimension: dict[str, Any]) -> list[str]:
    """A JSON-stat dimension's codes in order. Its index is a list, a map to positions, or absent for a single code."""
    index = dimension["category"].get("index", list(dimension["category"].get("label", ())))
    return sorted(index, key=index.get) if isinstance(index, dict) else list(index)  # type: ignore[arg-type]


def _read_cube(path: Path) -> pd.Series:
    dataset = read_json(path)
    try:
        levels = [[code.upper() for code in categories(dataset["dimension"][name])] for name in dataset["id"]]
        values, size = dataset["value"], math.prod(map(len, levels))
        if not 0 < size <= _MAX_CELLS:
            raise ValueError(f"it has {size:,} cells, and may have 1 to {_MAX_CELLS:,}")
        if isinstance(values, dict):
            values = [values.get(str(position)) for position in range(size)]
        index = pd.MultiIndex.from_product(levels, names=[name.upper() for name in dataset["id"]])
        cube = pd.Series(np.array(values, dtype=float), index=index)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is not a JSON-stat table with its values ({error!r}). Download it again.") from error
    if cube.index.has_duplicates or len(set(index.names)) < index.nlevels or (cube > MAX_COUNT).any():
        raise InputError(f"{path} repeats a code, or has a count above {MAX_COUNT:,.0f}. Download it again.")
    for name in set(TIME_DIMENSIONS).intersection(index.names):
        if not index.unique(name).str.fullmatch(_YEAR if name == "YEAR" else f".*{_YEAR}.*").all():
            raise InputError(f"{path} has a {name} that names no year. Download it again.")
    return cube.where(cube >= 0)


def _keep(path: Path, cube: pd.Series, dimensions: list[str]) -> pd.Series:
    """Take the total of every other dimension, and leave out Catalonia's own row."""
    for name in [str(name) for name in cube.index.names if name not in dimensions]:
        codes = cube.index.unique(name)
        if _TOTAL not in codes and len(codes) > 1:
            raise UnusableFileError(path, f"is also split by {name}, with no total. Ask Idescat for that total.")
        cube = pd.Series(cube.xs(_TOTAL if _TOTAL in codes else codes[0], level=name))
    places = cube.index.get_level_values(dimensions[0])
    cube = cube[places.isin(COMARQUES) if dimensions[0] == "COM" else places != _TOTAL]
    return cube.reorder_levels([cube.index.names.index(name) for name in dimensions])


def _people(path: Path, cube: pd.Series) -> pd.DataFrame:
    table = cube.unstack("AGE").drop(columns=_TOTAL, errors="ignore")
    ages = [int(age[1]) if (age := re.fullmatch(r"Y(?:_GE)?(\d+)", code)) else -1 for code in table.columns]
    whole = sorted(ages) == list(range(len(ages))) and len(ages) > 65 and any("_GE" in code for code in table.columns)
    if not whole or not {"M", "F"} <= set(table.index.unique("SEX")):
        raise UnusableFileError(path, "lacks a sex, or single years of age. Wider bands cannot be cut at 18.")
    male, female = (pd.DataFrame(table.xs(sex, level="SEX")) for sex in "MF")
    bands = np.digitize(ages, [18, 65])
    people = {name: (male + female).loc[:, bands == band] for band, name in enumerate(AGES)}
    people |= {"pop_total": male + female, "pop_male": male, "pop_female": female}
    sums = pd.DataFrame({name: counts.sum(axis=1, skipna=False) for name, counts in people.items()})
    return sums.rename_axis(["area", "year"]).reset_index().astype({"year": "int64"})


def _employment(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    if absent := [code for code in SECTOR_CODES if code not in table]:
        raise UnusableFileError(path, f"lacks the sectors {', '.join(absent)}. Ask Idescat for all four.")
    table = table.rename(columns=SECTOR_CODES)[list(SECTORS)].rename_axis(["area", "period"]).reset_index()
    year = table.pop("period").str.extract(_YEAR)[0].rename("year")
    return EMPLOYMENT.typed(table.groupby(["area", year]).mean().reset_index())

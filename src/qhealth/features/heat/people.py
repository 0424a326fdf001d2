"""Who lives and works in each area, in each year."""

from collections.abc import Collection, Sequence

import pandas as pd

from qhealth.sources.heat.tables import AGES, SECTORS, SEXES


def residents(population: pd.DataFrame, years: Collection[int]) -> pd.DataFrame:
    """The population table's rows for each area and year, from the nearest year that it has."""
    counts = ["pop_total", *SEXES, *AGES]
    whole = population.groupby(["area", "year"])[counts].sum(skipna=False).reset_index()
    whole = whole[whole["pop_total"] > 0]
    # A year that lacks a breakdown is used only where no year has one.
    complete = whole[counts].notna().all(axis=1)
    usable = whole[complete | ~complete.groupby(whole["area"]).transform("any")]
    return _from_nearest_year(population, usable, years, "population_gap_years")


def profiles(population: pd.DataFrame, employment: pd.DataFrame, years: Collection[int]) -> pd.DataFrame:
    """A row for each area and year: its main region, its people and their shares. Shares that no table has are NaN."""
    parts = residents(population, years).sort_values("pop_total", ascending=False, kind="stable")
    groups = parts.groupby(["area", "year"])
    people = groups[["pop_total", *SEXES, *AGES]].sum(skipna=False)
    table = groups[["region", "population_gap_years"]].first().assign(pop_total=people["pop_total"])
    table = table.join([_shares(people, SEXES, "pop_", "ratio_"), _shares(people, AGES, "pop_", "ratio_")])
    return table.join(workers(employment, years)).reset_index()


def workers(employment: pd.DataFrame, years: Collection[int]) -> pd.DataFrame:
    """Each sector's share, by area and year, from the nearest year in which none is withheld."""
    usable = employment[employment[list(SECTORS)].sum(axis=1, skipna=False) > 0]
    jobs = _from_nearest_year(employment, usable, years, "employment_gap_years").set_index(["area", "year"])
    return _shares(jobs, SECTORS, "sector_", "share_").join(jobs["employment_gap_years"])


def _shares(table: pd.DataFrame, names: Sequence[str], old_prefix: str, new_prefix: str) -> pd.DataFrame:
    counts = table[list(names)]
    shares = counts.div(counts.sum(axis=1, skipna=False), axis=0)
    return shares.rename(columns=lambda name: new_prefix + name.removeprefix(old_prefix))


def _from_nearest_year(table: pd.DataFrame, usable: pd.DataFrame, years: Collection[int], gap: str) -> pd.DataFrame:
    """Of two years equally near, the earlier is taken."""
    wanted = pd.DataFrame({"year": sorted(years)}, dtype="int64").merge(usable[["area"]].drop_duplicates(), how="cross")
    offered = usable[["area", "year"]].rename(columns={"year": "given"}).sort_values("given")
    nearest = pd.merge_asof(wanted, offered, left_on="year", right_on="given", by="area", direction="nearest")
    rows = nearest.merge(table.rename(columns={"year": "given"}), on=["area", "given"])
    return rows.assign(**{gap: (rows["year"] - rows["given"]).abs()}).drop(columns="given")

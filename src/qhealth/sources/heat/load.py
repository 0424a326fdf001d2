"""A country's tidy tables from any mix of files and folders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from qhealth.errors import InputError
from qhealth.progress import track
from qhealth.sources.heat import cdc, census, daymet, idescat, ine, meteocat
from qhealth.sources.heat.formats import Format, recognise
from qhealth.sources.heat.geography import COMARQUES, STRADDLING
from qhealth.sources.heat.listing import list_files
from qhealth.sources.heat.merge import Part, merge
from qhealth.sources.heat.published import UnusableFileError
from qhealth.sources.heat.stations import to_comarques
from qhealth.sources.heat.tables import (
    CLIMATE,
    COUNTRIES,
    EMPLOYMENT,
    EVENTS,
    LAYOUTS,
    OBSERVED,
    POPULATION,
    Country,
    HeatTables,
    Layout,
    Outcome,
    drop_inverted,
)
from qhealth.sources.heat.tidy import country_of_events, read_tidy, unknown_country
from qhealth.sources.simulated_label import SIMULATED_LABEL, any_simulated

SET_ASIDE = "Set aside:"


def load_heat(paths: Sequence[Path], country: Country, outcome: Outcome = "hospitalizations") -> HeatTables:
    """Recognise each file, read those of this country, and merge them.

    A file of no use is refused if it was named, and set aside with a note if it only lay in a folder.
    """
    (tables,) = load_countries(paths, [country], outcome)
    return tables


def load_countries(
    paths: Sequence[Path], countries: Sequence[Country] = COUNTRIES, outcome: Outcome = "hospitalizations"
) -> list[HeatTables]:
    """`load_heat` of each country, with each file read once."""
    files = [file for file in list_files(paths) if file.name != SIMULATED_LABEL]
    loading = _Loading(files, {path.resolve() for path in paths})
    own = _own_tables(loading.files, countries)
    # Arrow would otherwise hold on to the gigabytes that a large table's text took.
    pa.default_memory_pool().release_unused()
    general_notes, loaded = loading.notes, []
    for country in countries:
        loading.notes, loading.parts = list(general_notes), own.pop(country)
        (_add_us if country == "us" else _add_catalonia)(loading, outcome)
        tables = {layout.name: merge(loading.parts.pop(layout, []), layout, loading.notes) for layout in LAYOUTS}
        drop_inverted(tables[CLIMATE.name])
        notes = *loading.notes, *_gaps(tables, country)
        loaded.append(HeatTables(country, simulated=any_simulated(files), notes=notes, **tables))
    return loaded


def _gaps(tables: dict[str, pd.DataFrame], country: Country) -> Iterator[str]:
    for name, table in tables.items():
        if table.empty and name != OBSERVED.name:
            yield f"No file gives {name}."
    climate = tables[CLIMATE.name]
    if days := int((climate["tmax_c"].isna() | climate["tmin_c"].isna()).sum()):
        yield f"Days of an area with a missing or impossible maximum or minimum: {days:,}."
    if withheld := int(tables[EVENTS.name]["events"].isna().sum()):
        yield f"Yearly totals that are suppressed or incomplete, and count as missing: {withheld:,}."
    if country == "catalonia" and len(climate):
        covered = set(climate["area"].unique())
        if bare := [name for code, (name, _) in COMARQUES.items() if code not in covered]:
            yield f"Comarques with no weather ({len(bare)}): {', '.join(bare)}."


class _Loading:
    """The files by format, and the parts and notes gathered from them so far."""

    def __init__(self, files: list[Path], named: set[Path]) -> None:
        self.named = named
        self.notes: list[str] = []
        self.parts: dict[Layout, list[Part]] = defaultdict(list)
        self.files: dict[Format | Layout, list[Path]] = defaultdict(list)
        for path, forms in self._each(files, recognise):
            for form in forms:
                self.files[form].append(path)
            if len(forms) > 1:
                self.notes.append(f"{path.name} is read as {' and as '.join(form.name for form in forms)}.")

    def read[Content](self, form: Format, reader: Callable[[Path], Content]) -> Iterator[tuple[Path, Content]]:
        files = self.files.get(form, [])
        return self._each(track(files, f"Reading {form.name.lower()} files", len(files)), reader)

    def add(self, layout: Layout, form: Format, reader: Callable[[Path], pd.DataFrame]) -> None:
        self.parts[layout] += [Part(path.name, table) for path, table in self.read(form, reader)]

    def _each[Content](
        self, files: Iterable[Path], reader: Callable[[Path], Content]
    ) -> Iterator[tuple[Path, Content]]:
        for path in files:
            try:
                yield path, reader(path)
            except UnusableFileError as error:
                if path.resolve() in self.named:
                    raise
                self.notes.append(f"{SET_ASIDE} {path.name} {error.reason}")


def _counting(
    outcome: Outcome, outcome_of: Callable[[Path], Outcome], reader: Callable[[Path], pd.DataFrame]
) -> Callable[[Path], pd.DataFrame]:
    def read(path: Path) -> pd.DataFrame:
        if (counted := outcome_of(path)) != outcome:
            raise UnusableFileError(path, f"counts {counted}, and the study's outcome is {outcome}.")
        return reader(path)

    return read


def _add_us(loading: _Loading, outcome: Outcome) -> None:
    loading.add(EVENTS, Format.CDC_EXPORT, _counting(outcome, cdc.outcome_of, cdc.read_export))
    loading.add(EVENTS, Format.CDC_REPLY, _counting(outcome, cdc.outcome_of, cdc.read_reply))
    loading.add(POPULATION, Format.CENSUS_ESTIMATES, census.read_estimates)
    loading.add(EMPLOYMENT, Format.CENSUS_PROFILE, census.read_profile)
    loading.add(EMPLOYMENT, Format.CENSUS_REPLY, census.read_profile_reply)

    centres = _stack(table for _, table in loading.read(Format.CENSUS_CENTRES, census.read_centres))
    unplaced = []
    for path, pixel in loading.read(Format.DAYMET, daymet.read_pixel):
        if (area := daymet.county_of(path, pixel, centres)) is None:
            area = f"{pixel.latitude},{pixel.longitude}"
            unplaced.append(path.name)
        loading.parts[CLIMATE].append(Part(path.name, pixel.climate(area)))
    if unplaced:
        loading.notes.append(
            f"{len(unplaced):,} Daymet files, such as {unplaced[0]}, are at no known county's centre, so their area is "
            "their coordinates. Give the Census's centres, or end each file's name with a FIPS code."
        )


def _add_catalonia(loading: _Loading, outcome: Outcome) -> None:
    loading.add(EVENTS, Format.INE_MICRODATA, _counting(outcome, lambda _: "hospitalizations", ine.read_microdata))
    _add_stations(loading)

    datasets: dict[idescat.Subject, list[Part]] = defaultdict(list)
    for path, (subject, table) in loading.read(Format.IDESCAT_DATASET, idescat.read_dataset):
        datasets[subject].append(Part(path.name, table))
    code_list = _stack(table for _, table in loading.read(Format.IDESCAT_CODES, idescat.read_code_list))
    shares, by_people = idescat.province_shares(code_list, _stack(part.table for part in datasets["municipalities"]))
    loading.parts[EMPLOYMENT] += datasets["employment"]
    for part in datasets["people"]:
        loading.parts[POPULATION].append(Part(part.name, idescat.split_over_provinces(part.table, shares)))
    if datasets["people"] and not by_people:
        loading.notes.append(
            f"{', '.join(COMARQUES[area][0] for area in STRADDLING)} are split over provinces by their number of "
            "municipalities. With the code list and people by municipality, they are split by people."
        )


def _add_stations(loading: _Loading) -> None:
    stations = {
        one.code: one for _, listed in loading.read(Format.XEMA_STATIONS, meteocat.read_stations) for one in listed
    }
    series = []
    for path, days in loading.read(Format.XEMA_DAILY, meteocat.read_daily):
        if unknown := sorted(set(days["station"].unique()) - set(stations)):
            raise InputError(
                f"{path} has stations whose comarca is not known ({', '.join(unknown[:5])}). "
                "Give XEMA's list of stations too: `qhealth fetch xema` gets it."
            )
        series.append(days)
    for _, (station, days) in loading.read(Format.CADTEP, meteocat.read_cadtep):
        stations[station.code] = station
        series.append(days)
    if (readings := _stack(series)) is not None and len(readings):
        if readings.duplicated(["station", "date"]).any():
            # Files may overlap, or hold one variable each.
            readings = readings.groupby(["station", "date"], as_index=False).last()
        loading.parts[CLIMATE].append(Part("Meteocat's stations", to_comarques(readings, stations, loading.notes)))


def _own_tables(
    files: Mapping[Format | Layout, list[Path]], countries: Sequence[Country]
) -> dict[Country, dict[Layout, list[Part]]]:
    """Each country's rows of the user's tidy tables."""
    parts: dict[Country, dict[Layout, list[Part]]] = {country: defaultdict(list) for country in COUNTRIES}
    seen = {form.country for form in files if isinstance(form, Format)}
    for layout in (CLIMATE, POPULATION, EMPLOYMENT, OBSERVED):
        for path in files.get(layout, []):
            for country, table in _by_country(read_tidy(path, layout)):
                seen.add(country)
                parts[country][layout].append(Part(path.name, table, own=True))
    for path in files.get(EVENTS, []):
        # Codes that fit both countries are taken for the only one that the other files are about.
        theirs = country_of_events(path) or (None if len(seen) > 1 else next(iter(seen), countries[0]))
        if theirs is None:
            raise unknown_country(path)
        if theirs in countries:
            parts[theirs][EVENTS].append(Part(path.name, read_tidy(path, EVENTS, theirs), own=True))
    return parts


def _by_country(table: pd.DataFrame) -> Iterator[tuple[Country, pd.DataFrame]]:
    catalan = table["area"].isin(COMARQUES)
    for country, wanted in zip(COUNTRIES, (~catalan, catalan), strict=True):
        if wanted.all():
            yield country, table
        elif wanted.any():
            rows = table[wanted]
            is_category = isinstance(rows["area"].dtype, pd.CategoricalDtype)
            yield country, rows.assign(area=rows["area"].cat.remove_unused_categories()) if is_category else rows


def _stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame | None:
    return pd.concat(found, ignore_index=True) if (found := list(tables)) else None

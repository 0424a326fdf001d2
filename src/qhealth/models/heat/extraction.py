"""A model's input rows, from files of new daily weather."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.new_weeks import new_weeks
from qhealth.features.heat.weekly import HISTORY_DAYS
from qhealth.models.folder import opened
from qhealth.models.heat.description import read_description
from qhealth.sources.heat.load import SET_ASIDE, load_countries
from qhealth.sources.heat.merge import concatenate
from qhealth.sources.heat.tables import CLIMATE, EMPLOYMENT, POPULATION
from qhealth.sources.table_formats.names import some

_ABOUT_THE_ROW = ["history_days", "humidity_estimated", "population_gap_years", "employment_gap_years"]


def extract_weeks(paths: Sequence[Path], folder: Path) -> tuple[pd.DataFrame, list[str]]:
    """The area-weeks of the model's season, and notes on what was left out. The estimator is not loaded."""
    with opened(folder) as manifest:
        described, known = read_description(folder, manifest)
    countries = load_countries(paths)
    climate, population, employment = (
        concatenate([getattr(tables, layout.name) for tables in countries])
        for layout in (CLIMATE, POPULATION, EMPLOYMENT)
    )
    if climate.empty:
        raise InputError(f"{paths[0]} holds no daily weather. A table of it has area, date, tmax_c and tmin_c.")
    settings, first_weekday = described.preparation.weather, described.preparation.first_weekday
    rows, left_out = new_weeks(climate, population, employment, known, settings, first_weekday)

    notes = list(dict.fromkeys(note for tables in countries for note in tables.notes if note.startswith(SET_ASIDE)))
    notes += [f"No rows for {some(areas)}: {reason}." for reason, areas in left_out.items()]
    if rows.empty:
        raise InputError(" ".join(notes))
    season = settings.season
    notes.append(f"{len(rows):,} area-weeks, in months {season.first_month} to {season.last_month}.")
    if short := int((rows["history_days"] < HISTORY_DAYS / 2).sum()):
        notes.append(
            f"{short:,} of them have under {HISTORY_DAYS // 2} earlier days (`history_days`), so miss any earlier "
            f"heatwave or acclimatisation. Start the weather {HISTORY_DAYS} days before the weeks that matter."
        )
    columns = ["area", "week_start", "year", *(column.name for column in described.inputs), *_ABOUT_THE_ROW]
    return rows[columns], notes

"""A model's input rows, from files of new daily weather."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.features.heat.new_weeks import new_weeks
from qhealth.features.heat.weekly import HISTORY_DAYS
from qhealth.models.heat.description import read_description
from qhealth.models.manifest import read_manifest
from qhealth.sources.heat.load import load_heat
from qhealth.sources.heat.tables import CLIMATE, EMPLOYMENT, POPULATION

_ABOUT_THE_ROW = ["history_days", "humidity_estimated", "population_gap_years", "employment_gap_years"]
_AREAS_NAMED = 20


def extract_weeks(paths: Sequence[Path], folder: Path) -> tuple[pd.DataFrame, list[str]]:
    """The area-weeks of the model's season, and notes on what was left out. The estimator is not loaded."""
    described, known = read_description(folder, read_manifest(folder))
    countries = load_heat(paths, "us"), load_heat(paths, "catalonia")
    climate, population, employment = (
        pd.concat([getattr(tables, layout.name) for tables in countries]).drop_duplicates(list(layout.keys))
        for layout in (CLIMATE, POPULATION, EMPLOYMENT)
    )
    if climate.empty:
        raise InputError(f"{paths[0]} holds no daily weather. A table of it has area, date, tmax_c and tmin_c.")
    settings, first_weekday = described.preparation.weather, described.preparation.first_weekday
    rows, left_out = new_weeks(climate, population, employment, known, settings, first_weekday)

    notes = [f"No rows for {_some(areas)}: {reason}." for reason, areas in left_out.items()]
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


def _some(areas: list[str]) -> str:
    more = f" and {len(areas) - _AREAS_NAMED:,} more" if len(areas) > _AREAS_NAMED else ""
    return ", ".join(areas[:_AREAS_NAMED]) + more

"""Simulate seven states and all of Catalonia, into files that the real loaders read."""

from pathlib import Path

import numpy as np

from qhealth.errors import InputError
from qhealth.sources.simulated_heat import catalan_files, us_files
from qhealth.sources.simulated_heat.folder import Folder
from qhealth.sources.simulated_heat.illness import draw_admissions
from qhealth.sources.simulated_heat.people import YEARS, draw_people
from qhealth.sources.simulated_heat.places import comarques, draw_counties
from qhealth.sources.simulated_heat.weather import draw_weather

_MOST_CATALAN_YEARS = 11


def simulate_heat(folder: Path, seed: int, counties_per_state: int | None = None, years: range = YEARS) -> None:
    """Replace the simulation in `folder`. Catalonia gets the last eleven of the years."""
    if not years or years.step != 1 or not set(years) <= set(YEARS):
        raise InputError(f"Cannot simulate {years}; choose consecutive years from {YEARS[0]} to {YEARS[-1]}.")
    files = Folder(folder)
    us_rng, catalan_rng = np.random.default_rng(seed).spawn(2)

    counties = draw_counties(us_rng, counties_per_state)
    weather, people = draw_weather(us_rng, counties, years), draw_people(us_rng, counties)
    us_files.write_cdc(files, us_rng, counties, weather, draw_admissions(us_rng, counties, weather, people))
    us_files.write_daymet(files, us_rng, counties, weather)
    us_files.write_census(files, us_rng, counties, people)
    simulate_catalonia(files, catalan_rng, years)


def simulate_catalonia(files: Folder, rng: np.random.Generator, years: range) -> None:
    areas = comarques()
    weather, people = draw_weather(rng, areas, years[-_MOST_CATALAN_YEARS:]), draw_people(rng, areas)
    catalan_files.write_ine(files, rng, weather, draw_admissions(rng, areas, weather, people))
    catalan_files.write_meteocat(files, rng, areas, weather)
    catalan_files.write_idescat(files, people)

"""Simulated publishers' files for the heat study, at any size."""

from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.sources.heat.tables import COUNTED_MONTHS
from qhealth.sources.simulated_heat import us_files
from qhealth.sources.simulated_heat.folder import Folder
from qhealth.sources.simulated_heat.illness import draw_admissions
from qhealth.sources.simulated_heat.people import YEARS, draw_people
from qhealth.sources.simulated_heat.places import STATES, draw_counties
from qhealth.sources.simulated_heat.weather import draw_weather
from qhealth.sources.simulated_heat.world import simulate_catalonia

# The mean of the five states that train by default.
USUAL_COUNTIES_PER_STATE = 294 / 5
# A county's code has three digits.
MOST_COUNTIES_PER_STATE = 999


def heat_files(folder: Path, scale: float, seed: int) -> list[str]:
    """Write `scale` times the default's US area-weeks, and return the `-S` overrides that read them.

    The years and Catalonia's 43 comarques stay as they are. The load stage then has nothing to simulate, so compare
    with a `scale` of 1, and not with the default run.
    """
    count = round(scale * USUAL_COUNTIES_PER_STATE)
    if not 1 <= count <= MOST_COUNTIES_PER_STATE:
        raise ValueError(f"A scale of {scale:g} gives a state {count} counties, not 1 to {MOST_COUNTIES_PER_STATE}.")
    files, rng = Folder(folder), np.random.default_rng(seed)
    simulate_catalonia(files, rng, YEARS)
    copies = -(-count // min(state.counties for state in STATES.values()))
    drawn = pd.concat([draw_counties(rng, None) for _ in range(copies)])
    totals = []
    # A state at a time, since drawing the weather takes the square of the areas that it links.
    for state, candidates in drawn.groupby("region"):
        counties = candidates[:count].set_axis([f"{state}{number:03}" for number in range(1, count + 1)])
        weather, people = draw_weather(rng, counties, YEARS), draw_people(rng, counties)
        of_state = Folder(folder / state)
        us_files.write_daymet(of_state, rng, counties, weather)
        us_files.write_census(of_state, rng, counties, people)
        daily = pd.Series(draw_admissions(rng, counties, weather, people).sum(axis=1), weather.dates)
        counted = daily[daily.index.month.to_series(daily.index).between(*COUNTED_MONTHS["us"])]
        totals += [(state, year, events) for year, events in counted.groupby(counted.index.year).sum().items()]
    files.write_table("cdc", "totals.csv", pd.DataFrame(totals, columns=["region", "year", "events"]))
    return ["heat.source=files", f"heat.paths=['{folder.resolve()}']"]

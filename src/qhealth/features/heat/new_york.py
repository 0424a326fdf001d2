"""New York's series as a study of one area."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from qhealth.sources.heat.nyc import read_nyc
from qhealth.sources.heat.tables import CLIMATE, OBSERVED, POPULATION, HeatTables

# The 2020 census. With one area it sets only the unit of the rates.
_PEOPLE = {"region": "36", "year": 2020, "pop_total": 8_804_190}


def new_york_tables(path: Path) -> HeatTables:
    """The series' heat index stands for the daily maximum. It has no minimum, so those features drop out."""
    series = read_nyc(path)
    return replace(
        HeatTables.empty("us"),
        climate=CLIMATE.typed(series.assign(tmax_c=series["heat_index_c"])),
        population=POPULATION.typed(pd.DataFrame({"area": series["area"].unique(), **_PEOPLE})),
        observed=OBSERVED.typed(series),
    )

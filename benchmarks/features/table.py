"""From a CSV file of 90 columns with gaps to a frame of numbers. Unlike pandas, qhealth also checks every cell.

It names the columns that hold numbers, as `qhealth score` does.
"""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.features.job import Contender, Done, Feature, Work

NAMES = [f"c{number}" for number in range(90)]
_FILE = "table.csv"


def write(rows: int, folder: Path) -> Work:
    import pyarrow as pa
    from pyarrow import csv

    def work() -> Done:
        rng = np.random.default_rng(0)
        columns = [pa.array(rng.lognormal(3, 1, rows).round(2), mask=rng.random(rows) < 0.1) for _ in NAMES]
        csv.write_csv(pa.table(columns, NAMES), folder / _FILE)
        return Done(np.empty(0))

    return work


def ours(_: int, folder: Path) -> Work:
    from qhealth.schema import Column
    from qhealth.sources.table_file import read_table
    from qhealth.sources.table_values import parse_columns

    columns = [Column(name=name, low=0, high=1e6) for name in NAMES]
    return lambda: Done(parse_columns(read_table(folder / _FILE, NAMES, numbers=NAMES), columns)[::100].to_numpy())


def with_pandas(engine: str, _: int, folder: Path) -> Work:
    import pandas as pd
    import pyarrow.csv  # noqa: F401, so that no import is timed

    return lambda: Done(pd.read_csv(folder / _FILE, engine=engine)[::100].to_numpy())


def check(our: np.ndarray, their: np.ndarray) -> tuple[bool, str]:
    return our.shape == their.shape and np.allclose(our, their, 1e-14, 0, equal_nan=True), "equal numbers"


FEATURE = Feature(
    "Read a CSV",
    39_000,
    Contender(ours),
    {"pandas": Contender(partial(with_pandas, "c")), "pandas, on Arrow": Contender(partial(with_pandas, "pyarrow"))},
    check,
    Contender(write),
)

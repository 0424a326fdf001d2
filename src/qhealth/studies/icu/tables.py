"""The study's detailed results. They go into git, but not into `dvc metrics diff`."""

import pandas as pd

from qhealth.spreadsheet import as_inert_text
from qhealth.studies.metrics import METRICS, write_points


def write_table(name: str, rows: pd.DataFrame, source: str) -> None:
    write_points(METRICS / "tables" / f"icu_{name}.csv", as_inert_text(rows), source)

"""What every source of patients returns."""

from dataclasses import dataclass

import pandas as pd

from qhealth.schema import Column


@dataclass(frozen=True)
class Cohort:
    """One row a stay, sorted by `stay_id`. Only in a user's table may a patient have several.

    `table` has `stay_id`, `subject_id`, `died`, the inputs and the severity score. No model sees its other columns.
    `inputs` are the paper's; `series_inputs` are further summaries of each time series, for the models that take them.
    `flow` counts the stays left after each step of selection, in order. `subgroups` are the columns that a user chose.
    """

    table: pd.DataFrame
    inputs: tuple[Column, ...]
    severity_score: Column | None
    flow: dict[str, int]
    series_inputs: tuple[Column, ...] = ()
    subgroups: tuple[Column, ...] = ()

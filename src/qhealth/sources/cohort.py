"""What every source of patients returns."""

from dataclasses import dataclass

import pandas as pd

from qhealth.schema import Column


@dataclass(frozen=True)
class Cohort:
    """One row a patient, sorted by `stay_id`.

    `table` has `stay_id`, `subject_id`, `died`, the inputs and the severity score. No model sees its other columns.
    `inputs` are the paper's; `series_inputs` are further summaries of each time series, for the models that take them.
    `flow` counts the stays left after each step of selection, in order.
    """

    table: pd.DataFrame
    inputs: tuple[Column, ...]
    severity_score: Column
    flow: dict[str, int]
    series_inputs: tuple[Column, ...] = ()

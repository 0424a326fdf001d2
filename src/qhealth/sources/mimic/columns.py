"""What the SQL's columns mean."""

from itertools import product

import pandas as pd

from qhealth.schema import Column
from qhealth.sources.series import CHARTED, TESTED, summary_column

SAPS_II = Column(name="sapsii", unit="points", low=0, high=163)

_VITAL_SIGNS = ("heart_rate", "sbp", "dbp", "mbp", "resp_rate", "spo2")
_LAB_TESTS = (
    *("ph", "po2", "pco2", "baseexcess", "lactate", "bicarbonate", "glucose", "bun", "creatinine", "sodium"),
    *("potassium", "chloride", "calcium", "bilirubin_total", "albumin", "wbc", "hemoglobin", "platelets", "inr"),
)
# Charted too, but not among the paper's inputs.
_OTHER_SIGNS = ("temperature", "fio2", "gcs_eyes", "gcs_verbal", "gcs_motor")
_DRUGS = ("norepinephrine", "vasopressin", "phenylephrine", "epinephrine", "dopamine", "dobutamine")
_SOFA_ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")

# Each (variable, summary) is a column. The SQL's templates loop over these lists, by the names given here.
SUMMARIES = {
    "vital_summaries": [*product(_VITAL_SIGNS, ("min", "max", "mean", "sd"))],
    "lab_summaries": [*product(_LAB_TESTS, ("min", "max"))],
    "further_summaries": [
        *product(_VITAL_SIGNS, CHARTED),
        *product(_OTHER_SIGNS, (*CHARTED, "min", "max", "mean")),
        *product(_LAB_TESTS, TESTED),
    ],
}


def input_columns(limits: pd.DataFrame) -> tuple[Column, ...]:
    """The paper's inputs, given the rows of sql/events/limits.sql."""
    possible = _measurements(limits)
    return (
        possible["age"],
        _category("gender", "F M"),
        _category("ethnicity", "white black hispanic asian other unknown"),
        possible["bmi"],
        *_summaries(possible, "vital_summaries"),
        *_summaries(possible, "lab_summaries"),
        *(Column(name=name, kind="flag") for name in (*_DRUGS, "ventilated", "dialysis_active")),
        possible["iv_fluid"],
        possible["urineoutput"],
        _category("admission_category", "medical cardiovascular neurological surgical trauma oncologic other"),
        _category("admission_urgency", "emergency urgent elective"),
        _category("care_unit", "medical medical_surgical surgical trauma cardiac_surgical coronary neuro other"),
        _points("sofa", 0, 24),
        *(_points(organ, 0, 4) for organ in _SOFA_ORGANS),
        _points("gcs_min", 3, 15),
        possible["gcs_eyes"],
        possible["gcs_motor"],
        Column(name="gcs_unable", kind="flag"),
        _points("charlson_comorbidity_index", 0, 33),
        _points("elixhauser_score", -19, 89),
        Column(name="has_history", kind="flag"),
    )


def series_input_columns(limits: pd.DataFrame) -> tuple[Column, ...]:
    """The columns of sql/features/series.sql."""
    return _summaries(_measurements(limits), "further_summaries")


def _summaries(possible: dict[str, Column], group: str) -> tuple[Column, ...]:
    return tuple(summary_column(possible[variable], summary) for variable, summary in SUMMARIES[group])


def _measurements(limits: pd.DataFrame) -> dict[str, Column]:
    return {
        row["variable"]: Column(name=row["variable"], unit=row["unit"], low=row["low"], high=row["high"])
        for row in limits.to_dict("records")
    }


def _category(name: str, levels: str) -> Column:
    return Column(name=name, kind="category", levels=tuple(levels.split()))


def _points(name: str, low: int, high: int) -> Column:
    return Column(name=name, unit="points", low=low, high=high)

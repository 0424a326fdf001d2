"""What the SQL's columns mean."""

import pandas as pd

from qhealth.schema import Column
from qhealth.sources.series import CHARTED, TESTED, series_columns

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


def input_columns(limits: pd.DataFrame) -> tuple[Column, ...]:
    """The paper's inputs, given the rows of sql/events/limits.sql."""
    possible = _measurements(limits)

    def measured(variable: str, suffix: str = "") -> Column:
        return possible[variable].model_copy(
            update={"name": variable + suffix} | ({"low": 0.0} if suffix == "_sd" else {})
        )

    return (
        measured("age"),
        _category("gender", "F M"),
        _category("ethnicity", "white black hispanic asian other unknown"),
        measured("bmi"),
        *(measured(sign, suffix) for sign in _VITAL_SIGNS for suffix in ("_min", "_max", "_mean", "_sd")),
        *(measured(test, suffix) for test in _LAB_TESTS for suffix in ("_min", "_max")),
        *(Column(name=name, kind="flag") for name in (*_DRUGS, "ventilated", "dialysis_active")),
        measured("iv_fluid"),
        measured("urineoutput"),
        _category("admission_category", "medical cardiovascular neurological surgical trauma oncologic other"),
        _category("admission_urgency", "emergency urgent elective"),
        _category("care_unit", "medical medical_surgical surgical trauma cardiac_surgical coronary neuro other"),
        _points("sofa", 0, 24),
        *(_points(organ, 0, 4) for organ in _SOFA_ORGANS),
        _points("gcs_min", 3, 15),
        measured("gcs_eyes"),
        measured("gcs_motor"),
        Column(name="gcs_unable", kind="flag"),
        _points("charlson_comorbidity_index", 0, 33),
        _points("elixhauser_score", -19, 89),
        Column(name="has_history", kind="flag"),
    )


def series_input_columns(limits: pd.DataFrame) -> tuple[Column, ...]:
    """The columns of sql/features/series.sql."""
    possible = _measurements(limits)
    groups = {_VITAL_SIGNS: CHARTED, _OTHER_SIGNS: (*CHARTED, "min", "max", "mean"), _LAB_TESTS: TESTED}
    return tuple(
        column
        for variables, summaries in groups.items()
        for variable in variables
        for column in series_columns(possible[variable], summaries)
    )


def _measurements(limits: pd.DataFrame) -> dict[str, Column]:
    return {
        row["variable"]: Column(name=row["variable"], unit=row["unit"], low=row["low"], high=row["high"])
        for row in limits.to_dict("records")
    }


def _category(name: str, levels: str) -> Column:
    return Column(name=name, kind="category", levels=tuple(levels.split()))


def _points(name: str, low: int, high: int) -> Column:
    return Column(name=name, unit="points", low=low, high=high)

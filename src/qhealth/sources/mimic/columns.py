"""What the SQL's columns mean."""

import pandas as pd

from qhealth.schema import Column

SAPS_II = Column(name="sapsii", unit="points", low=0, high=163)

_VITAL_SIGNS = ("heart_rate", "sbp", "dbp", "mbp", "resp_rate", "spo2")
_LAB_TESTS = (
    *("ph", "po2", "pco2", "baseexcess", "lactate", "bicarbonate", "glucose", "bun", "creatinine", "sodium"),
    *("potassium", "chloride", "calcium", "bilirubin_total", "albumin", "wbc", "hemoglobin", "platelets", "inr"),
)
_DRUGS = ("norepinephrine", "vasopressin", "phenylephrine", "epinephrine", "dopamine", "dobutamine")
_SOFA_ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")


def input_columns(limits: pd.DataFrame) -> tuple[Column, ...]:
    """The models' inputs, given the rows of sql/events/limits.sql."""
    limit = {row["variable"]: row for row in limits.to_dict("records")}

    def measured(variable: str, suffix: str = "") -> Column:
        unit, low, high = (limit[variable][key] for key in ("unit", "low", "high"))
        return Column(name=variable + suffix, unit=unit, low=0 if suffix == "_sd" else low, high=high)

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


def _category(name: str, levels: str) -> Column:
    return Column(name=name, kind="category", levels=tuple(levels.split()))


def _points(name: str, low: int, high: int) -> Column:
    return Column(name=name, unit="points", low=low, high=high)

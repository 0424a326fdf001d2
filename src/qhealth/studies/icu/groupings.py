"""The ways in which the study divides patients into subgroups."""

import numpy as np
import pandas as pd

from qhealth.evaluation.baseline import as_levels
from qhealth.schema import Column
from qhealth.studies.icu.files import CohortFacts

_SURGICAL_UNITS = ("surgical", "trauma", "cardiac_surgical", "cardiac_surgery")
# A number with no more values than this is a grade or a code.
_MOST_CODES = 6


def groupings(cohort: pd.DataFrame, facts: CohortFacts) -> dict[str, pd.Series]:
    """A categorical for each. The first five of a built-in source make the twelve subgroups."""
    if facts.source == "table":
        columns = dict.fromkeys([*facts.subgroups, *filter(None, [facts.severity_score])])
        return {column.name: _grouped(cohort, column) for column in columns}
    inputs, unit = {column.name: column for column in facts.inputs}, cohort["care_unit"]
    ages = pd.cut(cohort["age"], [0, 50, np.nextafter(70, 71), np.inf], right=False)
    assert facts.severity_score
    return {
        "sex": _grouped(cohort, inputs["gender"]),
        "age": ages.cat.rename_categories(["under 50", "50 to 70", "over 70"]),
        "severity": _grouped(cohort, facts.severity_score),
        "ventilation": _grouped(cohort, inputs["ventilated"]),
        "unit": unit.isin(_SURGICAL_UNITS)
        .map({True: "surgical", False: "not surgical"})
        .where(unit.notna())
        .astype("category"),
    } | ({"ethnicity": _grouped(cohort, inputs["ethnicity"])} if "ethnicity" in inputs else {})


def _grouped(cohort: pd.DataFrame, column: Column) -> pd.Series:
    values = cohort[column.name]
    if column.kind != "number":
        return as_levels(values, column)
    if values.nunique() <= _MOST_CODES:
        return values.astype("category").cat.rename_categories(_plain)
    return _thirds(values)


def _thirds(values: pd.Series) -> pd.Series:
    """Cut at round numbers, since a quantile is some patient's value."""
    lower, upper = values.quantile([1 / 3, 2 / 3])
    decimals = -int(np.floor(np.log10((upper - lower) / 2 or values.std())))
    cuts = sorted({round(lower, decimals), round(upper, decimals)})
    middle = [f"over {_plain(cuts[0])} to {_plain(cuts[1])}"] if len(cuts) == 2 else []
    labels = [f"up to {_plain(cuts[0])}", *middle, f"over {_plain(cuts[-1])}"]
    return pd.cut(values, [-np.inf, *cuts, np.inf], labels=labels)


def _plain(number: float) -> str:
    return np.format_float_positional(number, trim="-")

"""The open demo, against what mimic-code's concepts give on it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.mimic_rows import Hospital, assert_same_cohort, assert_within_declared_limits

from qhealth.sources.mimic import duck
from qhealth.sources.mimic.concepts import statement
from qhealth.sources.mimic.extract import from_files, from_server
from qhealth.sources.mimic.tables import COLUMNS_READ

SAPS_PARTS = {
    **{"age": "age", "heart_rate": "hr", "sbp": "sysbp", "temperature": "temp", "urine": "uo", "bun": "bun"},
    **{"wbc": "wbc", "potassium": "potassium", "sodium": "sodium", "bicarbonate": "bicarbonate", "gcs": "gcs"},
    "bilirubin_total": "bilirubin",
}


@pytest.fixture(scope="module")
def reference(open_data):
    def read(name, key="stay_id"):
        return pd.read_csv(open_data / "mimic-iv-demo-reference" / f"{name}.csv", index_col=key)

    return read


@pytest.fixture(scope="module")
def ours(mimic_demo):
    """Every stay whose events are read, and its SAPS II points, with storetime blanked: the reference ignores it."""
    with duck.connect(mimic_demo) as connection:
        for table, columns in COLUMNS_READ.items():
            if "storetime" in columns:
                connection.execute(
                    f"CREATE TABLE {table.name} AS SELECT * REPLACE (NULL::TIMESTAMP AS storetime) FROM {table}"
                )
                connection.execute(f"CREATE OR REPLACE VIEW {table} AS FROM main.{table.name}")
        stays, parts = (connection.execute(statement(name, 24)).df() for name in ("cohort", "sapsii_parts"))
    stays = stays.dropna(subset="sapsii").set_index("stay_id").select_dtypes("number").astype(float)
    assert len(stays) == 107
    return stays, parts.pivot_table(index="stay_id", columns="variable", values="points").astype(float).fillna(0)


def test_postgres_gives_the_same_rows(mimic_demo, loaded):
    cohort = from_files(mimic_demo)
    assert_same_cohort(from_server(loaded(mimic_demo)), cohort)
    assert_within_declared_limits(cohort)
    assert list(cohort.flow.values())[:4] == [140, 140, 128, 107]


@pytest.mark.parametrize(
    ("name", "pattern", "width"),
    [
        ("first_day_vitalsign", "^(heart_rate|sbp|dbp|mbp|resp_rate|spo2)_", 18),
        ("first_day_lab", "_(min|max)$", 28),
        ("first_day_bg_art", "^(ph|po2|pco2|baseexcess)_", 8),
        ("first_day_gcs", "^gcs_", 4),
        ("first_day_urine_output", "urineoutput", 1),
        ("first_day_sofa", "coagulation|liver|cardiovascular|cns|renal", 5),
    ],
)
def test_same_definitions_give_the_same_values(name, pattern, width, ours, reference):
    stays, _ = ours
    theirs = reference(name).loc[stays.index].filter(regex=pattern).filter(items=stays.columns)
    assert theirs.shape[1] == width
    assert_allclose(stays[theirs.columns], theirs, atol=1e-3, rtol=0)


def test_age_and_dialysis(ours, reference):
    stays, _ = ours
    assert_array_equal(stays["age"], reference("age", "hadm_id").loc[stays["hadm_id"], "age"])
    assert_array_equal(stays["dialysis_active"], reference("first_day_rrt")["dialysis_active"][stays.index] == 1)


def test_lactate_of_any_specimen_spans_the_arterial(ours, reference):
    theirs = reference("first_day_bg_art").loc[ours[0].index].dropna(subset="lactate_min")
    stays = ours[0].loc[theirs.index]
    assert (stays["lactate_min"] <= theirs["lactate_min"]).all()
    assert (stays["lactate_max"] >= theirs["lactate_max"]).all()


def test_sofa_differs_only_by_the_points_that_the_reference_denies_the_ventilated(ours, reference):
    stays, _ = ours
    theirs = reference("first_day_sofa").loc[stays.index]
    assert_array_equal(stays["respiration"].isna(), theirs["respiration"].isna())
    extra = (stays["respiration"] - theirs["respiration"]).fillna(0)
    assert_array_equal(stays["sofa"] - theirs["sofa"], extra)
    assert (extra >= 0).all()
    assert (extra[stays["ventilated"] == 0] == 0).all()


def test_saps_ii_differs_only_in_its_three_redefined_parts(ours, reference):
    stays, parts = ours
    theirs = reference("sapsii").loc[stays.index].fillna(0)
    parts = parts.reindex(stays.index)
    shared = [f"{name}_score" for name in SAPS_PARTS.values()]
    assert_array_equal(parts[list(SAPS_PARTS)], theirs[shared])
    redefined = parts[["pao2fio2", "chronic_disease", "admission"]].sum(axis=1)
    assert_array_equal(stays["sapsii"] - redefined, theirs[shared].sum(axis=1))
    assert np.mean(parts["pao2fio2"] == theirs["pao2fio2_score"]) > 0.9


def test_charlson_of_every_admission(mimic_demo, reference, tmp_path):
    """Each real admission's codes become the history of a made-up patient of the same age."""
    codes = pd.read_csv(mimic_demo / "hosp/diagnoses_icd.csv.gz", dtype={"icd_code": str}, index_col="hadm_id")
    theirs, ages = reference("charlson", "hadm_id"), reference("age", "hadm_id")["age"]
    hospital = Hospital()
    for hadm_id in theirs.index:
        history = codes.loc[codes.index == hadm_id, ["icd_version", "icd_code"]].to_numpy()
        hospital.admit(anchor_age=int(ages[hadm_id]), earlier_codes=history)
    table = from_files(hospital.write(tmp_path)).table
    assert_array_equal(table["charlson_comorbidity_index"], theirs["charlson_comorbidity_index"])

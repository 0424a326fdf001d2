"""Whatever happens after the window's end, and whatever is written at discharge, no feature moves."""

import pytest
from pandas.testing import assert_frame_equal

from qhealth.sources.mimic import duck
from qhealth.sources.mimic.extract import from_files
from qhealth.sources.mimic.tables import COLUMNS_READ


def another_future(folder, cohort, window_hours, target):
    """Copy the tables, with all changed that the cohort's stays came to know after the window."""
    late = "greatest(charttime, storetime) > window_end"
    running = "starttime <= window_end AND endtime > window_end"
    later = "endtime = endtime + INTERVAL '5 hours', storetime = endtime + INTERVAL '9 hours'"
    changes = [
        ("chartevents", "stay_id", late, "valuenum = valuenum * 0.9, value = 'Endotracheal tube'"),
        ("labevents", "subject_id", late, "valuenum = valuenum * 0.9, value = 'ART.'"),
        ("outputevents", "stay_id", late, "value = value + 100"),
        ("inputevents", "stay_id", "starttime > window_end", "itemid = 221906, rate = 1, amount = 1000"),
        ("inputevents", "stay_id", running, f"amount = amount * 3, {later}"),
        ("procedureevents", "stay_id", "starttime > window_end", "itemid = 225441"),
        ("procedureevents", "stay_id", running, later),
        ("services", "hadm_id", "transfertime > window_end", "curr_service = 'TRAUM'"),
        ("omr", "subject_id", "chartdate >= CAST(window_end AS DATE)", "result_value = '66'"),
        ("diagnoses_icd", "hadm_id", "TRUE", "icd_code = 'B20', icd_version = 10"),
        ("icustays", "stay_id", "TRUE", "outtime = outtime + INTERVAL '1 hour'"),
        ("admissions", "hadm_id", "TRUE", "dischtime = window_end + INTERVAL '1 hour', deathtime = NULL"),
    ]
    with duck.connect(folder) as connection:
        for table in COLUMNS_READ:
            connection.execute(f"CREATE TABLE {table.name} AS FROM {table}")
        connection.register("cohort", cohort.table)
        connection.execute(
            f"""CREATE TABLE w AS
            SELECT stay_id, i.subject_id, i.hadm_id, intime + to_hours({window_hours}) AS window_end
            FROM icustays AS i JOIN cohort USING (stay_id)"""
        )
        touched = set()
        for table, key, condition, change in changes:
            update = f"UPDATE {table} AS t SET {change} FROM w WHERE t.{key} = w.{key} AND {condition}"
            if connection.execute(update).fetchone()[0]:
                touched.add(table)
        assert touched >= {table for table, *_ in changes} - {"omr"}
        for table in COLUMNS_READ:
            (target / table.module).mkdir(exist_ok=True)
            connection.table(table.name).write_parquet(str(target / table.module / f"{table.name}.parquet"))
    return target


@pytest.mark.parametrize("window_hours", [12, 24])
def test_simulated_future_changes_nothing(simulated_icu, window_hours, tmp_path):
    folder, _ = simulated_icu
    cohort = from_files(folder, window_hours)
    changed = from_files(another_future(folder, cohort, window_hours, tmp_path), window_hours)
    assert_frame_equal(changed.table, cohort.table, check_exact=True)


def test_real_future_changes_nothing(mimic_demo, tmp_path):
    cohort = from_files(mimic_demo)
    changed = from_files(another_future(mimic_demo, cohort, 24, tmp_path))
    assert_frame_equal(changed.table, cohort.table, check_exact=True)

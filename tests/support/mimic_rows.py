"""Made-up MIMIC-IV records. Times are hours from ICU entry."""

from collections import defaultdict
from datetime import datetime, timedelta

import pandas as pd
from pandas.testing import assert_frame_equal

from qhealth.sources.mimic.tables import COLUMNS_READ

ENTRY = datetime(2150, 6, 15, 12)
VITAL_SIGNS = {220045: 80, 220179: 120, 220180: 60, 220181: 80, 220210: 16, 220277: 98}


def row(table, **columns):
    return table, columns


def _measurement(table, hour, itemid, result, columns):
    reading = {"value": result} if isinstance(result, str) else {"valuenum": result}
    return row(table, **{"charttime": hour, "storetime": hour, "itemid": itemid} | reading | columns)


def chart(hour, itemid, result, **columns):
    return _measurement("chartevents", hour, itemid, result, columns)


def lab(hour, itemid, result, **columns):
    return _measurement("labevents", hour, itemid, result, columns)


def output(hour, itemid, value, **columns):
    return row("outputevents", **{"charttime": hour, "storetime": hour, "itemid": itemid, "value": value} | columns)


def infusion(start, end, itemid, **columns):
    return row("inputevents", **{"starttime": start, "endtime": end, "storetime": end, "itemid": itemid} | columns)


def procedure(start, end, itemid, storetime=None):
    return row("procedureevents", starttime=start, endtime=end, storetime=storetime or end, itemid=itemid)


class Hospital:
    def __init__(self):
        self.rows = defaultdict(list)
        self.stays = 0

    def admit(self, *events, vital_signs=VITAL_SIGNS, earlier_codes=None, **changes):
        """Add a patient who would be in the cohort, but for `events` and `changes` to columns. Return the stay's id."""
        self.stays += 1
        ids = dict.fromkeys(("subject_id", "hadm_id", "stay_id", "specimen_id", "poe_id"), self.stays)
        usual = {
            **{"gender": "F", "anchor_age": 30, "anchor_year": ENTRY.year, "race": "WHITE", "hospital_expire_flag": 0},
            **{"admittime": -2, "dischtime": 200, "admission_type": "EW EMER.", "admission_location": "EMERGENCY ROOM"},
            **{"intime": 0, "outtime": 100, "first_careunit": "Medical Intensive Care Unit (MICU)"},
            **{"transfertime": -2, "curr_service": "MED"},
        }
        rows = [row(table, **usual | changes) for table in ("admissions", "icustays", "services")]
        if "subject_id" not in changes:
            rows.append(row("patients", **usual | changes))
        rows += [chart(changes.get("intime", 0) + 1, item, value) for item, value in vital_signs.items()]
        if earlier_codes is not None:
            earlier = {"hadm_id": self.stays + 1_000_000}
            rows.append(row("admissions", **usual | earlier | {"admittime": -900, "dischtime": -800}))
            rows += [row("diagnoses_icd", icd_version=v, icd_code=code, **earlier) for v, code in earlier_codes]
        for table, columns in (*rows, *events):
            self.rows[table].append(ids | {name: changes[name] for name in ids.keys() & changes} | columns)
        return self.stays

    def write(self, folder, suffix=".csv.gz"):
        for table, names in COLUMNS_READ.items():
            cells = [[_cell(table, name, row.get(name)) for name in names] for row in self.rows[table.name]]
            (folder / table.module).mkdir(parents=True, exist_ok=True)
            pd.DataFrame(cells, columns=names, dtype=object).to_csv(
                folder / table.module / f"{table.name}{suffix}", index=False
            )
        return folder


def _cell(table, name, value):
    if isinstance(value, int | float) and table.type_of(name) in ("TIMESTAMP", "DATE"):
        moment = ENTRY + timedelta(hours=value)
        return moment.date() if table.type_of(name) == "DATE" else moment
    return value


def assert_same_cohort(left, right):
    assert (left.flow, left.inputs, left.series_inputs) == (right.flow, right.inputs, right.series_inputs)
    assert_frame_equal(left.table, right.table, check_exact=True)


def assert_within_declared_limits(cohort):
    for column in (*cohort.inputs, *cohort.series_inputs, cohort.severity_score):
        values = cohort.table[column.name].dropna()
        if column.kind == "number":
            assert values.between(*column.limits).all(), column.name
        else:
            assert values.isin(column.levels or (0, 1)).all(), column.name

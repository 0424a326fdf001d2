"""The hospital's administrative tables. Only these know who died, and only in what is written at discharge."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from qhealth.sources.simulated_icu.draws import DAY, HOUR, Stays, happens
from qhealth.sources.simulated_icu.population import DISEASES
from qhealth.sources.simulated_icu.recorder import Events, labels


def registry_tables(rng: Generator, s: Stays) -> dict[str, Iterable[Events]]:
    n = len(s["person"])
    everyone = np.arange(n)
    first = np.flatnonzero(s["person"] == everyone)
    burden = np.sum([s[name] for name in DISEASES], axis=0)
    known = np.flatnonzero(happens(rng, -1.9 + 0.45 * burden) & (s["person"] == everyone))
    earlier = {"row": known, "hadm_id": s["hadm_id"][known] + n}
    earlier_start = -rng.integers(60 * DAY, 900 * DAY, len(known))
    readmitted = np.flatnonzero((rng.random(n) < 0.1) & (s["ward_minutes"] > 2 * DAY))
    discharge = s["icu_minutes"] + s["ward_minutes"]
    admitted = -s["minutes_before_icu"]

    patients = {
        "row": first,
        "gender": labels(["M", "F"], s["female"][first]),
        "anchor_age": np.where(s["anchor_age"] > 89, 91, s["anchor_age"])[first],
        "anchor_year": s["first_year"][first],
    }
    door = np.select([s["elective"], s["transferred"]], [0, 1], 2)
    admissions = {
        "row": everyone,
        "admittime": admitted,
        "dischtime": discharge,
        "deathtime": np.where(s["died"], discharge, np.nan),
        "admission_type": labels(["SURGICAL SAME DAY ADMISSION", "URGENT", "EW EMER."], door),
        "admission_location": labels(["PHYSICIAN REFERRAL", "TRANSFER FROM HOSPITAL", "EMERGENCY ROOM"], door),
        "race": s["race"],
        "hospital_expire_flag": s["died"],
    }
    earlier_admissions = earlier | {
        "admittime": earlier_start,
        "dischtime": earlier_start + 4 * DAY,
        "admission_type": "EW EMER.",
        "admission_location": "EMERGENCY ROOM",
        "race": s["race"][known],
        "hospital_expire_flag": 0,
    }
    icu_stays = {"row": everyone, "first_careunit": s["unit"], "intime": 0, "outtime": s["icu_minutes"]}
    readmissions = {
        "row": readmitted,
        "stay_id": s["stay_id"][readmitted] + n,
        "first_careunit": s["unit"][readmitted],
        "intime": s["icu_minutes"][readmitted] + DAY,
        "outtime": s["icu_minutes"][readmitted] + 2 * DAY,
    }
    services: list[Events] = [
        {"row": everyone, "transfertime": admitted, "curr_service": s["service"]},
        {"row": readmitted, "transfertime": s["icu_minutes"][readmitted] + HOUR, "curr_service": "MED"},
    ]
    return {
        "patients": [patients],
        "admissions": [admissions, earlier_admissions],
        "icustays": [icu_stays, readmissions],
        "services": services,
        "diagnoses_icd": [
            *_diagnoses(rng, s, {"row": everyone, "hadm_id": s["hadm_id"]}),
            *_diagnoses(rng, s, earlier),
            {"row": np.flatnonzero(s["died"]), "icd_code": "Z515", "icd_version": 10},  # Palliative care.
        ],
        "omr": _clinic_visits(rng, s),
        "d_labitems": [{"row": everyone[:1], "itemid": 53132, "label": "Absolute Lymphocyte Count"}],
        **_code_status_orders(rng, s),
    }


def _diagnoses(rng: Generator, s: Stays, admissions: Events) -> Iterable[Events]:
    """Coders miss one chronic disease in six."""
    rows = admissions["row"]
    is_icd10 = rng.random(len(rows)) < 0.45
    for name, disease in DISEASES.items():
        coded = s[name][rows] & (rng.random(len(rows)) < 5 / 6)
        yield {
            "row": rows[coded],
            "hadm_id": admissions["hadm_id"][coded],
            "icd_code": labels([disease.icd9, disease.icd10], is_icd10[coded]),
            "icd_version": 9 + is_icd10[coded],
        }


def _clinic_visits(rng: Generator, s: Stays) -> list[Events]:
    rows = np.flatnonzero(rng.random(len(s["person"])) < 0.35)
    visit = {"row": rows, "chartdate": -rng.integers(2 * DAY, 500 * DAY, len(rows))}
    return [
        visit | {"result_name": "Height (Inches)", "result_value": (s["height"][rows] / 2.54).round()},
        visit | {"result_name": "Weight (Lbs)", "result_value": (s["weight"][rows] * 2.2046).round()},
    ]


def _code_status_orders(rng: Generator, s: Stays) -> dict[str, Iterable[Events]]:
    rows = np.flatnonzero(rng.random(len(s["person"])) < 0.85)
    order = {"row": rows, "poe_id": np.char.add(s["hadm_id"][rows].astype(str), "-1")}
    status = labels(["Resuscitate (Full code)", "Do not resuscitate (DNR/DNI)"], s["limits_care"][rows])
    return {
        "poe": [order | {"ordertime": rng.integers(-HOUR, 7 * HOUR, len(rows)), "order_subtype": "Code status"}],
        "poe_detail": [order | {"field_name": "Code status", "field_value": status}],
    }

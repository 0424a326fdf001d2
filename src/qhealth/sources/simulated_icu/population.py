"""Who comes to the ICU, by which door, and for how long. Shares are round figures for a US teaching hospital."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qhealth.sources.simulated_icu.draws import DAY, HOUR, Stays, choose, happens


class Disease(NamedTuple):
    """`share` is the prevalence at 65, and `per_decade` what ten years add to its log odds."""

    share: float
    per_decade: float
    icd9: str
    icd10: str


DISEASES = {
    "heart_failure": Disease(0.20, 0.45, "4280", "I5032"),
    "arrhythmia": Disease(0.24, 0.55, "42731", "I4891"),
    "old_infarct": Disease(0.10, 0.30, "412", "I252"),
    "hypertension": Disease(0.50, 0.40, "4019", "I10"),
    "lung_disease": Disease(0.20, 0.15, "496", "J449"),
    "diabetes": Disease(0.28, 0.12, "25000", "E119"),
    "kidney_disease": Disease(0.16, 0.35, "5859", "N189"),
    "cirrhosis": Disease(0.06, -0.20, "5715", "K7460"),
    "dementia": Disease(0.02, 0.90, "29410", "F0390"),
    "metastases": Disease(0.05, 0.05, "1977", "C787"),
    "leukaemia": Disease(0.02, 0.05, "20500", "C9200"),
    "hiv": Disease(0.005, -0.35, "042", "B20"),
    "depression": Disease(0.14, -0.10, "311", "F329"),
}


class Service(NamedTuple):
    share: float
    elective_share: float
    units: dict[str, float]


_MICU = "Medical Intensive Care Unit (MICU)"
_MIXED = "Medical/Surgical Intensive Care Unit (MICU/SICU)"
_SICU = "Surgical Intensive Care Unit (SICU)"
_TSICU = "Trauma SICU (TSICU)"
_CVICU = "Cardiac Vascular Intensive Care Unit (CVICU)"
_CCU = "Coronary Care Unit (CCU)"
_NEURO = "Neuro Surgical Intensive Care Unit (Neuro SICU)"

_SERVICES = {
    "MED": Service(0.37, 0.01, {_MICU: 0.52, _MIXED: 0.36, _SICU: 0.08, _CCU: 0.04}),
    "CSURG": Service(0.17, 0.55, {_CVICU: 1}),
    "CMED": Service(0.11, 0.04, {_CCU: 0.85, _CVICU: 0.08, _MICU: 0.07}),
    "SURG": Service(0.10, 0.30, {_SICU: 0.5, _TSICU: 0.35, _MIXED: 0.15}),
    "NSURG": Service(0.07, 0.22, {_SICU: 0.4, _NEURO: 0.4, _TSICU: 0.2}),
    "NMED": Service(0.06, 0.01, {_SICU: 0.4, _NEURO: 0.5, _TSICU: 0.1}),
    "TRAUM": Service(0.05, 0.0, {_TSICU: 0.85, _SICU: 0.15}),
    "VSURG": Service(0.025, 0.40, {_CVICU: 0.8, _SICU: 0.2}),
    "OMED": Service(0.03, 0.05, {_MIXED: 0.85, _MICU: 0.15}),
    "GYN": Service(0.015, 0.40, {_MIXED: 0.8, "PACU": 0.2}),
}
_RACES = {
    "WHITE": 0.67,
    "BLACK/AFRICAN AMERICAN": 0.10,
    "HISPANIC/LATINO - PUERTO RICAN": 0.04,
    "ASIAN - CHINESE": 0.03,
    "OTHER": 0.04,
    "UNKNOWN": 0.12,
}
_RETURNING_SHARE = 0.08


def draw_patients(rng: Generator, n: int) -> Stays:
    """`person` is the row of the patient's first stay: the last few rows are returns of the first few, years later."""
    person = np.arange(n) % (n - int(_RETURNING_SHARE * n))
    age = np.where(rng.random(n) < 0.004, rng.integers(15, 18, n), np.floor(18 + 80 * rng.beta(3.1, 2.1, n)))
    female = rng.random(n) < 0.44
    height = rng.normal(np.where(female, 162, 176), 7)
    frailty = rng.standard_normal(n)
    traits = {
        "age": age,
        "female": female,
        "race": choose(rng, _RACES, n),
        "height": height,
        "weight": rng.lognormal(np.log(27.8), 0.22, n) * (height / 100) ** 2,
        "frailty": frailty,
        "first_year": rng.integers(2110, 2190, n),
    }
    for name, (share, per_decade, _, _) in DISEASES.items():
        traits[name] = happens(rng, np.log(share / (1 - share)) + per_decade * (age - 65) / 10 + 0.5 * frailty)
    stays = {name: values[person] for name, values in traits.items()}
    years_later = np.where(person < np.arange(n), rng.integers(2, 5, n), 0)
    new_year = (stays["first_year"] + years_later - 1970).astype("datetime64[Y]").astype("datetime64[m]")
    return stays | {
        "person": person,
        "anchor_age": stays["age"],
        "age": stays["age"] + years_later,
        "intime": new_year.astype(np.int64) + rng.integers(30 * DAY, 360 * DAY, n),
    }


def draw_admissions(rng: Generator, stays: Stays, window_hours: int) -> Stays:
    """Durations are in minutes. Whatever the window, the same patients stay to its end."""
    n = len(stays["person"])
    service = choose(rng, {name: service.share for name, service in _SERVICES.items()}, n)
    service[(stays["metastases"] | stays["leukaemia"]) & (rng.random(n) < 0.2)] = "OMED"
    unit, elective = np.empty(n, dtype=object), np.empty(n, dtype=bool)
    for name, (_, elective_share, units) in _SERVICES.items():
        rows = np.flatnonzero(service == name)
        unit[rows] = choose(rng, units, len(rows))
        elective[rows] = rng.random(len(rows)) < elective_share
    transferred = ~elective & (rng.random(n) < 0.25)
    window = window_hours * HOUR
    icu_minutes = np.where(
        rng.random(n) < 0.21,
        window * rng.uniform(0.1, 0.98, n),
        window + 1 + np.minimum(rng.lognormal(np.log(1.5 * DAY), 1.1, n), 90 * DAY),
    )
    return {
        "service": service,
        "unit": unit,
        "elective": elective,
        "transferred": transferred,
        "minutes_before_icu": np.minimum(rng.lognormal(np.log(3 * HOUR), 1.6, n), 25 * DAY).round(),
        "icu_minutes": icu_minutes.round(),
        "ward_minutes": np.minimum(rng.lognormal(np.log(4 * DAY), 0.8, n), 90 * DAY).round(),
    }

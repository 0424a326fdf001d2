"""How ill each organ is, what that does to the body, and how doctors respond.

An organ's failure is a score with a spread near 1, and all share one acuity, as in multiple organ failure.
"""

import numpy as np
from numpy.random import Generator

from qhealth.sources.simulated_icu.draws import HOUR, Array, Stays, excess, happens


def draw_organs(rng: Generator, s: Stays) -> Stays:
    def noise() -> Array:
        return rng.standard_normal(len(s["age"]))

    def under(*services: str) -> Array:
        return np.isin(s["service"], services)

    acuity = 0.15 + 1.1 * noise() + 0.2 * s["frailty"] - 0.55 * s["elective"] + 0.15 * s["transferred"]
    infection = 0.45 * acuity + 0.8 * noise() + 0.5 * under("MED", "OMED") - 0.2
    shock = 0.55 * acuity + 0.2 * infection + 0.65 * noise() + 0.25 * s["heart_failure"] - 0.5 * under("NMED", "NSURG")
    liver = 0.3 * acuity + 0.2 * shock + 0.65 * noise() + 1.7 * s["cirrhosis"] - 0.1
    return {
        "acuity": acuity,
        "infection": infection,
        "shock": shock,
        "liver": liver,
        "lungs": 0.5 * acuity + 0.2 * infection + 0.7 * noise() + 0.45 * s["lung_disease"] - 0.1,
        "kidneys": 0.3 * acuity + 0.25 * shock + 0.8 * noise() + 1.2 * s["kidney_disease"] + (s["age"] - 85) / 100,
        "brain": 0.45 * acuity + 0.85 * noise() + 0.8 * under("NMED", "NSURG", "TRAUM") + 0.7 * s["dementia"] - 0.2,
        "clotting": 0.2 * acuity + 0.4 * liver + 0.75 * noise() + 1.5 * s["leukaemia"],
        # Above 0 the patient worsens through the window.
        "decline": 0.25 * acuity + 0.95 * noise(),
        "heart_surgery": under("CSURG"),
    }


def draw_physiology(rng: Generator, s: Stays) -> Stays:
    """Each measurement's true level, in the units of sql/events/limits.sql. Readings scatter around it."""

    def noise(spread: float) -> Array:
        return rng.normal(0, spread, len(s["age"]))

    def wild(spread: float) -> Array:
        """Mostly near 0, with the long tails of electrolytes and cell counts."""
        return np.asarray(spread * rng.standard_t(5, len(s["age"])).clip(-7, 7))

    shock, lungs, kidneys, liver = s["shock"], s["lungs"], s["kidneys"], s["liver"]
    mbp = 79 - 5 * shock + 3 * s["hypertension"] + noise(7.5)
    pulse_pressure = 55 + 0.35 * (s["age"] - 65) - 4 * shock + noise(11)
    lactate = np.exp(0.45 + 0.18 * shock + 0.3 * excess(shock, 0.7) + 0.12 * excess(liver) + noise(0.3))
    creatinine = np.exp(-0.05 + 0.25 * kidneys + 0.45 * excess(kidneys, 0.5) - 0.2 * s["female"] + noise(0.2))
    retention = excess(lungs) * (2 + 6 * s["lung_disease"])
    bicarbonate = (24 - 0.9 * excess(lactate, 2) - 1.2 * kidneys + 0.3 * retention + wild(2.4)).clip(5, 48)
    pco2 = (40 + 0.8 * (bicarbonate - 24) + retention + noise(4.5)).clip(14, 120)
    ph = 6.1 + np.log10(bicarbonate / (0.03 * pco2))  # Henderson-Hasselbalch
    sodium = 138.5 - 1.5 * excess(liver, 1) + 0.6 * s["brain"] + wild(3.2)
    return {
        "heart_rate": 85 + 4 * shock + 4 * s["infection"] - 0.15 * (s["age"] - 65) + noise(12),
        "mbp": mbp,
        "sbp": mbp + 2 / 3 * pulse_pressure.clip(18),
        "dbp": mbp - 1 / 3 * pulse_pressure.clip(18),
        "resp_rate": 19 + 1.7 * lungs + 0.8 * s["infection"] + noise(2.6),
        "spo2": 97.4 - 0.6 * lungs - 1.1 * excess(lungs, 1) + noise(1.4),
        "temperature": 36.85 + 0.3 * excess(s["infection"]) - 0.5 * excess(shock, 1.5) + wild(0.3),
        "pao2fio2": np.exp(5.7 - 0.35 * lungs + noise(0.2)).clip(40, 600),
        "gcs": (15.6 - 3.6 * excess(s["brain"], -0.1) + noise(0.6)).clip(3, 16),
        "urine_per_hour": np.exp(4.35 - 0.15 * kidneys - 0.75 * excess(kidneys, 0.9) - 0.12 * shock + noise(0.42)),
        "ph": ph,
        "pco2": pco2,
        "baseexcess": 0.93 * (bicarbonate - 24.4 + 14.8 * (ph - 7.4)),  # Van Slyke
        "lactate": lactate.clip(0.3, 25),
        "bicarbonate": bicarbonate,
        "glucose": np.exp(4.8 + 0.28 * s["diabetes"] + 0.06 * s["acuity"] + wild(0.2)),
        "bun": np.exp(2.95 + 0.6 * np.log(creatinine) + 0.008 * (s["age"] - 65) + 0.08 * s["acuity"] + noise(0.32)),
        "creatinine": creatinine.clip(0.2, 20),
        "sodium": sodium,
        "potassium": 4.15 + 0.18 * kidneys + wild(0.36),
        "chloride": sodium - 34.5 - 0.5 * (bicarbonate - 24) - 0.6 * lactate.clip(0, 25) + noise(3),
        "calcium": 8.35 - 0.15 * s["acuity"] + wild(0.48),
        "bilirubin_total": np.exp(-0.5 + 0.35 * liver + 0.7 * excess(liver, 0.8) + noise(0.4)).clip(0.1, 60),
        "albumin": (3.3 - 0.2 * s["infection"] - 0.15 * liver - 0.15 * s["frailty"] + noise(0.42)).clip(1, 5.5),
        "wbc": np.exp(2.38 + 0.2 * s["infection"] + wild(0.28) + s["leukaemia"] * (noise(1.4) - 0.6)),
        "hemoglobin": (11.1 - 0.8 * s["female"] - 0.4 * kidneys - 0.35 * s["frailty"] + noise(1.7)).clip(4),
        "platelets": np.exp(5.35 - 0.2 * s["clotting"] - 0.45 * excess(s["clotting"], 1) + noise(0.3)),
        "inr": 0.85 + np.exp(-1 + 0.35 * s["clotting"] + 0.25 * liver + 0.4 * s["arrhythmia"] + noise(0.45)),
    }


def draw_care(rng: Generator, s: Stays) -> Stays:
    """Treatment follows illness. After heart surgery a ventilator and a pressor are routine, and mean little."""
    shock, surgery = s["shock"], s["heart_surgery"]
    ventilated = happens(rng, -1.3 + 1.1 * s["lungs"] + 1.3 * excess(s["brain"]) + 0.4 * shock + 4.5 * surgery)
    norepinephrine = happens(rng, -2.6 + 2.1 * shock + 0.5 * s["infection"] + 0.6 * ventilated)
    return {
        "ventilated": ventilated,
        "ventilator_minutes": HOUR * rng.lognormal(np.where(surgery, 1.9, 3.2) + 0.4 * s["acuity"], 0.7),
        "masked": ~ventilated & happens(rng, -3.4 + 1.2 * s["lungs"] + s["lung_disease"]),
        "norepinephrine": norepinephrine,
        "vasopressin": norepinephrine & happens(rng, -3 + 1.7 * shock),
        "phenylephrine": happens(rng, -2.4 + 0.9 * shock + 0.5 * ventilated + 2.6 * surgery),
        "epinephrine": happens(rng, -5.2 + 1.4 * shock + 3 * surgery),
        "dopamine": happens(rng, -4.9 + 1.1 * shock + 1.8 * (s["service"] == "CMED")),
        "dobutamine": happens(rng, -5.5 + 1.2 * shock + 1.7 * s["heart_failure"]),
        "dialysed": happens(rng, -6.3 + 2.4 * s["kidneys"]),
        "arterial_line": happens(rng, -1.3 + 1.5 * ventilated + 1.3 * norepinephrine + 3 * surgery),
        "fluid_per_hour": rng.lognormal(4.45 + 0.3 * shock + 0.3 * ventilated + 0.4 * surgery, 0.55),
        "limits_care": happens(rng, -3.3 + 0.06 * (s["age"] - 65) + 0.4 * s["frailty"] + 0.8 * s["metastases"]),
    }

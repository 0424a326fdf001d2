"""The true risk of dying in hospital.

Its terms are those of the ICU severity scores: age, failing organs that count only past a threshold and compound each
other, values that harm when high or low, chronic disease, and planned surgery. It reads the patient's true state, of
which a model sees only noisy measurements, and frailty, which nothing measures. The weights are round numbers, sized
so that SAPS II and a good model reach their published AUROCs.
"""

import numpy as np

from qhealth.sources.simulated_icu.draws import Array, Stays, excess, logistic

# Gives the cohort the published death rate of 12.8%.
_INTERCEPT = -4.52


def death_risk(s: Stays) -> Array:
    shock, lungs, brain = excess(s["shock"]), excess(s["lungs"]), excess(s["brain"])
    kidneys, liver = excess(s["kidneys"], 0.3), excess(s["liver"], 0.5)
    decades = (s["age"] - 65) / 10
    organs = 0.35 * shock + 0.7 * lungs + 0.85 * brain + 0.35 * kidneys + 0.6 * liver + 0.3 * excess(s["clotting"], 1)
    together = (
        0.3 * s["norepinephrine"] * excess(np.log(s["lactate"] / 2)) + 0.2 * liver * kidneys + 0.08 * decades * brain
    )
    either_way = (
        0.07 * _outside(s["sodium"], 134, 144)
        + 0.4 * _outside(s["potassium"], 3.4, 5)
        + 0.5 * _outside(s["temperature"], 36.2, 38)
        + 0.6 * _outside(np.log(s["wbc"]), np.log(4), np.log(15))
        + 0.6 * _outside(np.log(s["glucose"]), np.log(80), np.log(180))
        + 0.025 * _outside(s["heart_rate"], 60, 95)
        + 0.15 * _outside(s["resp_rate"], 12, 20)
        + 3 * _outside(s["ph"], 7.32, 7.48)
        + 0.05 * _outside(s["weight"] / (s["height"] / 100) ** 2, 22, 42)
    )
    background = (
        0.35 * decades
        + 0.35 * s["frailty"]
        + 1.1 * s["metastases"]
        + 0.6 * s["leukaemia"]
        + 0.2 * s["heart_failure"]
        + 0.5 * excess(3.5 - s["albumin"])
        + 0.12 * excess(10 - s["hemoglobin"])
        - 0.6 * s["elective"]
        - 1.2 * s["heart_surgery"]
    )
    log_odds = _INTERCEPT + organs + together + either_way + background + 0.4 * s["decline"]
    # Rounded, so that the last digit of another machine's exp() cannot change who dies.
    return np.asarray(logistic(log_odds).round(6).clip(1e-6, 1 - 1e-6))


def _outside(values: Array, low: float, high: float) -> Array:
    return np.asarray(excess(values, high) + excess(-values, -low))

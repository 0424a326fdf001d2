"""Blood tests. Doctors order more of them for sicker patients, so a missing result is itself a sign."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qhealth.sources.simulated_icu.bedside import inspired_oxygen
from qhealth.sources.simulated_icu.draws import HOUR, Array, Stays, excess, happens
from qhealth.sources.simulated_icu.recorder import Events, labels


class Assay(NamedTuple):
    """`spread` is between draws, and `drift` over a day of decline; both are shares of the true level."""

    item: int
    decimals: int
    spread: float
    drift: float = 0


_ASSAYS = {
    "ph": Assay(50820, 2, 0.005, -0.003),
    "po2": Assay(50821, 0, 0.3, -0.1),
    "pco2": Assay(50818, 0, 0.1),
    "lactate": Assay(50813, 1, 0.25, 0.3),
    "bicarbonate": Assay(50882, 0, 0.07, -0.05),
    "glucose": Assay(50931, 0, 0.2),
    "bun": Assay(51006, 0, 0.1, 0.12),
    "creatinine": Assay(50912, 1, 0.1, 0.15),
    "sodium": Assay(50983, 0, 0.013),
    "potassium": Assay(50971, 1, 0.09),
    "chloride": Assay(50902, 0, 0.022),
    "calcium": Assay(50893, 1, 0.04),
    "bilirubin_total": Assay(50885, 1, 0.15, 0.1),
    "albumin": Assay(50862, 1, 0.06),
    "wbc": Assay(51301, 1, 0.18),
    "hemoglobin": Assay(51222, 1, 0.08),
    "platelets": Assay(51265, 0, 0.12, -0.08),
    "inr": Assay(51237, 1, 0.08),
}
_ROUTINE = ("bicarbonate", "glucose", "bun", "creatinine", "sodium", "potassium", "chloride")
_HOURS_BETWEEN_DRAWS = 6


def lab_events(rng: Generator, s: Stays, hours: int) -> Iterator[Events]:
    n = len(s["person"])
    # The first draw is on the way to the ICU, and a patient sent from another hospital may have had it there.
    slots = np.arange(-_HOURS_BETWEEN_DRAWS, hours, _HOURS_BETWEEN_DRAWS)
    times = HOUR * slots + rng.integers(1, _HOURS_BETWEEN_DRAWS * HOUR, (n, len(slots)))
    chance = np.tile((0.45 + 0.1 * s["acuity"])[:, None], len(slots))
    chance[:, 0] = np.where(s["transferred"], 0.45, 0.75)
    chance[:, 1] = 1
    drawn = (rng.random(times.shape) < chance) & (times < s["icu_minutes"][:, None])
    draw_rows, draw_minutes = np.nonzero(drawn)[0], times[drawn]

    gases = happens(rng, -0.3 + 2.6 * s["ventilated"] + 0.6 * s["lungs"] + s["arterial_line"])
    liver_tests = happens(rng, 0.1 + 0.8 * s["liver"] + 0.5 * s["acuity"] + s["cirrhosis"] - 1.3 * s["heart_surgery"])
    panels = {
        _ROUTINE: rng.random(n) < 0.995,
        ("wbc", "hemoglobin", "platelets"): rng.random(n) < 0.993,
        ("calcium",): happens(rng, 2.9 + 0.4 * s["acuity"] - 2 * s["heart_surgery"]),
        ("inr",): happens(rng, 2.6 + 0.6 * s["clotting"] + 2 * s["heart_surgery"]),
        ("bilirubin_total",): liver_tests,
        ("albumin",): happens(rng, -3 + 3.9 * liver_tests + 0.3 * s["acuity"]),
        ("lactate",): happens(rng, -0.5 + 3 * gases + 1.2 * excess(s["shock"]) + 0.4 * s["infection"]),
        ("ph", "po2", "pco2"): gases,
    }
    for panel, (names, ordered) in enumerate(panels.items()):
        draws = np.flatnonzero(ordered[draw_rows])
        rows, minutes = draw_rows[draws], draw_minutes[draws]
        is_gas = "ph" in names or "lactate" in names
        specimen = {
            "row": rows,
            "specimen_id": len(panels) * draws + panel,
            "charttime": minutes,
            "storetime": minutes + rng.gamma(4, 2 if is_gas else 15, len(rows)),
        }
        for name in names:
            level = s[name][rows] if name != "po2" else s["pao2fio2"][rows] * inspired_oxygen(s, rows, minutes) / 100
            values = _measure(rng, _ASSAYS[name], level, s["decline"][rows], minutes)
            yield specimen | {"itemid": _ASSAYS[name].item, "valuenum": values}
        if "ph" in names:
            yield specimen | {"itemid": 50802, "valuenum": rng.normal(s["baseexcess"][rows], 1.5).round()}
            yield specimen | {"itemid": 52033, "value": labels(["ART.", "VEN."], rng.random(len(rows)) < 0.15)}


def _measure(rng: Generator, assay: Assay, level: Array, decline: Array, minutes: Array) -> Array:
    trend = assay.drift * decline * (np.minimum(minutes / (24 * HOUR), 2) - 0.4)
    values = (level * rng.lognormal(trend, assay.spread)).round(assay.decimals)
    # Analysers report a failed test as a sentinel.
    return np.where(rng.random(len(values)) < 0.0005, 999_999, values)

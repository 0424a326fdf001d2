"""What nurses chart: vital signs, coma scale, breathing support, infusions and urine."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from qhealth.sources.simulated_icu.draws import HOUR, Array, Stays, excess
from qhealth.sources.simulated_icu.recorder import Events, labels

# Item without and with an arterial line, hourly spread, and the drift over a day of a patient in decline.
_VITAL_SIGNS = {
    "heart_rate": (220045, 220045, 8.5, 7),
    "sbp": (220179, 220050, 13, -8),
    "dbp": (220180, 220051, 9, -4),
    "mbp": (220181, 220052, 9.5, -5),
    "resp_rate": (220210, 220210, 3.4, 2),
    "spo2": (220277, 220277, 1.8, -1),
}
# Item, and the usual rate: in mcg/kg/min, but vasopressin's in units an hour.
_DRUGS = {
    "norepinephrine": (221906, 0.07),
    "vasopressin": (222315, 1.8),
    "phenylephrine": (221749, 0.7),
    "epinephrine": (221289, 0.03),
    "dopamine": (221662, 4),
    "dobutamine": (221653, 3),
}
_VERBAL = ("No Response-ETT", "No Response", "Incomprehensible sounds", "Inappropriate Words", "Confused", "Oriented")


class Bedside:
    """Charts each stay for `hours`, or until it ends."""

    def __init__(self, rng: Generator, stays: Stays, hours: int) -> None:
        self.rng, self.s, self.hours = rng, stays, hours
        self.n = len(stays["person"])

    def tables(self) -> dict[str, Iterable[Events]]:
        return {
            "chartevents": self._chart(),
            "inputevents": self._infusions(),
            "outputevents": self._urine(),
            "procedureevents": self._procedures(),
        }

    def _rounds(self, every_hours: int, share: float | Array = 0.97) -> tuple[Array, Array]:
        """The row and the minute of each round that is made. `share` is the chance of one, overall or by stay."""
        minutes = (HOUR - self.s["intime"] % HOUR)[:, None] + HOUR * np.arange(0, self.hours, every_hours)
        made = (minutes < self.s["icu_minutes"][:, None]) & (
            self.rng.random(minutes.shape) < np.reshape(share, (-1, 1))
        )
        return np.nonzero(made)[0], minutes[made]

    def _charted(self, rows: Array, minutes: Array) -> Events:
        return {"row": rows, "charttime": minutes, "storetime": minutes + self.rng.exponential(20, len(rows))}

    def _with_junk(self, values: Array) -> Array:
        """A loose probe reads 0, a finger adds a digit, and a flushed line gives anything."""
        faults = self.rng.integers(0, max(len(values), 1), len(values) // 2500)
        values[faults] *= self.rng.choice([0, 0, 10, 11, -1, 0.5], len(faults))
        return values

    def _wander(self, rows: Array, minutes: Array) -> Array:
        """Noise of spread 1 that keeps 60% of itself from hour to hour."""
        noise = self.rng.standard_normal((self.hours + 1, self.n), dtype=np.float32)
        for hour in range(1, self.hours + 1):
            noise[hour] = 0.6 * noise[hour - 1] + 0.8 * noise[hour]
        return np.asarray(noise[minutes // HOUR, rows])

    def _chart(self) -> Iterator[Events]:
        yield from self._vital_signs()
        yield from self._coma_scale()
        yield from self._breathing()
        yield from self._on_admission()
        rows, minutes = self._rounds(4, self.s["dialysed"])
        yield self._charted(rows, minutes) | {"itemid": 224144, "valuenum": 120}  # Blood flow of the machine.

    def _vital_signs(self) -> Iterator[Events]:
        s, rng = self.s, self.rng
        rows, minutes = self._rounds(1)
        charted = self._charted(rows, minutes)
        unrest = np.exp(0.12 * s["acuity"] + rng.normal(0, 0.22, self.n))[rows]
        decline = s["decline"][rows] * (np.minimum(minutes / (24 * HOUR), 2) - 0.5)
        pressure = self._wander(rows, minutes)
        for name, (cuff_item, line_item, spread, drift) in _VITAL_SIGNS.items():
            is_pressure = name.endswith("bp")
            noise = 0.9 * pressure + rng.normal(0, 0.44, len(rows)) if is_pressure else self._wander(rows, minutes)
            values = (s[name][rows] + spread * unrest * noise + drift * decline).clip(4, 100 if name == "spo2" else 280)
            values = self._with_junk(values).round()
            values[(rng.random(self.n) < 0.001)[rows]] = np.nan
            yield charted | {"itemid": np.where(s["arterial_line"], line_item, cuff_item)[rows], "valuenum": values}
        rows, minutes = self._rounds(4)
        fahrenheit = 32 + 1.8 * rng.normal(s["temperature"][rows], 0.35)
        yield self._charted(rows, minutes) | {"itemid": 223761, "valuenum": self._with_junk(fahrenheit).round(1)}

    def _coma_scale(self) -> Iterator[Events]:
        s = self.s
        rows, minutes = self._rounds(4, np.where(self.rng.random(self.n) < 0.005, 0, 0.95))
        charted = self._charted(rows, minutes)
        intubated = is_intubated(s, rows, minutes)
        sedation = intubated * self.rng.uniform(0, 7, len(rows))
        wakefulness = (s["gcs"][rows] - sedation - 3) / 12

        def part(best: int) -> Array:
            return np.asarray((1 + (best - 1) * self.rng.normal(wakefulness, 0.05)).round().clip(1, best))

        verbal = np.where(intubated, 0, part(5))
        yield charted | {"itemid": 220739, "valuenum": part(4)}
        yield charted | {"itemid": 223901, "valuenum": part(6)}
        yield charted | {"itemid": 223900, "valuenum": verbal.clip(1), "value": labels(_VERBAL, verbal)}

    def _breathing(self) -> Iterator[Events]:
        s = self.s
        rows, minutes = self._rounds(4)
        intubated = is_intubated(s, rows, minutes)
        device = np.select([intubated, s["masked"][rows], s["lungs"][rows] > -0.5], [0, 1, 2], 3)
        devices = labels(["Endotracheal tube", "Bipap mask ", "Nasal cannula", "None"], device)
        yield self._charted(rows, minutes) | {"itemid": 226732, "value": devices}
        rows, minutes = rows[device < 2], minutes[device < 2]
        oxygen = inspired_oxygen(s, rows, minutes) / np.where(self.rng.random(len(rows)) < 0.02, 100, 1)
        yield self._charted(rows, minutes) | {"itemid": 223835, "valuenum": oxygen}

    def _on_admission(self) -> Iterator[Events]:
        s = self.s
        for item, name, share in [(226512, "weight", 0.97), (226730, "height", 0.4)]:
            rows, minutes = self._rounds(self.hours, np.where(s["ventilated"], max(share, 0.8), share))
            yield self._charted(rows, minutes) | {"itemid": item, "valuenum": self._with_junk(s[name][rows]).round()}
        rows, minutes = self._rounds(self.hours, 0.4)
        status = labels(["Full code", "DNR / DNI"], s["limits_care"][rows])
        yield self._charted(rows, minutes) | {"itemid": 223758, "value": status}

    def _spell(self, rows: Array, start: Array, minutes: Array) -> Events:
        """A row of inputevents or procedureevents, which is stored when it ends."""
        leaving = self.s["icu_minutes"][rows]
        end = np.minimum(start + minutes, leaving).round()
        return {"row": rows, "starttime": np.minimum(start, leaving - 1).round(), "endtime": end, "storetime": end + 5}

    def _infusions(self) -> Iterator[Events]:
        s, rng = self.s, self.rng
        for name, (item, usual_rate) in _DRUGS.items():
            rows = np.flatnonzero(s[name])
            start, minutes = rng.exponential(3 * HOUR, len(rows)), rng.lognormal(np.log(12 * HOUR), 0.8, len(rows))
            yield self._spell(rows, start, minutes) | {
                "itemid": item,
                "rate": (usual_rate * rng.lognormal(0.5 * excess(s["shock"][rows]), 0.45)).round(3),
                "rateuom": "units/hour" if name == "vasopressin" else "mcg/kg/min",
                "ordercategoryname": "01-Drips",
                "patientweight": s["weight"][rows].round(1),
            }
        saline = {"itemid": 225158, "amountuom": "ml"}
        rows, start = self._rounds(8, 0.95)
        bag = self._spell(rows, start, np.full(len(rows), 8 * HOUR))
        rate = (0.75 * s["fluid_per_hour"][rows] * rng.lognormal(0, 0.3, len(rows))).round()
        amount = rate * (bag["endtime"] - bag["starttime"]) / HOUR
        yield (
            bag
            | saline
            | {"amount": amount, "rate": rate, "rateuom": "mL/hour", "ordercategoryname": "02-Fluids (Crystalloids)"}
        )
        rows, start = self._rounds(4, s["fluid_per_hour"] / 500)
        bolus = self._spell(rows, start, np.ones(len(rows)))
        yield bolus | saline | {"amount": 500, "ordercategoryname": "03-IV Fluid Bolus"}

    def _urine(self) -> Iterator[Events]:
        rows, minutes = self._rounds(2, np.where(self.rng.random(self.n) < 0.025, 0, 1))
        volume = 2 * self.s["urine_per_hour"][rows] * self.rng.lognormal(-0.1, 0.45, len(rows))
        yield self._charted(rows, minutes) | {"itemid": 226559, "value": self._with_junk(5 * (volume / 5).round())}

    def _procedures(self) -> Iterator[Events]:
        rows = np.flatnonzero(self.s["ventilated"] & (self.rng.random(self.n) < 0.9))
        yield self._spell(rows, np.zeros(len(rows)), self.s["ventilator_minutes"][rows]) | {"itemid": 225792}


def is_intubated(s: Stays, rows: Array, minutes: Array) -> Array:
    return np.asarray(s["ventilated"][rows] & (minutes < s["ventilator_minutes"][rows]))


def inspired_oxygen(s: Stays, rows: Array, minutes: Array) -> Array:
    """The percentage, in steps of ten on a ventilator or mask, that keeps arterial oxygen above about 110 mmHg."""
    needed = 11000 / s["pao2fio2"][rows]
    supported = is_intubated(s, rows, minutes) | s["masked"][rows]
    return np.where(supported, (10 * np.ceil(needed / 10)).clip(40, 100), (0.85 * needed).clip(21, 70))

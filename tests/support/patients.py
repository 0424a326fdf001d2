"""Small made-up cohorts."""

import tarfile

import numpy as np
import pandas as pd
from scipy.special import expit

from qhealth.schema import Column

INPUTS = (
    Column(name="age", unit="years", low=0, high=120),
    Column(name="gender", kind="category", levels=("F", "M")),
    Column(name="care_unit", kind="category", levels=("medical", "cardiac_surgery", "trauma")),
    Column(name="ventilated", kind="flag"),
    Column(name="lactate_max", unit="mmol/L", low=0, high=50),
    Column(name="heart_rate_mean", unit="beats/min", low=0, high=300),
    Column(name="base_excess", unit="mEq/L", low=-50, high=50),
    Column(name="urineoutput", unit="mL", low=0, high=100_000),
)


def cohort(n_patients, seed):
    rng = np.random.default_rng(seed)
    illness = rng.normal(size=n_patients)

    def noise():
        return rng.normal(size=n_patients)

    table = pd.DataFrame(
        {
            "stay_id": np.arange(n_patients) + 1000,
            "age": rng.integers(18, 92, n_patients).astype(float),
            "gender": rng.choice(["F", "M"], n_patients),
            "care_unit": rng.choice(INPUTS[2].levels, n_patients),
            "ventilated": (illness + noise() > 0.5).astype(float),
            "lactate_max": np.exp(0.6 + 0.5 * illness + 0.2 * noise()).round(1),
            "heart_rate_mean": (85 + 10 * illness + 6 * noise()).round(2),
            "base_excess": (-3 * illness + 2 * noise()).round(),
            "urineoutput": np.exp(7.3 - 0.4 * illness + 0.3 * noise()).round(),
        }
    )
    table["true_risk"] = expit(-2.4 + 1.5 * illness + 0.02 * (table["age"] - 55))
    table["died"] = (rng.random(n_patients) < table["true_risk"]).astype(int)
    for name, share in {"lactate_max": 0.3, "base_excess": 0.2, "care_unit": 0.05}.items():
        table[name] = table[name].mask(rng.random(n_patients) < share)
    return table


def write_challenge_set(folder, name, stays, archive=False):
    """`stays` maps a record's id to its (died, SAPS-I, lines of "HH:MM,parameter,value")."""
    records = folder / f"set-{name}"
    records.mkdir(parents=True)
    outcomes = ["RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death"]
    for stay, (died, saps, lines) in stays.items():
        (records / f"{stay}.txt").write_text("\n".join(["Time,Parameter,Value", f"00:00,RecordID,{stay}", *lines, ""]))
        outcomes.append(f"{stay},{saps},3,9,{4 if died else -1},{died}")
    (folder / f"Outcomes-{name}.txt").write_text("\n".join(outcomes) + "\n")
    if archive:
        with tarfile.open(folder / f"set-{name}.tar.gz", "w:gz") as packed:
            packed.add(records, records.name)
        for file in records.iterdir():
            file.unlink()
        records.rmdir()

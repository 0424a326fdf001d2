"""Experiment: every ablation and control on one axis, and the answer to whether the quantum part helped."""

import json

import pandas as pd

from qhealth.progress import say
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.icu.files import COHORT_FACTS, CohortFacts
from qhealth.studies.metrics import METRICS
from qhealth.studies.stage import run

COMPARISONS = (
    "controls", "components", "depth", "feature_map", "latent", "imbalance", "qubits", "training_fraction", "noise",
    "shots",
)  # fmt: skip
_FOLDER = METRICS / "experiments"
_COLUMNS = {"auroc_difference": "difference", "auroc_difference_low": "low", "auroc_difference_high": "high"}


def main() -> None:
    controls, entanglement, gradients = (
        json.loads((_FOLDER / f"{name}.json").read_bytes()) for name in ("controls", "entanglement", "gradients")
    )
    verdict = " ".join(each["verdict"] for each in (controls, entanglement, gradients))
    write_experiment(
        "ablations",
        title="Test AUROC of each variant, less the default HQML's",
        source=CohortFacts.read(COHORT_FACTS).source,
        x="variant",
        y="difference",
        points=pd.concat(map(_differences, COMPARISONS)),
        verdict=verdict,
        metrics={"quantum_verdict": controls["quantum_verdict"]},
    )
    say(verdict)


def _differences(name: str) -> pd.DataFrame:
    table = pd.read_csv(_FOLDER / f"{name}.csv", dtype={name: str}, keep_default_na=False)
    # A baseline's differences are from its own default, and extrapolation would repeat each noise level's label.
    shown = table[~table["is_default"] & ((table["series"] == "hqml") | (name == "controls"))]
    return shown[list(_COLUMNS)].rename(columns=_COLUMNS).assign(variant=f"{name} " + shown[name], series=name)


if __name__ == "__main__":
    run(main)

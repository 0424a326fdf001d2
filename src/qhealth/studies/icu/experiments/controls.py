"""Experiment: did the quantum part help? HQML against versions of itself that have less of it, or none."""

import pandas as pd

from qhealth.evaluation.means import LEVEL
from qhealth.studies.icu.experiments.ablation_params import ControlSettings
from qhealth.studies.icu.experiments.variant_fits import ON_LATENTS
from qhealth.studies.icu.experiments.variant_output import interval, write_variants
from qhealth.studies.icu.experiments.variants import Variant, compare
from qhealth.studies.stage import param, run

CONTROLS = [
    Variant("no_entanglement", {"icu.circuit.entangle": False}, series="quantum"),
    Variant("untrained_circuit", {"icu.circuit.train_angles": False}, series="quantum"),
    *(Variant(name, {}, name + ON_LATENTS, "classical") for name in ("logistic", "xgboost", "dnn", "dense_layer")),
]


def main() -> None:
    seeds = param("experiments.controls", ControlSettings).seeds
    table = compare([Variant("hqml", {}, series="quantum"), *CONTROLS], seeds)
    controls = table[~table["is_default"]]
    answer, strongest = quantum_verdict(controls), controls.nlargest(1, "validation_auroc").iloc[0]
    beaten = controls["label"][controls["auroc_difference_high"] < 0]
    verdict = (
        f"Did the quantum part help? {answer.capitalize()}. Validation rows favour {strongest['label']} among the "
        f"controls, and its test AUROC differs from HQML's by {interval(strongest, 'auroc_difference')}. "
        f"HQML beats {len(beaten)} of the {len(controls)} controls{': ' * any(beaten)}{', '.join(beaten)}."
    )
    write_variants("controls", "HQML and its controls", table, verdict, {"seeds": seeds, "quantum_verdict": answer})


def quantum_verdict(controls: pd.DataFrame) -> str:
    """Beating every control needs no correction for their number, and losing to any one of them does."""
    difference, p = controls["auroc_difference"], controls["auroc_difference_p"]
    if ((difference < 0) & (p < LEVEL)).all():
        return "yes, it beats every control"
    if ((difference > 0) & (p * len(controls) < LEVEL)).any():
        return "no, a control does better"
    return "no evidence that it helps"


if __name__ == "__main__":
    run(main)

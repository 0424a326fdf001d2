"""Times a whole HQML fit at the ICU paper's size, on simulated patients: python -m benchmarks.icu_fit"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from qhealth.features.preprocess import Preprocessor
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.estimator import Rows
from qhealth.models.hqml import fit_hqml
from qhealth.sources.simulated_icu.cohort import simulate_cohort
from qhealth.studies.params import Params
from qhealth.studies.stage import param

TRAIN, VALIDATION, EPOCHS = 23_254, 7_623, 49


def report(job, work):
    seconds = []
    for _ in range(3):
        started = perf_counter()
        work()
        seconds.append(perf_counter() - started)
    print(f"| {job} | {seconds[0]:.1f} s | {min(seconds[1:]):.1f} s |", flush=True)


def main():
    params = param("", Params)
    icu, rng = params.icu, np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        cohort = simulate_cohort(Path(folder), 32_000, seed=0)
    tables = cohort.table[:TRAIN], cohort.table[TRAIN : TRAIN + VALIDATION]
    print("| job | first in its process | again |\n|---|---|---|")

    preprocessor = Preprocessor.fit(tables[0], cohort.inputs, icu.preprocess, rng)
    train, validation = (
        Rows.weighted(preprocessor.transform(table), table["died"].to_numpy(), "class_weights") for table in tables
    )
    encoder, _ = pretrain_encoder(train.features, validation.features, icu.encoder, seed=0)
    recipe = icu.training.model_copy(update={"max_epochs": EPOCHS, "patience": EPOCHS})
    circuit = icu.circuit.model_copy(update={"input_scales": [0.02]})
    report(
        f"HQML, {len(train.outcome):,} rows, {EPOCHS} epochs, each checked on {len(validation.outcome):,} rows",
        lambda: fit_hqml(train, validation, encoder, icu.hqml, circuit, params.model.depth, recipe, seed=0),
    )


if __name__ == "__main__":
    main()

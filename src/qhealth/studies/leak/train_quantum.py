"""Stage: train every circuit with every optimiser, and the quantum-kernel SVM."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qhealth.models.estimator import Estimator
from qhealth.models.leak_settings import QNNS, QUANTUM_SVM, Folds, QnnSettings
from qhealth.models.qnn_training import Run, fit_qnns
from qhealth.models.quantum_svm import tuned_quantum_svm
from qhealth.models.settings import Depth
from qhealth.studies.leak.files import read_part
from qhealth.studies.leak.holdout import read_training, risk_rows, save_family
from qhealth.studies.leak.training import Training
from qhealth.studies.metrics import write_plot
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    training, settings, seed = read_training(), param("leak.qnn", QnnSettings), param("seed", Seed)
    svm = tuned_quantum_svm(training.rows, settings.number_span, param("leak.tuning_folds", Folds), seed)
    runs = fit_qnns(training.rows, QNNS, param("leak.runs", int), param("model.depth", Depth), settings, seed)
    # The run that is saved has the least training loss.
    best: dict[str, Estimator] = {name: min(runs[name], key=lambda each: each.losses[-1]).model for name in runs}
    save_family("quantum", training, best | {QUANTUM_SVM: svm}, _sampled_risks(training, runs, settings.shots, seed))
    curves = pd.concat([_convergence(of_model).assign(model=name) for name, of_model in runs.items()])
    write_plot("leak_convergence", curves, training.facts.source)


def _sampled_risks(
    training: Training, runs: dict[str, list[Run]], shots: int | None, seed: int
) -> Iterator[pd.DataFrame]:
    """Every run's test risks under shots, which is what the paper averages."""
    test, rng = read_part("test"), np.random.default_rng(seed)
    features = training.preprocessor.transform(test)
    for name, of_model in runs.items():
        for number, each in enumerate(of_model):
            model = training.model(name, each.model)
            risk = model.description.calibration.risk(each.model.sampled_logits(features, shots, rng))
            yield risk_rows(model, "runs", test, risk, number)


def _convergence(runs: list[Run]) -> pd.DataFrame:
    losses = np.array([each.losses for each in runs])
    evaluations = runs[0].evaluations.astype(int)
    return pd.DataFrame({"evaluations": evaluations, "loss": losses.mean(axis=0), "loss_sd": losses.std(axis=0)})


if __name__ == "__main__":
    run(main)

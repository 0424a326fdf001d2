"""A support vector machine on the ZZ map's fidelity kernel, which is computed without noise."""

from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar

import numpy as np
from sklearn.svm import SVC

from qhealth.models.arrays import ArrayEstimator
from qhealth.models.calibration import Platt
from qhealth.models.estimator import Estimator, Features, Floats, Rows
from qhealth.models.phases import phase_range, to_phases
from qhealth.models.tuning import tuned
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.fidelity import FastFidelityKernel
from qhealth.quantum.leak_circuits import leak_feature_map


@cache
def _kernel(n_qubits: int) -> FastFidelityKernel:
    return FastFidelityKernel(feature_map=leak_feature_map(n_qubits))


@cache
def _simulator(n_qubits: int) -> Simulator:
    feature_map = leak_feature_map(n_qubits)
    return Simulator(feature_map, feature_map.parameters)


@dataclass(frozen=True)
class QuantumSvm(ArrayEstimator):
    kind: ClassVar[str] = "quantum_svm"

    phases: Floats
    support: Floats
    weights: Floats
    intercept: Floats

    def logits(self, features: Features) -> Floats:
        """The weighted fidelities to the support vectors add up to one observable, so a row need not meet each."""
        distinct, row = np.unique(to_phases(features, self.phases), axis=0, return_inverse=True)
        own, support = map(_simulator(self.support.shape[1]).states, (distinct, self.support))
        observable = (support.conj().T * self.weights) @ support
        return np.asarray((own @ observable * own.conj()).real.sum(axis=1) + self.intercept)[row]

    def sizes(self) -> dict[str, int]:
        return {"qubits": self.support.shape[1], "support_vectors": len(self.support)}


def fit_quantum_svm(train: Rows, c: float, number_span: float) -> QuantumSvm:
    """Margins are not log-odds, so a line fitted on the training rows makes them so."""
    phases = phase_range(train.features, number_span)
    # Equal patients are one weighted row, which is the same problem with a far smaller matrix.
    groups, row = np.unique(np.c_[to_phases(train.features, phases), train.outcome], axis=0, return_inverse=True)
    inputs, outcome = groups[:, :-1], groups[:, -1]
    # Without class weights, the best margin for a rare outcome is to flag no one.
    weight = np.bincount(row, Rows.weighted(train.features, train.outcome, "class_weights").weight)
    gram = _kernel(inputs.shape[1])(inputs)
    model = SVC(C=c, kernel="precomputed").fit(gram, outcome, sample_weight=weight)
    line = Platt.fit(model.decision_function(gram)[row], train.outcome)
    return QuantumSvm(
        phases, inputs[model.support_], line.slope * model.dual_coef_[0], line.slope * model.intercept_ + line.intercept
    )


def tuned_quantum_svm(train: Rows, number_span: float, folds: int, seed: int) -> Estimator:
    grid = [partial(fit_quantum_svm, c=c, number_span=number_span) for c in (0.01, 0.1, 1, 10)]
    return tuned(grid, train, folds, seed)

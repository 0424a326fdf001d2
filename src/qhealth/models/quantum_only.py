"""The ICU paper's quantum-only baseline: principal components into the circuit, with no trained classical layer."""

import torch
from torch import nn

from qhealth.models.circuit_network import CircuitArchitecture, CircuitNetwork, fit_circuit_network
from qhealth.models.estimator import Rows
from qhealth.models.readout import LastQubitReadout
from qhealth.models.settings import CircuitSettings, QuantumOnlySettings, Recipe


class QuantumOnlyArchitecture(CircuitArchitecture):
    features: int
    components: int


class QuantumOnly(CircuitNetwork):
    kind = "quantum_only"
    architecture_type = QuantumOnlyArchitecture

    def __init__(self, architecture: QuantumOnlyArchitecture) -> None:
        projection = nn.Linear(architecture.features, architecture.components, bias=False)
        super().__init__(architecture, projection, architecture.components, LastQubitReadout())


def fit_quantum_only(
    train: Rows,
    validation: Rows,
    settings: QuantumOnlySettings,
    circuit: CircuitSettings,
    depth: int,
    recipe: Recipe,
    seed: int,
) -> QuantumOnly:
    from sklearn.decomposition import PCA  # Scoring does without it, and starts a second sooner.

    pca = PCA(min(settings.components, *train.features.shape), svd_solver="covariance_eigh")
    axes = torch.tensor(pca.fit(train.features.astype(float)).components_.copy())

    def build() -> QuantumOnly:
        network = QuantumOnly(
            QuantumOnlyArchitecture(
                features=axes.shape[1], components=len(axes), depth=depth, seed=seed, **circuit.design()
            )
        )
        network.compressor.load_state_dict({"weight": axes})
        return network

    return fit_circuit_network(build, train, validation, circuit, recipe, seed)

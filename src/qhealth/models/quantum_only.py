"""The ICU paper's quantum-only baseline: principal components into the circuit, with no trained classical layer."""

import torch
from torch import Tensor, nn

from qhealth.models.circuit_network import CircuitNetwork, fit_circuit_network
from qhealth.models.estimator import Rows
from qhealth.models.settings import CircuitSettings, QuantumOnlySettings, Recipe
from qhealth.schema import Record


class QuantumOnlyArchitecture(Record):
    features: int
    components: int
    qubits: int
    depth: int


class LastQubitReadout(nn.Module):
    """The log-odds of measuring 1 on the last qubit, to which the chain of CNOTs carries all the others."""

    def forward(self, expectations: Tensor) -> Tensor:
        return torch.logit((1 - expectations[:, -1]) / 2, eps=1e-6)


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
            QuantumOnlyArchitecture(features=axes.shape[1], components=len(axes), qubits=circuit.qubits, depth=depth)
        )
        network.compressor.load_state_dict({"weight": axes})
        return network

    return fit_circuit_network(build, train, validation, circuit.input_scales, recipe, seed)

"""What HQML and the quantum-only model share: a frozen compressor, input scaling, the circuit, and a read-out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from qhealth.models.estimator import Rows
from qhealth.models.network import Network
from qhealth.models.settings import Recipe
from qhealth.models.training import reproducibly, train_classifier
from qhealth.quantum.circuits import icu_circuit
from qhealth.quantum.layer import QuantumLayer


class CircuitNetwork(Network):
    """Only `trained` learns: the circuit, then the read-out of Z on each qubit."""

    latent_mean: Tensor
    latent_gain: Tensor

    def __init__(self, architecture: Any, compressor: nn.Module, n_latents: int, readout: nn.Module) -> None:
        super().__init__(architecture)
        self.compressor = compressor.requires_grad_(False).eval()
        self.register_buffer("latent_mean", torch.zeros(n_latents))
        self.register_buffer("latent_gain", torch.ones(n_latents))
        circuit, inputs, weights = icu_circuit(n_latents, architecture.qubits, architecture.depth)
        self.trained = nn.Sequential(QuantumLayer(circuit, input_params=inputs, weight_params=weights), readout)

    def circuit_inputs(self, features: Tensor) -> Tensor:
        latents: Tensor = self.compressor(features)
        return (latents - self.latent_mean) * self.latent_gain

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.trained(self.circuit_inputs(features))
        return logits

    def scale_inputs(self, features: Tensor, spread: float) -> None:
        """Centre each latent and give it this standard deviation. Unscaled, the feature map's phases wrap around."""
        sd, mean = torch.std_mean(self.compressor(features), dim=0)
        self.latent_mean, self.latent_gain = mean, torch.where(sd > 1e-6, spread / sd, 0)

    def sizes(self) -> dict[str, int]:
        return super().sizes() | {"angles": sum(weight.numel() for weight in self.trained[0].parameters())}


Built = TypeVar("Built", bound=CircuitNetwork)


def fit_circuit_network(
    build: Callable[[], Built], train: Rows, validation: Rows, input_scales: Sequence[float], recipe: Recipe, seed: int
) -> Built:
    """Train at each input scale from the same start, and return the network with the best validation AUROC."""

    def fit(scale: float) -> tuple[float, Built]:
        with reproducibly(seed):
            network = build()
            network.scale_inputs(torch.tensor(train.features), scale)
            # The compressor is frozen, so it runs once and not in every epoch.
            train_inputs, validation_inputs = (
                replace(rows, features=network.circuit_inputs(torch.tensor(rows.features)).numpy())
                for rows in (train, validation)
            )
            description = f"{network.kind} at input scale {scale}"
            result = train_classifier(network.trained, train_inputs, validation_inputs, recipe, description)
        return result.validation_auroc, network

    return max(map(fit, input_scales), key=lambda candidate: candidate[0])[1]

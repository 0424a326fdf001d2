"""What HQML and the quantum-only model share: a frozen compressor, input scaling, the circuit, and a read-out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from qhealth.errors import InputError
from qhealth.features.ranks import Reals
from qhealth.models.device import SimulatedDevice
from qhealth.models.estimator import Features, Floats, Rows
from qhealth.models.network import Network
from qhealth.models.readout import DenseReadout, LastQubitReadout
from qhealth.models.settings import CircuitDesign, CircuitSettings, Depth, Recipe
from qhealth.models.training import Backpropagate, repeated, reproducibly, train_classifier
from qhealth.quantum.circuits import icu_circuit, input_gain
from qhealth.quantum.engine.program import Wanted
from qhealth.quantum.engine.threads import Threads
from qhealth.quantum.layer import QuantumLayer


class CircuitArchitecture(CircuitDesign):
    depth: Depth
    # Of the random feature map, and of the shots.
    seed: int = 0


class CircuitNetwork(Network):
    """Only `trained` learns: the circuit, then the read-out of Z on each qubit."""

    latent_mean: Tensor
    latent_gain: Tensor

    def __init__(
        self,
        architecture: CircuitArchitecture,
        compressor: nn.Module,
        n_latents: int,
        readout: DenseReadout | LastQubitReadout,
    ) -> None:
        super().__init__(architecture)
        self.compressor = compressor.requires_grad_(False).eval()
        self.register_buffer("latent_mean", torch.zeros(n_latents))
        self.register_buffer("latent_gain", torch.ones(n_latents))
        try:
            circuit, inputs, weights = icu_circuit(
                n_latents,
                architecture.qubits,
                architecture.depth,
                architecture.feature_map,
                entangle=architecture.entangle,
                seed=architecture.seed,
            )
        except ValueError as error:
            raise InputError(str(error)) from error
        layer = QuantumLayer(circuit, input_params=inputs, weight_params=weights)
        self.trained = nn.Sequential(layer.requires_grad_(architecture.train_angles), readout)

    @property
    def layer(self) -> QuantumLayer:
        layer, _ = self.trained
        assert isinstance(layer, QuantumLayer)
        return layer

    def circuit_inputs(self, features: Tensor) -> Tensor:
        latents: Tensor = self.compressor(features)
        return (latents - self.latent_mean) * self.latent_gain

    def forward(self, features: Tensor) -> Tensor:
        """Exact, whatever the device."""
        logits: Tensor = self.trained(self.circuit_inputs(features))
        return logits

    def logits(self, features: Features) -> Floats:
        if not (self.architecture.device.noise or self.architecture.device.shots):
            return super().logits(features)
        with torch.no_grad():
            inputs = self.double().eval().circuit_inputs(torch.from_numpy(features.astype(np.float64)))
            logits: Tensor = self.trained[1](torch.from_numpy(self._device.expectations(inputs.numpy(), features)))
        return logits.numpy()

    def scale_inputs(self, features: Tensor, scale: float) -> None:
        """Centre each latent, and set its standard deviation. Unscaled, the feature map's phases wrap around."""
        spread = scale * input_gain(self.architecture.feature_map, self.architecture.entangle)
        sd, mean = torch.std_mean(self.compressor(features), dim=0)
        self.latent_mean, self.latent_gain = mean, torch.where(sd > 1e-6, spread / sd, 0)

    def backward_pass(self) -> Backpropagate:
        """The gradients of `trained`, without autograd."""
        readout = self.trained[1]
        assert isinstance(readout, DenseReadout | LastQubitReadout)
        weight, simulator, through_readout = self.layer.weight, self.layer.simulator, readout.backward_pass()
        angles, one_thread, wanted = weight.detach().numpy(), Threads(1), Wanted(input_gradients=False, per_row=False)

        def backpropagate(inputs: Features, slopes_of: Callable[[Reals], Reals]) -> None:
            batch = simulator.batch(inputs, angles, one_thread)
            expectations, kept = simulator.forward(batch, keep=weight.requires_grad)
            cotangent = through_readout(expectations, slopes_of)
            if weight.requires_grad:
                weight.grad = torch.from_numpy(simulator.backward(batch, cotangent, wanted, kept)[1])

        return backpropagate

    def sizes(self) -> dict[str, int]:
        return super().sizes() | {"angles": self.layer.weight.numel()}

    @cached_property
    def _device(self) -> SimulatedDevice:
        return SimulatedDevice(self.layer, self.architecture.device, self.architecture.seed)


def fit_circuit_network[Built: CircuitNetwork](
    build: Callable[[], Built], train: Rows, validation: Rows, circuit: CircuitSettings, recipe: Recipe, seed: int
) -> Built:
    """Train at each input scale from the same start, and return the network with the best validation AUROC.

    With no scales, the latents enter the circuit as they are.
    """

    def fit(scale: float | None) -> tuple[float, Built]:
        with reproducibly(seed):
            network = build()
            if not network.sizes()["trainable_parameters"]:
                raise InputError(f"{network.kind} has no head, so with train_angles false it has nothing to train.")
            if scale is not None:
                network.scale_inputs(torch.tensor(train.features), scale)
            # The compressor is frozen, so it runs once and not in every epoch.
            train_inputs, validation_inputs = (
                replace(rows, features=network.circuit_inputs(torch.tensor(rows.features)).numpy())
                for rows in (train, validation)
            )
            train_inputs = repeated(train_inputs, circuit.epoch_rows)
            description = f"{network.kind} at input scale {scale}"
            result = train_classifier(
                network.trained, train_inputs, validation_inputs, recipe, description, network.backward_pass()
            )
        return result.validation_auroc, network

    scales: Sequence[float | None] = circuit.input_scales or [None]
    return max(map(fit, scales), key=lambda candidate: candidate[0])[1]

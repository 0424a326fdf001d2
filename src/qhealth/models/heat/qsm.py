"""The Quantum Sequential Model: a gain for each input, the re-uploading circuit, and a classical read-out."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, poisson_nll_loss

from qhealth.features.heat.reduction import Design, Floats
from qhealth.models.heat.estimator import Counts
from qhealth.models.heat.settings import Loss, QsmSettings
from qhealth.models.network import SavedModule
from qhealth.models.settings import Recipe
from qhealth.models.training import reproducibly, train_network
from qhealth.quantum.layer import QuantumLayer
from qhealth.quantum.sequential import sequential_circuit
from qhealth.schema import Record

_MIN_BATCH = 16


class QsmArchitecture(Record):
    inputs: int
    max_qubits: int
    depth: int
    head: int
    loss: Loss
    # The control has a dense layer of the circuit's width in its place.
    quantum: bool
    # What an output of 1 stands for: events a week under squared error, or events a person and week under Poisson.
    unit: float


class Qsm(SavedModule):
    """Nothing classical mixes the inputs: the read-out sees only Z on each qubit."""

    kind: ClassVar[str] = "qsm"
    architecture_type = QsmArchitecture

    def __init__(self, architecture: QsmArchitecture) -> None:
        super().__init__(architecture)
        circuit, inputs, weights = sequential_circuit(architecture.inputs, architecture.max_qubits, architecture.depth)
        self.gain = nn.Parameter(torch.ones(architecture.inputs))
        qubits, head = circuit.num_qubits, architecture.head
        self.circuit = (
            QuantumLayer(circuit, input_params=inputs, weight_params=weights)
            if architecture.quantum
            else nn.Sequential(nn.Linear(architecture.inputs, qubits), nn.Tanh())
        )
        self.readout = (
            nn.Sequential(nn.Linear(qubits, head), nn.SiLU(), nn.Linear(head, 1)) if head else nn.Linear(qubits, 1)
        )

    def forward(self, components: Tensor) -> Tensor:
        output: Tensor = self.readout(self.circuit(components * self.gain))
        return output[:, 0]

    def multiplier(self, design: Design) -> Floats:
        exposure = design.person_weeks if self.architecture.loss == "poisson" else design.fraction
        return np.asarray(self.architecture.unit * exposure)

    def predict(self, design: Design) -> Floats:
        # In float64, because a float32 product's rounding depends on the size of the batch.
        with torch.no_grad():
            output = self.double().eval()(torch.tensor(design.components)).numpy()
        return np.asarray(self.multiplier(design) * (np.exp(output) if self.architecture.loss == "poisson" else output))

    def sizes(self) -> dict[str, int]:
        sizes = {"trainable_parameters": sum(weight.numel() for weight in self.parameters())}
        if isinstance(self.circuit, QuantumLayer):
            sizes |= {"qubits": self.circuit.circuit.num_qubits, "angles": self.circuit.weight.numel()}
        return sizes


def fit_qsm(
    train: Counts,
    validation: Counts,
    loss: Loss,
    settings: QsmSettings,
    max_qubits: int,
    depth: int,
    seed: int,
    *,
    quantum: bool = True,
) -> Qsm:
    """Train for all the epochs at a falling learning rate, and keep the one with the lowest validation loss."""
    size = float(np.sqrt(np.mean(train.events**2)))
    architecture = QsmArchitecture(
        inputs=train.design.components.shape[1],
        max_qubits=max_qubits,
        depth=depth,
        head=settings.head,
        loss=loss,
        quantum=quantum,
        unit=train.rate if loss == "poisson" else size,
    )
    recipe = Recipe(
        learning_rate=settings.learning_rate,
        weight_decay=settings.weight_decay,
        batch_size=max(-(-len(train.events) // settings.batches), _MIN_BATCH),
        max_epochs=settings.epochs,
        patience=settings.epochs,
    )

    # Both losses are scaled to about 1, so that weight decay means the same whatever the counts.
    def loss_of(components: Tensor, multiplier: Tensor, events: Tensor) -> Tensor:
        if loss == "poisson":
            return poisson_nll_loss(network(components) + multiplier.log(), events) / float(train.events.mean())
        return mse_loss(network(components) * multiplier, events) / size**2

    with reproducibly(seed):
        network = Qsm(architecture)
        nn.init.constant_(network.gain, settings.input_scale if quantum else 1)
        tensors, held_out = (
            tuple(torch.tensor(a, dtype=torch.float32) for a in (design.components, network.multiplier(design), events))
            for design, events in (train, validation)
        )
        train_network(
            network, loss_of, tensors, lambda: -loss_of(*held_out).item(), recipe, f"{loss} loss", anneal=True
        )
    return network

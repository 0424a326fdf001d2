"""Our hybrid model: an encoder trained end to end through the circuit. Nothing goes around the circuit."""

import torch
from tabm import LinearEnsemble
from torch import Tensor, nn

from qhealth.models.committee import Committee, train_committee
from qhealth.models.estimator import Rows, Stop
from qhealth.models.network import Dropout
from qhealth.models.rich_settings import HybridSettings
from qhealth.models.settings import Depth, Qubits
from qhealth.models.training import reproducibly
from qhealth.quantum.circuits import icu_circuit
from qhealth.quantum.layer import QuantumLayer
from qhealth.schema import Record

# Saved folders rely on these three.
# An expectation lies within 1 of zero, and log-odds range several times as far.
_READOUT_GAIN = 8.0
# From a latent to its angle, in radians.
_ANGLE_GAIN = 0.5
# All the members share the curves, which can therefore learn faster than the other weights, and decay less.
_CURVE_GAIN = 20.0


class Curves(nn.Module):
    """A broken line for each normal score, as a value can harm when high or low. Weight decay straightens it."""

    knots: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("knots", torch.tensor([[-1.0], [0.0], [1.0]]))
        self.slopes = nn.Parameter(torch.zeros(features))
        self.bends = nn.Parameter(torch.zeros(len(self.knots), features))

    def forward(self, scores: Tensor) -> Tensor:
        # Less about its mean over a normal distribution.
        distances = (scores[:, None] - self.knots).abs_().sub_((self.knots**2 + 2 / torch.pi).sqrt())
        return scores * (1 + _CURVE_GAIN * self.slopes) + (distances * (_CURVE_GAIN / 2 * self.bends)).sum(dim=1)


class HybridArchitecture(Record):
    features: int
    members: int
    hidden: int
    qubits: Qubits
    uploads: int
    depth: Depth
    quantum: bool
    input_dropout: float
    dropout: float


class Hybrid(Committee):
    """Each member has its own encoder, circuit angles and linear read-out.

    Unless `quantum`, a tanh layer with as many weights as the circuit has angles stands in its place, as a control.
    """

    kind = "hybrid"
    architecture_type = HybridArchitecture

    def __init__(self, architecture: HybridArchitecture) -> None:
        super().__init__(architecture)
        members, hidden, depth = architecture.members, architecture.hidden, architecture.depth
        latents = architecture.qubits * architecture.uploads
        self.encoder = nn.Sequential(
            Curves(architecture.features),
            Dropout(architecture.input_dropout),
            nn.Linear(architecture.features, members * hidden),
            nn.ReLU(),
            Dropout(architecture.dropout),
            nn.Unflatten(1, (members, hidden)),
            LinearEnsemble(hidden, latents, k=members),
        )
        if architecture.quantum:
            circuit = icu_circuit(latents, architecture.qubits, depth, "angle")
            self.cores = nn.ModuleList(QuantumLayer(*circuit) for _ in range(members))
        else:
            self.cores = nn.ModuleList(
                nn.Sequential(nn.Linear(latents, depth, bias=False), nn.Tanh()) for _ in range(members)
            )
        self.readout = LinearEnsemble(architecture.qubits if architecture.quantum else depth, 1, k=members)

    def circuit_inputs(self, features: Tensor) -> Tensor:
        """(rows, features) -> (rows, members, latents)."""
        latents: Tensor = self.encoder(features)
        return _ANGLE_GAIN * latents

    def votes(self, features: Tensor) -> Tensor:
        latents = self.circuit_inputs(features).unbind(dim=1)
        measured = torch.stack([core(own) for core, own in zip(self.cores, latents, strict=True)], dim=1)
        votes: Tensor = self.readout(_READOUT_GAIN * measured)
        return votes[..., 0]

    def sizes(self) -> dict[str, int]:
        core = sum(weight.numel() for weight in self.cores[0].parameters())
        return super().sizes() | {"angles" if self.architecture.quantum else "core_weights": core}


def fit_hybrid(
    train: Rows, stop: Stop, settings: HybridSettings, depth: int, seed: int, quantum: bool = True
) -> Hybrid:
    shape = settings.model_dump(include=set(HybridArchitecture.model_fields))
    with reproducibly(seed):
        network = Hybrid(HybridArchitecture(features=train.features.shape[1], depth=depth, quantum=quantum, **shape))
        train_committee(network, train, stop, settings)
    return network

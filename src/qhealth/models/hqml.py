"""The ICU paper's hybrid model: a frozen encoder, the circuit, and a small classical head."""

from torch import nn

from qhealth.models.circuit_network import CircuitNetwork, fit_circuit_network
from qhealth.models.encoder import Encoder, EncoderArchitecture
from qhealth.models.estimator import Rows
from qhealth.models.settings import CircuitSettings, HqmlSettings, Recipe
from qhealth.schema import Record


class HqmlArchitecture(Record):
    encoder: EncoderArchitecture
    qubits: int
    depth: int
    head: int


class Hqml(CircuitNetwork):
    kind = "hqml"
    architecture_type = HqmlArchitecture

    def __init__(self, architecture: HqmlArchitecture) -> None:
        head = nn.Sequential(
            nn.Linear(architecture.qubits, architecture.head), nn.ReLU(), nn.Linear(architecture.head, 1), nn.Flatten(0)
        )
        super().__init__(architecture, Encoder(architecture.encoder), architecture.encoder.widths[-1], head)


def fit_hqml(
    train: Rows,
    validation: Rows,
    encoder: Encoder,
    settings: HqmlSettings,
    circuit: CircuitSettings,
    depth: int,
    recipe: Recipe,
    seed: int,
) -> Hqml:
    def build() -> Hqml:
        network = Hqml(
            HqmlArchitecture(encoder=encoder.architecture, qubits=circuit.qubits, depth=depth, head=settings.head)
        )
        network.compressor.load_state_dict(encoder.state_dict())
        return network

    return fit_circuit_network(build, train, validation, circuit.input_scales, recipe, seed)

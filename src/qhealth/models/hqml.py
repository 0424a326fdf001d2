"""The ICU paper's hybrid model: a frozen encoder, the circuit, and a small classical head."""

from qhealth.models.circuit_network import CircuitArchitecture, CircuitNetwork, fit_circuit_network
from qhealth.models.encoder import Encoder, EncoderArchitecture
from qhealth.models.estimator import Rows
from qhealth.models.readout import DenseReadout, LastQubitReadout
from qhealth.models.settings import CircuitSettings, HqmlSettings, Recipe


class HqmlArchitecture(CircuitArchitecture):
    encoder: EncoderArchitecture
    head: int


class Hqml(CircuitNetwork):
    kind = "hqml"
    architecture_type = HqmlArchitecture

    def __init__(self, architecture: HqmlArchitecture) -> None:
        head = DenseReadout(architecture.qubits, architecture.head) if architecture.head else LastQubitReadout()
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
            HqmlArchitecture(
                encoder=encoder.architecture, head=settings.head, depth=depth, seed=seed, **circuit.design()
            )
        )
        network.compressor.load_state_dict(encoder.state_dict())
        return network

    return fit_circuit_network(build, train, validation, circuit, recipe, seed)

"""A control for HQML: a classical layer where its circuit is, on the same latents and with as many weights."""

from torch import Tensor, nn

from qhealth.models.estimator import Rows
from qhealth.models.hqml import Hqml
from qhealth.models.network import Network
from qhealth.models.readout import DenseReadout
from qhealth.models.settings import CircuitSettings, Recipe
from qhealth.models.training import repeated, reproducibly, train_classifier

# Turns the circuit's input scales, of a few hundredths, into the standard deviations near 1 that suit tanh.
_INPUT_GAIN = 50.0


class DenseControl(Network):
    """The circuit has `depth` angles for each latent, so this has `depth` units. The head gets the other weights."""

    kind = "dense_control"

    def __init__(self, hqml: Hqml) -> None:
        super().__init__(hqml.architecture)
        latents, units = len(hqml.latent_mean), hqml.architecture.depth
        spare = sum(weight.numel() for weight in hqml.trained.parameters()) - latents * units
        head = DenseReadout(units, max(1, (spare - 1) // (units + 2)))
        self.layers = nn.Sequential(nn.Linear(latents, units, bias=False), nn.Tanh(), head)
        self.scale = 1.0

    def forward(self, latents: Tensor) -> Tensor:
        logits: Tensor = self.layers(latents * self.scale)
        return logits


def fit_dense_control(
    train: Rows, validation: Rows, hqml: Hqml, circuit: CircuitSettings, recipe: Recipe, seed: int
) -> DenseControl:
    """The rows hold standardised latents. It has as many tries at an input scale as the circuit had."""
    train = repeated(train, circuit.epoch_rows)

    def fit(scale: float) -> tuple[float, DenseControl]:
        with reproducibly(seed):
            network = DenseControl(hqml)
            network.scale = scale
            result = train_classifier(network, train, validation, recipe, f"Dense control at input scale {scale}")
        return result.validation_auroc, network

    scales = [_INPUT_GAIN * scale for scale in circuit.input_scales] or [1.0]
    return max(map(fit, scales), key=lambda candidate: candidate[0])[1]

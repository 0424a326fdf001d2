"""The ICU paper's deep neural network."""

from torch import Tensor, nn

from qhealth.models.estimator import Rows
from qhealth.models.network import Network, dense_layers
from qhealth.models.settings import DnnSettings, Recipe
from qhealth.models.training import reproducibly, train_classifier
from qhealth.schema import Record


class DnnArchitecture(Record):
    widths: tuple[int, ...]
    dropout: float


class Dnn(Network):
    kind = "dnn"
    architecture_type = DnnArchitecture

    def __init__(self, architecture: DnnArchitecture) -> None:
        super().__init__(architecture)
        self.layers = dense_layers(architecture.widths, architecture.dropout, batch_norm=False)
        self.layers.extend([nn.Linear(architecture.widths[-1], 1), nn.Flatten(0)])

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers(features)
        return logits


def fit_dnn(train: Rows, validation: Rows, settings: DnnSettings, recipe: Recipe, seed: int) -> Dnn:
    with reproducibly(seed):
        network = Dnn(DnnArchitecture(widths=(train.features.shape[1], *settings.hidden), dropout=settings.dropout))
        train_classifier(network, train, validation, recipe, "DNN")
    return network

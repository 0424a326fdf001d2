"""What `hybrid` and `tabm` share: several members that train side by side, and whose log-odds are averaged."""

from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from qhealth.models.estimator import Rows, Stop
from qhealth.models.network import Network
from qhealth.models.settings import Recipe
from qhealth.models.training import train_network
from qhealth.progress import say

# Each member holds its own copy of a layer's values, which should stay in the cache.
_ROWS_AT_ONCE = 512


class Committee(Network):
    prior: Tensor
    epochs: Tensor

    def __init__(self, architecture: Any) -> None:
        super().__init__(architecture)
        # The training rows' log-odds. Members add to it, so weight decay pulls a risk towards the event rate.
        self.register_buffer("prior", torch.zeros(()))
        self.register_buffer("epochs", torch.tensor(0))

    def votes(self, features: Tensor) -> Tensor:
        """(rows, features) -> (rows, members)."""
        raise NotImplementedError

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([self.votes(rows).mean(dim=1) for rows in features.split(_ROWS_AT_ONCE)]) + self.prior

    def sizes(self) -> dict[str, int]:
        return super().sizes() | {"members": self.architecture.members, "epochs": int(self.epochs)}


def train_committee(network: Committee, train: Rows, stop: Stop, recipe: Recipe) -> None:
    """Each member minimises its own loss. Training stops on the loss of their mean, or after `stop` epochs."""

    def loss_of(features: Tensor, outcome: Tensor, weight: Tensor) -> Tensor:
        logits = network.votes(features) + network.prior
        mean = binary_cross_entropy_with_logits(logits, outcome[:, None].expand_as(logits), weight[:, None])
        # Summed over the members, so that their number does not change what weight decay does to each.
        return mean * logits.shape[1]

    epochs = count(1)

    def score() -> float:
        if isinstance(stop, int):
            return -abs(next(epochs) - stop)
        logits = network(torch.from_numpy(stop.features)).numpy()
        return -float(np.average(np.logaddexp(0, logits) - stop.outcome * logits, weights=stop.weight))

    rate = np.average(train.outcome, weights=train.weight)
    network.prior.fill_(np.log(rate / (1 - rate)))
    arrays = train.features, train.outcome, train.weight
    tensors = tuple(torch.tensor(array, dtype=torch.float32) for array in arrays)
    best, epoch = train_network(network, loss_of, tensors, score, recipe, network.kind, anneal=True)
    network.epochs.fill_(epoch)
    if isinstance(stop, Rows):
        say(f"{network.kind}: validation log loss {-best:.4f} at epoch {epoch}")

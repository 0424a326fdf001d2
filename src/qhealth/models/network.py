"""What the torch models share: dense layers, scoring and saving."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from qhealth.models.estimator import Features, Floats
from qhealth.schema import Record

_ARCHITECTURE_FILE = "architecture.json"
_WEIGHTS_FILE = "weights.safetensors"


class Dropout(nn.Module):
    """`nn.Dropout`, whose masks take as long to draw on a CPU as the rest of a step. Seeded by torch when built."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._threshold = int(share * 2**16)
        self._gain = np.float32(2**16 / (2**16 - self._threshold))
        self._bits = np.random.SFC64(int(torch.randint(2**62, ())))

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self._threshold):
            return values
        draws = self._bits.random_raw(-(-values.numel() // 4)).view(np.uint16)[: values.numel()]
        return values * torch.from_numpy(((draws >= self._threshold) * self._gain).reshape(values.shape))


def dense_layers(widths: Sequence[int], dropout: float, batch_norm: bool) -> nn.Sequential:
    layers = nn.Sequential()
    for width_in, width_out in pairwise(widths):
        layers.append(nn.Linear(width_in, width_out))
        if batch_norm:
            layers.append(nn.BatchNorm1d(width_out))
        layers.extend([nn.ReLU(), Dropout(dropout)])
    return layers


class SavedModule(nn.Module):
    """A module that its `architecture` record rebuilds, so that saving it needs no pickle."""

    architecture_type: ClassVar[type[Record]]

    def __init__(self, architecture: Any) -> None:
        super().__init__()
        self.architecture = architecture

    def save(self, folder: Path) -> None:
        self.architecture.write(folder / _ARCHITECTURE_FILE)
        (folder / _WEIGHTS_FILE).write_bytes(save(self.state_dict()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        # Building draws initial weights, which must not disturb the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            module = cls(cls.architecture_type.read(folder / _ARCHITECTURE_FILE))
        weights = load_file(folder / _WEIGHTS_FILE)
        if any(tensor.dtype == torch.float64 for tensor in weights.values()):
            module.double()
        module.load_state_dict(weights)
        return module.eval()


class Network(SavedModule):
    """A classifier: (rows, features) -> (rows,) log-odds.

    It trains in float32 and scores in float64, because a float32 product's rounding depends on the size of the batch.
    """

    kind: ClassVar[str]

    def logits(self, features: Features) -> Floats:
        with torch.no_grad():
            logits: Tensor = self.double().eval()(torch.from_numpy(features.astype(np.float64)))
        return logits.numpy()

    def sizes(self) -> dict[str, int]:
        return {"trainable_parameters": sum(weight.numel() for weight in self.parameters() if weight.requires_grad)}

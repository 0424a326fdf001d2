"""The training loop of the torch models."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from qhealth.errors import InputError
from qhealth.features.ranks import Reals, auroc
from qhealth.models.adam import Adam
from qhealth.models.estimator import Features, Rows
from qhealth.models.imbalance import loss_slopes
from qhealth.models.settings import Recipe
from qhealth.progress import say, track

# Takes a batch of features, and the function from their log-odds to the loss's slopes. Sets each parameter's `grad`.
Backpropagate = Callable[[Features, Callable[[Reals], Reals]], None]


class Fit(NamedTuple):
    validation_auroc: float
    best_epoch: int


@contextmanager
def reproducibly(seed: int) -> Iterator[None]:
    """Seed torch and hold it to one thread: layers this small gain nothing from more, and sums keep their order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    except RuntimeError as error:
        # torch has no exception of its own for a CPU's memory.
        if "DefaultCPUAllocator" in str(error):
            raise MemoryError from error
        raise
    finally:
        torch.set_num_threads(threads)


def run_epoch(
    set_gradients: Callable[..., None], arrays: Sequence[NDArray[Any]], optimiser: Adam, batch_size: int
) -> None:
    """One shuffled pass, in which `set_gradients` gets a batch of each array."""
    order = torch.randperm(len(arrays[0])).numpy()
    shuffled = [array.take(order, axis=0) for array in arrays]
    # Batch normalisation cannot take a last batch of one row, so that row sits this epoch out.
    for start in range(0, len(order) - 1, batch_size):
        set_gradients(*[array[start : start + batch_size] for array in shuffled])
        optimiser.step()


def differentiate(loss_of: Callable[..., Tensor], *batch: NDArray[Any]) -> None:
    loss = loss_of(*map(torch.from_numpy, batch))
    check_finite(loss.item())
    loss.backward()


def train_network(
    network: nn.Module,
    loss_of: Callable[..., Tensor],
    tensors: tuple[Tensor, ...],
    validation_score: Callable[[], float],
    recipe: Recipe,
    description: str,
    *,
    anneal: bool = False,
) -> tuple[float, int]:
    """Minimise the loss with Adam, and leave the network as it was at its highest score. Gives that score and epoch.

    With `anneal`, the learning rate falls along a cosine, to zero after the last epoch.
    """
    arrays = [tensor.numpy() for tensor in tensors]
    return _train(network, partial(differentiate, loss_of), arrays, validation_score, recipe, description, anneal)


def train_classifier(
    network: nn.Module,
    train: Rows,
    validation: Rows,
    recipe: Recipe,
    description: str,
    backpropagate: Backpropagate | None = None,
) -> Fit:
    """Minimise the rows' weighted loss, and leave the network as it was at its best validation AUROC."""

    def by_autograd(features: Features, slopes_of: Callable[[Reals], Reals]) -> None:
        logits = network(torch.from_numpy(features))
        logits.backward(torch.from_numpy(slopes_of(logits.detach().numpy())))

    def set_gradients(features: Features, outcome: Reals, weight: Reals) -> None:
        share = weight / len(weight)
        (backpropagate or by_autograd)(features, lambda logits: share * loss_slopes(logits, outcome, train.focus))

    def score() -> float:
        logits = network(held_out).numpy()
        check_finite(np.abs(logits).max())
        return auroc(validation.outcome, logits)

    arrays = [np.asarray(array, np.float32) for array in (train.features, train.outcome, train.weight)]
    held_out = torch.tensor(validation.features)
    with np.errstate(all="ignore"):  # A diverging fit is reported once, by `score`.
        best = Fit(*_train(network, set_gradients, arrays, score, recipe, description, anneal=False))
    say(f"{description}: validation AUROC {best.validation_auroc:.4f} at epoch {best.best_epoch}")
    return best


def repeated(rows: Rows, about: int) -> Rows:
    """Few rows make short epochs, and a slow learner's patience would then run out before it had begun to learn."""
    order = np.tile(np.arange(len(rows.outcome)), max(1, round(about / len(rows.outcome))))
    return replace(rows, features=rows.features[order], outcome=rows.outcome[order], weight=rows.weight[order])


def _train(
    network: nn.Module,
    set_gradients: Callable[..., None],
    arrays: Sequence[NDArray[Any]],
    validation_score: Callable[[], float],
    recipe: Recipe,
    description: str,
    anneal: bool,
) -> tuple[float, int]:
    optimiser = Adam(network.parameters(), recipe.learning_rate, recipe.weight_decay)
    best_score, best_epoch, best_state = -math.inf, 0, {}
    for epoch in track(range(1, recipe.max_epochs + 1), f"{description}, epoch", recipe.max_epochs):
        if anneal:
            progress = (epoch - 1) / recipe.max_epochs
            optimiser.learning_rate = recipe.learning_rate * (1 + math.cos(math.pi * progress)) / 2
        network.train()
        run_epoch(set_gradients, arrays, optimiser, recipe.batch_size)
        network.eval()
        with torch.no_grad(), np.errstate(all="ignore"):
            score = validation_score()
        if score > best_score:
            best_score, best_epoch = score, epoch
            best_state = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        elif epoch - best_epoch >= recipe.patience:
            break
    check_finite(best_score)
    network.load_state_dict(best_state)
    return best_score, best_epoch


def check_finite(value: float) -> None:
    if not math.isfinite(value):
        raise InputError(f"Training diverged, to {value}. Lower the learning rate.")

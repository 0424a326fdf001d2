"""The training loop of the torch models."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from qhealth.errors import InputError
from qhealth.models.estimator import Rows
from qhealth.models.settings import Recipe
from qhealth.progress import say, track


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
    finally:
        torch.set_num_threads(threads)


def run_epoch(
    loss_of: Callable[..., Tensor], tensors: tuple[Tensor, ...], optimiser: torch.optim.Optimizer, batch_size: int
) -> None:
    """One shuffled pass, in which `loss_of` gets a batch of each tensor."""
    order = torch.randperm(len(tensors[0]))
    # Batch normalisation cannot take a last batch of one row, so that row sits this epoch out.
    order = order[:-1] if len(order) % batch_size == 1 else order
    for batch in zip(*(tensor[order].split(batch_size) for tensor in tensors), strict=True):
        optimiser.zero_grad()
        loss = loss_of(*batch)
        if not math.isfinite(loss.item()):
            raise InputError(f"The training loss became {loss.item()}. Lower the learning rate.")
        loss.backward()
        optimiser.step()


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
    optimiser = torch.optim.Adam(
        network.parameters(), lr=recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
    )
    best_score, best_epoch, best_state = -math.inf, 0, {}
    for epoch in track(range(1, recipe.max_epochs + 1), f"{description}, epoch", recipe.max_epochs):
        if anneal:
            progress = (epoch - 1) / recipe.max_epochs
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * (1 + math.cos(math.pi * progress)) / 2
        network.train()
        run_epoch(loss_of, tensors, optimiser, recipe.batch_size)
        network.eval()
        with torch.no_grad():
            score = validation_score()
        if score > best_score:
            best_score, best_epoch, best_state = score, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= recipe.patience:
            break
    network.load_state_dict(best_state)
    return best_score, best_epoch


def train_classifier(network: nn.Module, train: Rows, validation: Rows, recipe: Recipe, description: str) -> Fit:
    """Minimise weighted cross-entropy, and leave the network as it was at its best validation AUROC."""
    from sklearn.metrics import roc_auc_score  # Scoring does without it, and starts a second sooner.

    def loss_of(features: Tensor, outcome: Tensor, weight: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(network(features), outcome, weight)

    def auroc() -> float:
        return float(roc_auc_score(validation.outcome, network(held_out).numpy()))

    tensors = tuple(torch.tensor(array, dtype=torch.float32) for array in (train.features, train.outcome, train.weight))
    held_out = torch.tensor(validation.features)
    best = Fit(*train_network(network, loss_of, tensors, auroc, recipe, description))
    say(f"{description}: validation AUROC {best.validation_auroc:.4f} at epoch {best.best_epoch}")
    return best

"""How entangled a circuit's states are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from qhealth.evaluation.ranking import Floats


def entanglement_entropy(states: NDArray[Any], qubits: int) -> Floats:
    """For each state vector, the von Neumann entropy in bits between its first `qubits` qubits and the rest."""
    schmidt = np.linalg.svd(states.reshape(len(states), -1, 2**qubits), compute_uv=False)
    return np.asarray(entr(schmidt**2).sum(axis=1) / np.log(2))


def random_state_entropy(qubits: int, others: int) -> float:
    """Page's mean entropy of a uniformly random state, which is what a circuit on a barren plateau makes."""
    small, large = 2 ** min(qubits, others), 2 ** max(qubits, others)
    return float((np.sum(1 / np.arange(large + 1, small * large + 1)) - (small - 1) / (2 * large)) / np.log(2))

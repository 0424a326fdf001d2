"""From Z on each qubit to log-odds.

Each read-out also backpropagates in NumPy, since autograd would take several times as long as the circuit does.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from qhealth.features.ranks import Reals

# Takes the expectations, and the function from log-odds to the loss's slopes. Sets the `grad` of the read-out's own
# parameters, and gives the slopes by the expectations.
Backward = Callable[[Reals, Callable[[Reals], Reals]], Reals]

_EDGE = 1e-6


class DenseReadout(nn.Sequential):
    def __init__(self, qubits: int, width: int) -> None:
        super().__init__(nn.Linear(qubits, width), nn.ReLU(), nn.Linear(width, 1), nn.Flatten(0))

    def backward_pass(self) -> Backward:
        parameters = list(self.parameters())
        first, first_bias, (second,), second_bias = (parameter.detach().numpy() for parameter in parameters)
        gradients = [torch.zeros_like(parameter) for parameter in parameters]
        of_first, of_first_bias, (of_second,), of_second_bias = (gradient.numpy() for gradient in gradients)

        def backward(expectations: Reals, slopes_of: Callable[[Reals], Reals]) -> Reals:
            # A unit's values lie side by side, so that NumPy's inner loops run over the batch.
            hidden = first @ expectations.T
            hidden += first_bias[:, None]
            active = hidden > 0
            hidden *= active
            slopes = slopes_of(second @ hidden + second_bias)
            passed = active * slopes
            np.dot(hidden, slopes, out=of_second)
            of_second_bias[0] = slopes.sum()
            np.multiply(passed @ expectations, second[:, None], out=of_first)
            np.multiply(passed.sum(axis=1), second, out=of_first_bias)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
            return np.asarray(passed.T @ (first * second[:, None]))

        return backward


class LastQubitReadout(nn.Module):
    """The log-odds of measuring 1 on the last qubit, to which the chain of CNOTs carries all the others."""

    def forward(self, expectations: Tensor) -> Tensor:
        return torch.logit((1 - expectations[:, -1]) / 2, eps=_EDGE)

    def backward_pass(self) -> Backward:
        def backward(expectations: Reals, slopes_of: Callable[[Reals], Reals]) -> Reals:
            exact = (1 - expectations[:, -1]) / 2
            chance = np.minimum(np.maximum(exact, _EDGE), 1 - _EDGE)
            cotangent = np.zeros_like(expectations)
            cotangent[:, -1] = (
                slopes_of(np.log(chance / (1 - chance))) * (chance == exact) / (2 * chance * (chance - 1))
            )
            return cotangent

        return backward

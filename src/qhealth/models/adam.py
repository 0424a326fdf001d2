"""Adam without `torch.optim`, whose bookkeeping takes longer than a small network's whole step."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Adam:
    """Calls the kernel behind `torch.optim.Adam(fused=True)`, and gives the same weights."""

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, weight_decay: float = 0.0) -> None:
        self.learning_rate, self._weight_decay = learning_rate, weight_decay
        self._parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self._values = [parameter.detach() for parameter in self._parameters]
        self._means = [torch.zeros_like(value) for value in self._values]
        self._squares = [torch.zeros_like(value) for value in self._values]
        self._steps = torch.zeros(())
        self._count = self._steps.numpy()

    def step(self) -> None:
        """Move each parameter by its `grad`, and clear that. Every parameter must have one."""
        self._count += 1
        torch._fused_adam_(
            self._values,
            [parameter.grad for parameter in self._parameters],  # type: ignore[misc]
            self._means,
            self._squares,
            [],
            [self._steps] * len(self._values),
            lr=self.learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=self._weight_decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for parameter in self._parameters:
            parameter.grad = None

"""qhealth, through its public torch interface and with its defaults."""

import torch

from benchmarks.simulator.job import Case, Step
from qhealth.quantum import QuantumLayer


def prepare(case: Case, rows: int) -> Step:
    layer = QuantumLayer(
        case.circuit,
        input_params=case.parameters("x"),
        weight_params=case.parameters("w"),
        observables=case.observables,
        noise=case.noise_model(),
    )
    inputs, weights, cotangent = map(torch.from_numpy, case.batch(rows))
    layer.load_state_dict({"weight": weights}, strict=False)
    inputs.requires_grad_()

    def step() -> tuple[torch.Tensor, ...]:
        values = layer(inputs)
        return values.detach(), *torch.autograd.grad(values, (inputs, layer.weight), cotangent)

    return step

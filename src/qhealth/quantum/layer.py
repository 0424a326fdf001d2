"""A Qiskit circuit as a torch module."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp

from qhealth.quantum.engine.program import Wanted
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.engine.threads import Team, Threads

_PRECISIONS: dict[torch.dtype, np.dtype[Any]] = {
    torch.float32: np.dtype(np.float32),
    torch.float64: np.dtype(np.float64),
}
_TEAM = Team.of(torch._C.__file__)


class QuantumLayer(torch.nn.Module):
    """Maps (rows, inputs) to the circuit's expectation values, (rows, observables), with gradients for both sides.

    The angles are `weight`, in the order of `weight_params`. They start uniform on [-1, 1], as in Qiskit's
    `TorchConnector`. The layer computes in the dtype of `weight`, on the CPU, with `torch.get_num_threads()` threads.

    `seed` fixes the initial angles and the sequence of shots; without it, both follow torch's global seed at
    construction. The other arguments are those of `Simulator`, and `layer.simulator` is the one in use.
    """

    def __init__(
        self,
        circuit: QuantumCircuit,
        input_params: Iterable[Parameter] | None = None,
        weight_params: Iterable[Parameter] | None = None,
        observables: Any = None,
        noise: Any = None,
        shots: int | None = None,
        *,
        dtype: torch.dtype = torch.float32,
        seed: int | None = None,
        noise_scales: Sequence[int] | None = None,
        parameter_shift: bool = False,
    ) -> None:
        super().__init__()
        rng = np.random.default_rng(int(torch.randint(2**62, ())) if seed is None else seed)
        self._simulator = Simulator(
            circuit,
            input_params,
            weight_params,
            observables,
            noise,
            shots,
            dtype=_precision(dtype),
            seed=rng,
            noise_scales=noise_scales,
            parameter_shift=parameter_shift,
        )
        self.weight = torch.nn.Parameter(torch.tensor(rng.uniform(-1, 1, len(self.weight_params)), dtype=dtype))

    @property
    def simulator(self) -> Simulator:
        """The NumPy simulator, in the layer's present precision."""
        return self._simulator_for(self.weight)

    @property
    def circuit(self) -> QuantumCircuit:
        return self._simulator.circuit

    @property
    def input_params(self) -> list[Parameter]:
        return self._simulator.input_params

    @property
    def weight_params(self) -> list[Parameter]:
        return self._simulator.weight_params

    @property
    def observables(self) -> list[SparsePauliOp]:
        return self._simulator.observables

    def forward(self, inputs: torch.Tensor | None = None) -> torch.Tensor:
        """A circuit without inputs may be called without any, and gives one row."""
        weight = self.weight
        simulator = self._simulator_for(weight)
        if inputs is None:
            inputs = weight.new_empty((1, 0))
        elif not isinstance(inputs, torch.Tensor):
            raise TypeError(f"inputs must be a torch tensor, not {type(inputs).__name__}; use torch.as_tensor.")
        elif inputs.dtype != weight.dtype and not inputs.is_complex():
            inputs = inputs.to(weight.dtype)
        if torch.is_grad_enabled() and (weight.requires_grad or inputs.requires_grad):
            outputs: torch.Tensor = _Expectations.apply(inputs, weight, simulator)
            return outputs
        batch = simulator.batch(inputs.detach().numpy(), weight.detach().numpy(), _threads())
        return torch.from_numpy(simulator.forward(batch, keep=False)[0])

    def extra_repr(self) -> str:
        return (
            f"qubits={self.circuit.num_qubits}, inputs={len(self.input_params)}, weights={len(self.weight_params)}, "
            f"observables={len(self.observables)}, noisy={self._simulator.noise is not None}, "
            f"shots={self._simulator.shots}"
        )

    def _simulator_for(self, weight: torch.Tensor) -> Simulator:
        if (precision := _precision(weight.dtype)) != self._simulator.dtype:
            self._simulator = self._simulator.astype(precision)
        return self._simulator


class _Expectations(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, weight: torch.Tensor, simulator: Simulator) -> torch.Tensor:
        batch = simulator.batch(inputs.numpy(), weight.numpy(), _threads())
        outputs, kept = simulator.forward(batch, keep=True)
        ctx.save_for_backward(inputs, weight)
        ctx.call = simulator, batch, kept
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor) -> tuple[torch.Tensor | None, torch.Tensor, None]:
        if torch.is_grad_enabled():
            raise RuntimeError("QuantumLayer has no second derivatives, so it cannot run under create_graph=True.")
        _, weight = ctx.saved_tensors  # Torch checks here that neither was changed in place since the forward call.
        simulator, batch, kept = ctx.call
        # A graph can outlive its backward call, as when losses are collected in a list. The states should not.
        ctx.call = simulator, batch, None
        wanted = Wanted(input_gradients=ctx.needs_input_grad[0], per_row=weight.ndim == 2)
        of_inputs, of_weights = simulator.backward(batch, cotangent.numpy(), wanted, kept)
        return torch.from_numpy(of_inputs) if wanted.input_gradients else None, torch.from_numpy(of_weights), None


def _threads() -> Threads:
    return Threads(torch.get_num_threads(), _TEAM)


def _precision(dtype: torch.dtype) -> np.dtype[Any]:
    if dtype not in _PRECISIONS:
        raise ValueError(f"dtype={dtype} is not supported; choose torch.float32 or torch.float64.")
    return _PRECISIONS[dtype]

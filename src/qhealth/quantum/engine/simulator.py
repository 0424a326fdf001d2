"""The simulator's public face: a Qiskit circuit in, and NumPy arrays of values and gradients out."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

from qhealth.quantum.engine import pure
from qhealth.quantum.engine.channels import Noise
from qhealth.quantum.engine.estimators import Estimator, Extrapolated, Measurement
from qhealth.quantum.engine.gates import lower
from qhealth.quantum.engine.idle import busy_qubits
from qhealth.quantum.engine.observables import as_observables, pauli_terms
from qhealth.quantum.engine.operations import Array
from qhealth.quantum.engine.program import Batch, Program, Wanted
from qhealth.quantum.engine.threads import Threads, default_limit


class Simulator:
    """Expectation values of a parameterised circuit, and their gradients, for many rows at once.

    Every method takes `inputs` of shape (rows, inputs), and `weights` of shape (weights,) for all the rows or
    (rows, weights) for a vector each. Either may be None if the circuit has no such parameters. Results do not depend
    on the number of threads. A simulator can be pickled and, unless it draws shots, called from several threads.

    Args:
        circuit: Any unitary circuit. It may start with Qiskit Machine Learning's `raw_feature_vector`, for amplitude
            encoding; rows are then scaled to unit length. Barriers and final measurements are ignored, and qubits
            that nothing acts on or observes take no memory.
        input_params: The parameters that the columns of `inputs` give, in order.
        weight_params: The parameters that `weights` gives, in order.
        observables: One Pauli sum or several. By default, Z on each qubit, qubit 0 first.
        noise: An Aer `NoiseModel`, simulated exactly on a density matrix; `channels.Noise` says which gates it reaches.
            Or one `QuantumError`, to follow every gate of its width.
        shots: Estimate from this many samples for each row and measurement basis, drawn afresh at every call.
            Gradients are then by parameter shift, and sampled too.
        dtype: float64 or float32, which is about twice as fast.
        seed: Fixes the sequence of shots.
        noise_scales: Extrapolate to zero noise from these odd multiples of the gate noise, such as (1, 3, 5).
            Each noisy gate is folded, as on a device, so readout errors remain.
        parameter_shift: Use parameter-shift gradients even without shots. They are equal, and far slower.
        threads: By default, every core, or NUMBA_NUM_THREADS.

    Attributes:
        noisy_gates: How many gates of each name have an error after them.
        ideal_gates: The same for those that the noise, if there is any, leaves alone.

    Raises:
        ValueError: If the circuit is not unitary, its state is too large for memory, its parameters are not those
            listed, or the noise touches none of its gates.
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
        dtype: DTypeLike = np.float64,
        seed: int | np.random.Generator | None = None,
        noise_scales: Sequence[int] | None = None,
        parameter_shift: bool = False,
        threads: int | None = None,
    ) -> None:
        self.input_params, self.weight_params = _parameter_lists(circuit, input_params, weight_params)
        _check_options(noise, shots, noise_scales, threads)
        self.circuit = circuit.copy()
        self.noise = copy.deepcopy(noise)
        self.shots, self.parameter_shift, self.threads = shots, parameter_shift, threads
        self.noise_scales = None if noise_scales is None else tuple(noise_scales)
        self._rng = np.random.default_rng(seed)
        self.dtype = _precision(dtype)

        channels = None if noise is None else Noise(noise)
        self._lowered = lower(circuit, self.input_params, self.weight_params, channels)
        self.noisy_gates: Counter[str] = Counter(channels.noisy_gates if channels else ())
        self.ideal_gates: Counter[str] = Counter(channels.ideal_gates if channels else ())
        if channels is not None:
            channels.check_it_applied(circuit.num_qubits)
        # The default observables reach every qubit, and are slow to build for very many.
        pure.check_state_fits(circuit.num_qubits if observables is None else len(busy_qubits(self._lowered)))

        self.observables = as_observables(observables, circuit.num_qubits)
        terms = pauli_terms(self.observables)
        measurement = Measurement(terms, len(self.observables), shots, parameter_shift, self._rng)
        self._estimator: Estimator
        if noise_scales is None or not self.noisy_gates:
            self._estimator = measurement.estimator(self._lowered)
        else:
            folded = {k: lower(circuit, self.input_params, self.weight_params, channels, k) for k in noise_scales}
            self._estimator = Extrapolated({k: measurement.estimator(lowered) for k, lowered in folded.items()})

    def expectations(self, inputs: ArrayLike | None = None, weights: ArrayLike | None = None) -> Array:
        """The observables, of shape (rows, observables)."""
        return self.forward(self.batch(inputs, weights), keep=False)[0]

    def vjp(
        self, inputs: ArrayLike | None, weights: ArrayLike | None, cotangent: ArrayLike, *, input_gradients: bool = True
    ) -> tuple[Array, Array]:
        """The gradients of sum(cotangent * expectations), in the shapes of `inputs` and `weights`.

        Without `input_gradients` the first has no rows, and the call is faster: much so under shots.
        """
        wanted = Wanted(input_gradients, per_row=np.ndim(weights if weights is not None else ()) == 2)
        return self.backward(self.batch(inputs, weights), cotangent, wanted)

    def jacobian(
        self, inputs: ArrayLike | None = None, weights: ArrayLike | None = None, *, input_gradients: bool = True
    ) -> tuple[Array, Array]:
        """Each row's own slopes, of shapes (rows, observables, inputs) and (rows, observables, weights).

        Without `input_gradients` the first has no rows.
        """
        batch = self.batch(inputs, weights)
        cotangents = [np.tile(unit, (len(batch.inputs), 1)) for unit in np.eye(len(self.observables), dtype=self.dtype)]
        gradients = self._estimator.backward(batch, cotangents, Wanted(input_gradients, per_row=True))
        return np.stack([g.inputs for g in gradients], axis=1), np.stack([g.weights for g in gradients], axis=1)

    def states(self, inputs: ArrayLike | None = None, weights: ArrayLike | None = None) -> Array:
        """The final state vectors, of shape (rows, 2^qubits), equal to Qiskit's `Statevector` in order and phase."""
        if self._lowered.is_noisy:
            raise ValueError("A noisy circuit has no state vector; build the simulator without noise.")
        batch = self.batch(inputs, weights)
        parts, _ = self._states.forward(batch)
        return self._checked(parts, batch).view(np.result_type(parts, np.complex64))

    def astype(self, dtype: DTypeLike) -> Simulator:
        """The same simulator in another precision. The two share one sequence of shots."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), dtype=_precision(dtype))
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the arguments, never compiled tables: another release's kernels could misread those."""
        arguments = (self.circuit, self.input_params, self.weight_params, self.observables, self.noise, self.shots)
        options = {name: getattr(self, name) for name in ("dtype", "noise_scales", "parameter_shift", "threads")}
        return _restore, (arguments, options | {"seed": self._rng})

    # The three steps below are for autograd systems, which hold on to a batch between its two directions.

    def batch(self, inputs: ArrayLike | None, weights: ArrayLike | None, threads: Threads | None = None) -> Batch:
        n_inputs, n_weights = len(self.input_params), len(self.weight_params)
        angles = self._real(() if weights is None else weights, "weights")
        if inputs is None:
            inputs = np.empty((len(angles) if angles.ndim == 2 else 1, 0))
        rows = self._real(inputs, "inputs")
        if rows.ndim != 2 or rows.shape[1] != n_inputs:
            raise ValueError(f"inputs must have shape (rows, {n_inputs}), not {rows.shape}.")
        if angles.shape == (n_weights,):
            angles = angles[None]
        elif angles.shape != (len(rows), n_weights):
            raise ValueError(
                f"weights must have shape ({n_weights},) or ({len(rows)}, {n_weights}), not {angles.shape}."
            )
        return Batch(rows, angles, threads or Threads(self.threads or default_limit()))

    def forward(self, batch: Batch, keep: bool) -> tuple[Array, Any]:
        """The expectations and, if `keep`, what `backward` can reuse from computing them."""
        outputs, kept = self._estimator.forward(batch, keep)
        return self._checked(outputs, batch), kept

    def backward(self, batch: Batch, cotangent: ArrayLike, wanted: Wanted, kept: Any = None) -> tuple[Array, Array]:
        cotangent, shape = self._real(cotangent, "cotangent"), (len(batch.inputs), len(self.observables))
        if cotangent.shape != shape:
            raise ValueError(f"cotangent must have the shape of the expectations, {shape}, not {cotangent.shape}.")
        return self._estimator.backward(batch, [cotangent], wanted, kept)[0]

    @cached_property
    def _states(self) -> Program:
        return pure.compile_states(self._lowered)

    def _real(self, values: ArrayLike, name: str) -> Array:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise ValueError(f"{name} must be real, not {array.dtype}.")
        return np.asarray(array, self.dtype, order="C")

    def _checked(self, outputs: Array, batch: Batch) -> Array:
        if self._lowered.amplitudes:
            failed = ~np.isfinite(outputs).all(axis=1) & np.isfinite(batch.inputs).all(axis=1)
            if failed.any() and np.isfinite(batch.weights).all():
                raise ValueError(f"Row {failed.argmax()} gives no state: its amplitudes are all zeros, or overflow.")
        return outputs


def _restore(arguments: tuple[Any, ...], options: dict[str, Any]) -> Simulator:
    return Simulator(*arguments, **options)


def _parameter_lists(
    circuit: QuantumCircuit, input_params: Iterable[Parameter] | None, weight_params: Iterable[Parameter] | None
) -> tuple[list[Parameter], list[Parameter]]:
    if not isinstance(circuit, QuantumCircuit):
        raise TypeError(f"circuit must be a QuantumCircuit, not {type(circuit).__name__}.")
    if not circuit.num_qubits:
        raise ValueError("The circuit has no qubits.")
    inputs, weights = ([] if params is None else list(params) for params in (input_params, weight_params))
    listed = Counter(inputs + weights)
    if not all(isinstance(parameter, Parameter) for parameter in listed):
        raise TypeError("input_params and weight_params must hold Qiskit Parameters, such as feature_map.parameters.")
    if repeated := [parameter.name for parameter, count in listed.items() if count > 1]:
        raise ValueError(f"input_params and weight_params list {_some(repeated)} more than once.")
    if missing := [parameter.name for parameter in circuit.parameters if parameter not in listed]:
        raise ValueError(
            f"The circuit's parameters {_some(missing)} are in neither input_params nor weight_params. "
            "Pass the circuit's own Parameter objects: others with the same names are different parameters."
        )
    return inputs, weights


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _check_options(noise: Any, shots: int | None, noise_scales: Sequence[int] | None, threads: int | None) -> None:
    for name, count in ("shots", shots), ("threads", threads):
        if count is not None and not _is_count(count):
            raise ValueError(f"{name}={count!r} must be a positive whole number, or None.")
    if noise_scales is None:
        return
    if noise is None:
        raise ValueError("noise_scales extrapolates noise away, so it needs `noise`.")
    if not all(_is_count(scale) and scale % 2 for scale in noise_scales) or len(set(noise_scales)) < 2:
        raise ValueError(f"noise_scales={noise_scales!r} must be two or more different odd numbers, such as (1, 3, 5).")


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0


def _precision(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype={np.dtype(dtype)} is not supported; choose float32 or float64.")
    return np.dtype(dtype)

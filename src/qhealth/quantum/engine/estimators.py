"""The ways to get values and gradients from a lowered circuit, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, prod
from typing import Any, Protocol

import numpy as np

from qhealth.quantum.engine import mixed, pure, recycling
from qhealth.quantum.engine.assembler import cheapest
from qhealth.quantum.engine.idle import without_idle_qubits
from qhealth.quantum.engine.native import VECTOR_BYTES
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Array, Circuit
from qhealth.quantum.engine.program import Batch, Gradients, Program, Wanted
from qhealth.quantum.engine.shift import Evaluate, ParameterShift
from qhealth.quantum.engine.shots import Sampler

# Unlike a state vector, a density matrix needs checkpoints, so without noise only a small one stands in.
_MOST_RECYCLED_BITS = 16
# Narrower circuits are quick as they are, and keep to one layout so that no bit of a row depends on its batch.
_FEWEST_SPREAD_QUBITS = 13


class Estimator(Protocol):
    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, Any]:
        """The outputs and, if `keep`, whatever will speed up `backward` on the same batch."""

    def backward(self, batch: Batch, cotangents: Sequence[Array], wanted: Wanted, kept: Any = None) -> list[Gradients]:
        """The gradients of sum(cotangent * outputs), for each cotangent."""


@dataclass(frozen=True)
class Measurement:
    """What to estimate, and how."""

    terms: list[PauliTerm]
    n_outputs: int
    shots: int | None
    parameter_shift: bool
    rng: np.random.Generator

    def estimator(self, circuit: Circuit) -> Estimator:
        circuit, terms = without_idle_qubits(circuit, self.terms)
        (mixed.check_density_fits if circuit.is_noisy else pure.check_state_fits)(circuit.n_qubits)
        measurement = replace(self, terms=terms)
        if self.shots is None and not self.parameter_shift:
            return Exact(circuit, measurement)
        return ParameterShift(circuit, self.n_outputs, measurement._evaluator)

    def _evaluator(self, circuit: Circuit) -> Evaluate:
        if self.shots is None:
            return Exact(circuit, self).values
        return Sampler(circuit, self.terms, self.n_outputs, self.shots, self.rng)


class Exact:
    """Exact values, with gradients in reverse mode."""

    def __init__(self, circuit: Circuit, measurement: Measurement) -> None:
        options = [] if circuit.is_noisy else pure.options(circuit, measurement.terms, measurement.n_outputs)
        can_spread = options and circuit.n_qubits >= _FEWEST_SPREAD_QUBITS and not circuit.amplitudes
        self._pure_cycles = min(option.cycles() for option in options) if can_spread else inf
        self._circuit, self._measurement = circuit, measurement
        self._spread: dict[int, Program] = {}
        schedule = recycling.schedule(circuit, measurement.terms)
        if circuit.is_noisy or 2 * schedule.n_qubits < min(circuit.n_qubits, _MOST_RECYCLED_BITS):
            options.append(mixed.assemble(circuit, schedule, measurement.n_outputs))
        self._program = cheapest(options)

    def values(self, batch: Batch) -> Array:
        return self.forward(batch)[0]

    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, Any]:
        return self._program_for(batch).forward(batch, keep)

    def backward(self, batch: Batch, cotangents: Sequence[Array], wanted: Wanted, kept: Any = None) -> list[Gradients]:
        program = self._program_for(batch)
        if kept is None and len(cotangents) > 1:
            _, kept = program.forward(batch, keep=True)
        return [program.backward(batch, cotangent, wanted, kept) for cotangent in cotangents]

    def _program_for(self, batch: Batch) -> Program:
        """The spread program is compiled only once a batch comes for which it could be the quicker."""
        if self._pure_cycles == inf:
            return self._program
        lanes = VECTOR_BYTES // batch.inputs.itemsize
        if len(batch.inputs) * self._pure_cycles >= lanes * self._program.cycles(batch):
            return self._program
        if lanes not in self._spread:
            terms, n_outputs = self._measurement.terms, self._measurement.n_outputs
            self._spread[lanes] = cheapest(pure.options(self._circuit, terms, n_outputs, lanes.bit_length() - 1))
        return min(self._program, self._spread[lanes], key=lambda program: program.cycles(batch))


class Extrapolated:
    """Richardson extrapolation: the polynomial through the estimates at several noise scales, read at zero."""

    def __init__(self, by_scale: dict[int, Estimator]) -> None:
        self._estimators = list(by_scale.values())
        self._shares = [prod(other / (other - scale) for other in by_scale if other != scale) for scale in by_scale]

    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, Any]:
        outputs, kept = zip(*(estimator.forward(batch, keep) for estimator in self._estimators), strict=True)
        return self._combine(outputs), kept

    def backward(self, batch: Batch, cotangents: Sequence[Array], wanted: Wanted, kept: Any = None) -> list[Gradients]:
        memos = zip(self._estimators, kept or [None] * len(self._estimators), strict=True)
        by_scale = [estimator.backward(batch, cotangents, wanted, memo) for estimator, memo in memos]
        return [
            Gradients(self._combine([g.inputs for g in gradients]), self._combine([g.weights for g in gradients]))
            for gradients in zip(*by_scale, strict=True)
        ]

    def _combine(self, arrays: Sequence[Array]) -> Array:
        return np.asarray(sum(share * array for share, array in zip(self._shares, arrays, strict=True)))

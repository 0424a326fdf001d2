"""Parameter-shift gradients, which need only values of the circuit and so work under shots.

The two-term rule is exact for one Pauli rotation, with or without noise. It is wrong for a controlled rotation, or for
a parameter that several gates use. So each rotation of the lowered circuit is shifted alone, and the tape takes those
slopes back to inputs and weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from math import pi

import numpy as np

from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.kernels.tables import Kind, Pass, Term
from qhealth.quantum.engine.operations import Array, Circuit, Rotation
from qhealth.quantum.engine.program import Batch, Gradients, Program, Wanted
from qhealth.quantum.engine.tape import Tape, Uses, Value
from qhealth.quantum.engine.threads import Threads

type Evaluate = Callable[[Batch], Array]

_NUMBERS_AT_ONCE = 1 << 21
# Any step is exact for a quadratic form. This one cannot cancel a unit vector.
_AMPLITUDE_STEP = 0.5


class ParameterShift:
    def __init__(self, circuit: Circuit, n_outputs: int, evaluator: Callable[[Circuit], Evaluate]) -> None:
        self._circuit = circuit
        self._n_outputs = n_outputs
        self._evaluator = evaluator
        self._evaluate = evaluator(circuit)

    def forward(self, batch: Batch, keep: bool = False) -> tuple[Array, None]:
        return self._evaluate(batch), None

    def backward(self, batch: Batch, cotangents: Sequence[Array], wanted: Wanted, kept: None = None) -> list[Gradients]:
        knobs, uses, _ = self._opened
        shifted = np.flatnonzero(uses & (Uses.BOTH if wanted.input_gradients else Uses.WEIGHTS))
        parts: list[list[Gradients]] = [[] for _ in cotangents]
        step = max(1, _NUMBERS_AT_ONCE // max(1, 2 * len(shifted) * (len(uses) + self._n_outputs)))
        for rows, part in list(batch.pieces(step)) or [(slice(0), batch)]:
            slopes = self._slopes(knobs.forward(part)[0], shifted, batch.threads)
            for cotangent, gradients in zip(cotangents, parts, strict=True):
                of_knobs = np.zeros((len(slopes), len(uses)), slopes.dtype)
                of_knobs[:, shifted] = np.einsum("rko,ro->rk", slopes, cotangent[rows])
                gradients.append(knobs.backward(part, of_knobs, wanted))
        join = np.concatenate if wanted.per_row else lambda sums: np.sum(sums, axis=0)
        return [Gradients(np.concatenate([g.inputs for g in part]), join([g.weights for g in part])) for part in parts]

    @cached_property
    def _opened(self) -> tuple[Program, Array, Evaluate]:
        """A program for the knobs (amplitudes, then angles), what each uses, and the circuit with them as inputs."""
        circuit = self._circuit
        operations = list(circuit.operations)
        varying = {k: op for k, op in enumerate(operations) if isinstance(op, Rotation) and not op.angle.is_constant}
        knobs = [*circuit.amplitudes.values(), *(rotation.angle for rotation in varying.values())]
        tape = Tape(len(knobs), 0)
        amplitudes = {index: tape.input(knob) for knob, index in enumerate(circuit.amplitudes)}
        for knob, (k, rotation) in enumerate(varying.items(), len(amplitudes)):
            operations[k] = rotation._replace(angle=tape.input(knob))
        opened = replace(circuit, tape=tape, operations=operations, amplitudes=amplitudes, phases=[])
        uses = np.array([circuit.tape.uses[knob.register] for knob in knobs], int)
        return _compile_values(circuit.tape, knobs), uses, self._evaluator(opened)

    def _slopes(self, knobs: Array, shifted: Array, threads: Threads) -> Array:
        """The slope of each output in each shifted knob, of shape (rows, shifted, outputs)."""
        _, _, evaluate = self._opened
        n_amplitudes, no_weights = len(self._circuit.amplitudes), np.empty((1, 0), knobs.dtype)
        lengths = np.linalg.norm(knobs[:, :n_amplitudes], axis=1, keepdims=True)
        knobs[:, :n_amplitudes] /= lengths
        is_amplitude = shifted < n_amplitudes
        steps = np.zeros((len(shifted), knobs.shape[1]), knobs.dtype)
        steps[np.arange(len(shifted)), shifted] = np.where(is_amplitude, _AMPLITUDE_STEP, pi / 2)
        trials = knobs[:, None, None, :] + np.stack([steps, -steps])
        flat = trials.reshape(len(knobs) * 2 * len(shifted), knobs.shape[1])
        values = evaluate(Batch(flat, no_weights, threads)).reshape(len(knobs), 2, len(shifted), self._n_outputs)
        slopes: Array = (values[:, 0] - values[:, 1]) / 2
        if is_amplitude.any():
            # |v|^2 f(v) is a quadratic form, so its central difference is its slope. The rest is the product rule.
            centred = values[:, :, is_amplitude] - evaluate(Batch(knobs, no_weights, threads))[:, None, None, :]
            forms = centred * np.square(trials[:, :, is_amplitude, :n_amplitudes]).sum(axis=3, keepdims=True)
            slopes[:, is_amplitude] = (forms[:, 0] - forms[:, 1]) / (2 * _AMPLITUDE_STEP * lengths[:, :, None])
        return slopes


def _compile_values(tape: Tape, values: Sequence[Value]) -> Program:
    assembler = Assembler(tape, len(values))
    load = assembler.with_terms(Pass(Kind.LOAD), (Term(k, *value) for k, value in enumerate(values)))
    assembler.forward.append(load)
    assembler.backward.append(load._replace(kind=Kind.UNLOAD))
    return assembler.link()

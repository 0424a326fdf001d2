"""Estimates observables from sampled measurements, as a device would."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi

import numpy as np

from qhealth.quantum.engine import gf2, mixed, pure, recycling
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Array, Axis, Circuit, Rotation
from qhealth.quantum.engine.program import Batch, check_memory
from qhealth.quantum.engine.tape import constant

_OUTCOMES_AT_ONCE = 1 << 20
# Enough rows to fill the lanes are taken together, unless they would have more outcomes than this.
_MOST_OUTCOMES = 1 << 24


class Sampler:
    """Terms that agree on every qubit that they share are read from the same shots; each such group gets `shots`."""

    def __init__(
        self, circuit: Circuit, observed: Sequence[PauliTerm], n_outputs: int, shots: int, rng: np.random.Generator
    ) -> None:
        self._n_outputs = n_outputs
        self._shots = shots
        self._rng = rng
        n, groups = circuit.n_qubits, _group_by_basis(observed)
        self._rows_at_once = max(1, min(16, _MOST_OUTCOMES >> n), _OUTCOMES_AT_ONCE >> n)
        outcomes = [1 << (x | z).bit_count() for (x, z), _ in groups]
        tables = sum(count * n_outputs + (count**2 if circuit.is_noisy else 1 << n) for count in outcomes)
        check_memory(tables + (16 << n), f"With shots, a state of {n} qubits")
        self._settings = [_Setting(circuit, terms, x, z, n_outputs) for (x, z), terms in groups]

    def __call__(self, batch: Batch) -> Array:
        totals = np.zeros((len(batch.inputs), self._n_outputs))
        for rows, part in batch.pieces(self._rows_at_once):
            for setting in self._settings:
                # Rounding can leave a probability just below zero, or their sum just above one.
                chances = np.maximum(setting.probabilities(part), 0, dtype=np.float64)
                sums = chances.sum(axis=1, keepdims=True)
                if np.isnan(sums.sum()):
                    raise ValueError(
                        "Shots cannot be drawn: an input, a weight or an angle made from them is not finite."
                    )
                totals[rows] += self._rng.multinomial(self._shots, chances / sums) @ setting.outcome_values
        return (totals / self._shots).astype(batch.inputs.dtype, copy=False)


class _Setting:
    """A measurement of the qubits in the masks `x` and `z`, each in the basis of the Pauli that those give it."""

    def __init__(self, circuit: Circuit, terms: Sequence[PauliTerm], x: int, z: int, n_outputs: int) -> None:
        qubits = gf2.bits(x | z)
        # Outcome k has a 1 on the qubits in subsets[k].
        subsets = np.array(gf2.members(tuple(1 << qubit for qubit in qubits)))
        self.outcome_values = np.zeros((len(subsets), n_outputs))
        for term in terms:
            self.outcome_values[:, term.output] += term.coefficient * _signs(subsets & (term.x | term.z))

        self._states = None
        if circuit.is_noisy:
            strings = [
                PauliTerm(k, x & subset, z & subset, 1 / len(subsets)) for k, subset in enumerate(subsets.tolist())
            ]
            self._moments = mixed.assemble(circuit, recycling.schedule(circuit, strings), len(strings)).link()
            self._moments_to_probabilities = _signs(subsets[:, None] & subsets)
        else:
            to_z = [
                Rotation(Axis.X, qubit, constant(pi / 2))
                if z >> qubit & 1
                else Rotation(Axis.Y, qubit, constant(-pi / 2))
                for qubit in gf2.bits(x)
            ]
            self._states = pure.compile_states(replace(circuit, operations=[*circuit.operations, *to_z], phases=[]))
            unmeasured = tuple(1 << qubit for qubit in range(circuit.n_qubits) if qubit not in qubits)
            self._indices = np.array(gf2.members(unmeasured))[:, None] | subsets

    def probabilities(self, batch: Batch) -> Array:
        probabilities: Array
        if self._states is None:
            probabilities = self._moments.forward(batch)[0] @ self._moments_to_probabilities
        else:
            squares = np.square(self._states.forward(batch)[0])
            probabilities = (squares[:, ::2] + squares[:, 1::2])[:, self._indices].sum(axis=1)
        return probabilities


def _signs(masks: Array) -> Array:
    signs: Array = 1.0 - 2.0 * (np.bitwise_count(masks) & 1)
    return signs


def _group_by_basis(observed: Sequence[PauliTerm]) -> list[tuple[tuple[int, int], list[PauliTerm]]]:
    groups: list[tuple[tuple[int, int], list[PauliTerm]]] = []
    for term in observed:
        for k, ((x, z), terms) in enumerate(groups):
            if not ((x ^ term.x) | (z ^ term.z)) & (x | z) & (term.x | term.z):
                groups[k] = ((x | term.x, z | term.z), [*terms, term])
                break
        else:
            groups.append(((term.x, term.z), [term]))
    return groups

"""Pauli sums, as bit masks."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from qiskit.circuit import ParameterExpression
from qiskit.quantum_info import Operator, Pauli, SparseObservable, SparsePauliOp

from qhealth.quantum.engine import gf2


class PauliTerm(NamedTuple):
    """Adds `coefficient` times a Pauli string to an output. A qubit that is in both masks has a Y."""

    output: int
    x: int
    z: int
    coefficient: float

    def moved(self, place: Mapping[int, int]) -> PauliTerm:
        return self._replace(x=gf2.moved(self.x, place), z=gf2.moved(self.z, place))


def as_observables(observables: Any, n_qubits: int) -> list[SparsePauliOp]:
    """Take one observable or several, in any of Qiskit's forms; None is Z on each qubit, qubit 0 first."""
    if observables is None:
        return [SparsePauliOp.from_sparse_list([("Z", [qubit], 1)], n_qubits) for qubit in range(n_qubits)]
    is_one = isinstance(observables, str | Pauli | SparsePauliOp | SparseObservable | Operator)
    operators = [_as_pauli_sum(observable) for observable in ([observables] if is_one else observables)]
    if not operators:
        raise ValueError("observables is empty; give at least one, or None for Z on each qubit.")
    for k, operator in enumerate(operators):
        if operator.num_qubits != n_qubits:
            raise ValueError(f"Observable {k} acts on {operator.num_qubits} qubits, but the circuit has {n_qubits}.")
    return operators


def pauli_terms(observables: Sequence[SparsePauliOp]) -> list[PauliTerm]:
    terms = []
    for output, observable in enumerate(observables):
        if any(isinstance(value, ParameterExpression) and value.parameters for value in observable.coeffs):
            raise ValueError(f"Observable {output} has parameters in its coefficients; bind them first.")
        merged = SparsePauliOp(observable.paulis, observable.coeffs.astype(complex)).simplify(atol=0, rtol=0)
        if np.abs(merged.coeffs.imag).max() > 1e-10 * np.abs(merged.coeffs).max():
            raise ValueError(f"Observable {output} is not Hermitian: its coefficients must be real.")
        strings = zip(merged.paulis.x, merged.paulis.z, merged.coeffs.real.tolist(), strict=True)
        terms += [PauliTerm(output, _mask(x), _mask(z), coefficient) for x, z, coefficient in strings]
    return terms


def _mask(flags: Any) -> int:
    return sum(1 << qubit for qubit in np.flatnonzero(flags).tolist())


def _as_pauli_sum(observable: Any) -> SparsePauliOp:
    if isinstance(observable, SparseObservable):
        return SparsePauliOp.from_sparse_observable(observable)
    if isinstance(observable, Operator):
        return SparsePauliOp.from_operator(observable, atol=1e-14, rtol=1e-14)
    return SparsePauliOp(observable)

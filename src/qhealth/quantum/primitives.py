"""What Qiskit's local estimator primitives compute, so that the simulator can stand in for them."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_machine_learning.primitives import QMLEstimator

# Aer's other methods approximate, or take only some gates.
_EXACT_METHODS = {"automatic", "statevector", "density_matrix"}


class Behaviour(NamedTuple):
    """An estimator that returns the expectation under `noise`, plus a Gaussian error of the precision asked for."""

    noise: NoiseModel | None
    default_precision: float
    ignores_precision: bool = False


def behaviour_of(estimator: Any) -> Behaviour | None:
    """None for an estimator that only it can run: a device, a sampling backend, or a subclass, which may do more."""
    if type(estimator) in (QMLEstimator, StatevectorEstimator):
        is_exact = type(estimator) is QMLEstimator and not estimator.default_precision
        return Behaviour(None, estimator.default_precision, ignores_precision=is_exact)
    if type(estimator) is AerEstimator and aer_option(estimator, "method") in _EXACT_METHODS:
        return Behaviour(aer_option(estimator, "noise_model"), estimator.options.default_precision)
    return None


def aer_option(estimator: AerEstimator, name: str) -> Any:
    """The value that Aer will use, whichever of its three routes set it."""
    return estimator.options.run_options.get(name, getattr(estimator._backend.options, name))


def aer_gates(estimator: AerEstimator) -> list[str]:
    return list(AerSimulator(method=aer_option(estimator, "method")).target.operation_names)


def fingerprint(noise: NoiseModel | None) -> Hashable:
    """Names a model's gate errors, and so changes when one is added in place."""
    if noise is None:
        return None
    everywhere = ((name, error.id) for name, error in noise._default_quantum_errors.items())
    local = (
        (name, at, error.id) for name, errors in noise._local_quantum_errors.items() for at, error in errors.items()
    )
    return frozenset([*everywhere, *local])


def has_readout_errors(noise: NoiseModel) -> bool:
    return "measure" in noise.noise_instructions


def without_idle_qubits(
    circuit: QuantumCircuit, observables: Sequence[SparsePauliOp]
) -> tuple[QuantumCircuit, list[SparsePauliOp], list[int]]:
    """Narrow a circuit that was laid out on a whole device. Also return the qubits that were kept."""
    gates = [gate for gate in circuit.data if gate.name != "barrier"]
    used = {circuit.find_bit(qubit).index for gate in gates if gate.name != "delay" for qubit in gate.qubits}
    for observable in observables:
        used.update(np.flatnonzero((observable.paulis.x | observable.paulis.z).any(axis=0)).tolist())
    kept = sorted(used) or [0]
    qubits = [circuit.qubits[index] for index in kept]
    narrow = QuantumCircuit(qubits, circuit.clbits, *circuit.cregs)
    for gate in gates:
        if set(gate.qubits) <= set(qubits):
            narrow.append(gate)

    def narrowed(observable: SparsePauliOp) -> SparsePauliOp:
        terms = [(label, [kept.index(q) for q in at], c) for label, at, c in observable.to_sparse_list()]
        return SparsePauliOp.from_sparse_list(terms, len(kept))

    return narrow, [narrowed(observable) for observable in observables], kept


def restricted(noise: Any, kept: list[int], *, readout: bool) -> Any:
    """The errors on the qubits in `kept`, renumbered to match."""
    if not isinstance(noise, NoiseModel):
        return noise
    model = NoiseModel()
    model._custom_noise_passes = noise._custom_noise_passes
    for name, error in noise._default_quantum_errors.items():
        if readout or name != "measure":
            model.add_all_qubit_quantum_error(error, name, warnings=False)
    for name, errors in noise._local_quantum_errors.items():
        for qubits, error in errors.items():
            if set(qubits) <= set(kept) and (readout or name != "measure"):
                model.add_quantum_error(error, name, [kept.index(qubit) for qubit in qubits], warnings=False)
    if readout:
        if noise._default_readout_error is not None:
            model.add_all_qubit_readout_error(noise._default_readout_error, warnings=False)
        for qubits, error in noise._local_readout_errors.items():
            if set(qubits) <= set(kept):
                model.add_readout_error(error, [kept.index(qubit) for qubit in qubits], warnings=False)
    if model.is_ideal() and not noise.is_ideal() and (readout or set(noise.noise_instructions) != {"measure"}):
        raise ValueError(f"The noise touches no gate of the circuit: it has no error for the qubits in use, {kept}.")
    return model

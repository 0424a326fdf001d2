"""Aer noise models for the studies. Pass one as `noise` to a layer or a simulator, or to Aer itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qiskit.circuit import Gate
from qiskit.circuit.library import get_standard_gate_name_mapping

if TYPE_CHECKING:
    from qiskit_aer.noise import NoiseModel, QuantumError


def pauli_noise(p: float) -> QuantumError:
    """Apply X, Y or Z, each with probability p/3. Aer's depolarizing parameter is 4p/3, not p."""
    from qiskit_aer.noise import pauli_error

    _check_probability(p)
    return pauli_error([("I", 1 - p), ("X", p / 3), ("Y", p / 3), ("Z", p / 3)])


def pauli_noise_model(p: float) -> NoiseModel:
    """The leak paper's noise: `pauli_noise(p)` after every one-qubit gate, and ideal two-qubit gates."""
    return gate_noise_model(pauli_noise(p))


def depolarizing_noise_model(p: float) -> NoiseModel:
    """The ICU study's noise: Aer's depolarizing error of p after every two-qubit gate, and of p/10 after the others."""
    from qiskit_aer.noise import depolarizing_error

    _check_probability(p)
    return gate_noise_model(depolarizing_error(p / 10, 1), depolarizing_error(p, 2))


def gate_noise_model(*errors: QuantumError) -> NoiseModel:
    """Put each error after every standard gate of its width, so that no choice of circuit escapes it."""
    from qiskit_aer.noise import NoiseModel

    model = NoiseModel()
    gates = {name: gate for name, gate in get_standard_gate_name_mapping().items() if isinstance(gate, Gate)}
    for error in errors:
        model.add_all_qubit_quantum_error(error, [name for name in gates if gates[name].num_qubits == error.num_qubits])
    return model


def _check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"The error probability {p!r} must lie between 0 and 1.")

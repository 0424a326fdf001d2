"""The ICU study's circuits, built from Qiskit's library."""

from collections.abc import Callable
from math import pi, prod
from typing import NamedTuple

import numpy as np
from qiskit.circuit import ParameterVector, QuantumCircuit
from qiskit.circuit.library import pauli_feature_map, real_amplitudes, z_feature_map, zz_feature_map


class ModelCircuit(NamedTuple):
    circuit: QuantumCircuit
    inputs: ParameterVector
    weights: ParameterVector


def icu_ansatz(n_qubits: int, depth: int, entangle: bool = True) -> QuantumCircuit:
    pairs = "linear" if entangle else []
    return real_amplitudes(n_qubits, reps=depth, entanglement=pairs, skip_final_rotation_layer=True)


def angle_map(n_qubits: int) -> QuantumCircuit:
    circuit = QuantumCircuit(n_qubits)
    for qubit, value in enumerate(ParameterVector("x", n_qubits)):
        circuit.ry(value, qubit)
    return circuit


def random_map(n_qubits: int, rng: np.random.RandomState) -> QuantumCircuit:
    """Each input turns its qubit about Z, between two rotations that are drawn once."""
    circuit = QuantumCircuit(n_qubits)
    for qubit, value in enumerate(ParameterVector("x", n_qubits)):
        circuit.u(*rng.uniform(0, 2 * pi, 3), qubit)
        circuit.rz(value, qubit)
        circuit.u(*rng.uniform(0, 2 * pi, 3), qubit)
    return circuit


# Model folders name these, so none may change. Each takes the qubits, whether it may join them, and a generator.
_CYCLE_MAPS: dict[str, Callable[[int, bool, np.random.RandomState], QuantumCircuit]] = {
    "zz": lambda n, entangle, _: zz_feature_map(n, reps=1) if entangle else z_feature_map(n, reps=1),
    "pauli": lambda n, *_: pauli_feature_map(n, reps=1, paulis=["Z", "Y"]),
    "iqp": lambda n, entangle, _: pauli_feature_map(
        n, reps=1, paulis=["Z", "ZZ"] if entangle else ["Z"], alpha=1.0, data_map_func=prod
    ),
    "angle": lambda n, *_: angle_map(n),
    "random": lambda n, _, rng: random_map(n, rng),
}
# The root of the summed squares of the slopes, at zero, of the angles that one input moves. On four qubits the ZZ map
# has one of 2 and three of 2 pi. An amplitude of 1 + x among 16 moves the state as far as a rotation by about x / 2.
_SLOPES = {"zz": 11.0, "z": 2.0, "pauli": 2.8, "iqp": 1.0, "angle": 1.0, "random": 1.0, "amplitude": 0.5}


def input_gain(feature_map: str, entangle: bool) -> float:
    """How much wider this map's inputs must spread to move the state as far as the ZZ map's do."""
    return _SLOPES["zz"] / _SLOPES["z" if feature_map == "zz" and not entangle else feature_map]


def icu_circuit(
    n_inputs: int, n_qubits: int, depth: int, feature_map: str = "zz", *, entangle: bool = True, seed: int = 0
) -> ModelCircuit:
    """One cycle for each `n_qubits` inputs: a feature map, then the ansatz. Zeros pad the last cycle.

    Amplitude encoding takes all the inputs first, and is followed by as many ansatzes.
    """
    ansatz = icu_ansatz(n_qubits, depth, entangle)
    cycles, angles = -(-n_inputs // n_qubits), ansatz.num_parameters
    inputs, weights = ParameterVector("x", n_inputs), ParameterVector("w", cycles * angles)
    padded = [*inputs, *[0.0] * (cycles * n_qubits - n_inputs)]
    circuit = (
        _amplitude_encoding(inputs, n_qubits, entangle) if feature_map == "amplitude" else QuantumCircuit(n_qubits)
    )
    rng = np.random.RandomState(seed)  # Unlike a Generator's, its numbers are the same in every release of NumPy.
    for cycle in range(cycles):
        if feature_map != "amplitude":
            encoding = _CYCLE_MAPS[feature_map](n_qubits, entangle, rng)
            circuit.compose(encoding.assign_parameters(padded[cycle * n_qubits : (cycle + 1) * n_qubits]), inplace=True)
        circuit.compose(ansatz.assign_parameters(weights[cycle * angles : (cycle + 1) * angles]), inplace=True)
    return ModelCircuit(circuit, inputs, weights)


def _amplitude_encoding(inputs: ParameterVector, n_qubits: int, entangle: bool) -> QuantumCircuit:
    """Amplitudes of 1 + x. With x alone, a patient and their opposite would be the same state."""
    from qiskit_machine_learning.circuit.library import raw_feature_vector

    if len(inputs) > 2**n_qubits:
        raise ValueError(
            f"Amplitude encoding fits {2**n_qubits} inputs on {n_qubits} qubits, not {len(inputs)}. Use more qubits."
        )
    if not entangle:
        raise ValueError("Amplitude encoding entangles the qubits, so entangle cannot be false. Choose another map.")
    amplitudes = [1 + value for value in inputs] + [1.0] * (2**n_qubits - len(inputs))
    return raw_feature_vector(2**n_qubits).assign_parameters(amplitudes)

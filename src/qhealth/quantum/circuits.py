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


def iqp_map(n_qubits: int, paulis: list[str]) -> QuantumCircuit:
    return pauli_feature_map(n_qubits, reps=1, paulis=paulis, alpha=1.0, data_map_func=prod)


class _Map(NamedTuple):
    """`slope` is the root of the summed squares of the slopes of the angles that one input moves, on four qubits.

    `centre` is added to each input. A phase of zero leaves the state real, and Z then cannot tell x from -x.
    """

    build: Callable[[int, np.random.RandomState], QuantumCircuit]
    slope: float
    centre: float = 0.0


# Model folders name these, so their circuits may never change.
_MAPS = {
    "zz": _Map(lambda n, _: zz_feature_map(n, reps=1), slope=11),
    "pauli": _Map(lambda n, _: pauli_feature_map(n, reps=1, paulis=["Z", "Y"]), slope=2.8, centre=pi / 4),
    "iqp": _Map(lambda n, _: iqp_map(n, ["Z", "ZZ"]), slope=2.9, centre=pi / 2),
    "angle": _Map(lambda n, _: angle_map(n), slope=1),
    "random": _Map(random_map, slope=1),
    # Its inputs enter once, before the cycles. One of 16 amplitudes moves the state as a rotation by half as much does.
    "amplitude": _Map(lambda n, _: QuantumCircuit(n), slope=0.5),
}
_SEPARABLE_MAPS = _MAPS | {
    "zz": _Map(lambda n, _: z_feature_map(n, reps=1), slope=2, centre=pi / 4),
    "iqp": _Map(lambda n, _: iqp_map(n, ["Z"]), slope=1, centre=pi / 2),
}


def input_gain(feature_map: str, entangle: bool) -> float:
    """How much wider this map's inputs must spread to move the state as far as the ZZ map's do."""
    return _MAPS["zz"].slope / (_MAPS if entangle else _SEPARABLE_MAPS)[feature_map].slope


def icu_circuit(
    n_inputs: int, n_qubits: int, depth: int, feature_map: str = "zz", *, entangle: bool = True, seed: int = 0
) -> ModelCircuit:
    """One cycle for each `n_qubits` inputs: a feature map, then the ansatz. Zeros pad the last cycle.

    Amplitude encoding takes all the inputs first, and is followed by as many ansatzes.
    """
    ansatz = icu_ansatz(n_qubits, depth, entangle)
    cycles, angles = -(-n_inputs // n_qubits), ansatz.num_parameters
    inputs, weights = ParameterVector("x", n_inputs), ParameterVector("w", cycles * angles)
    build, _, centre = (_MAPS if entangle else _SEPARABLE_MAPS)[feature_map]
    padded = [value + centre if centre else value for value in (*inputs, *[0.0] * (cycles * n_qubits - n_inputs))]
    circuit = QuantumCircuit(n_qubits)
    if feature_map == "amplitude":
        circuit.compose(_amplitude_encoding(inputs, n_qubits, entangle), inplace=True)
    rng = np.random.RandomState(seed)  # Unlike a Generator's, its numbers are the same in every release of NumPy.
    for cycle in range(cycles):
        if (encoding := build(n_qubits, rng)).num_parameters:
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

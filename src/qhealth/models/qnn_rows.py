"""A circuit's output for every training patient, from as few simulated rows as will give it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numpy.typing import NDArray
from qiskit.quantum_info import SparsePauliOp, pauli_basis
from scipy.linalg.interpolative import interp_decomp, reconstruct_interp_matrix

from qhealth.models.estimator import Floats
from qhealth.models.qnn import NoisyCircuit, simulator_of
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.leak_circuits import leak_feature_map

# With fewer rows or more qubits, finding a basis takes about as long as it saves.
_FEWEST_ROWS, _MOST_QUBITS = 500, 5
_TOLERANCE = 1e-10


def expectations_of(circuit: NoisyCircuit, rows: NDArray[Any]) -> Callable[[Floats], Floats]:
    """The function from the angles to <Z> of each row, simulated in the rows' precision.

    <Z> is linear in the state that the feature map makes, and those states span at most 4^qubits dimensions. So among
    many rows only a basis is simulated, and the others are fixed sums of its rows, whatever the angles.
    """
    simulator = simulator_of(circuit).astype(rows.dtype)
    if len(rows) < _FEWEST_ROWS or circuit.qubits > _MOST_QUBITS:
        return lambda angles: simulator.expectations(rows, angles)[:, 0].astype(float)
    rank, order, others = interp_decomp(_states(circuit).expectations(rows).T, _TOLERANCE, rand=False)
    basis, sums = rows[order[:rank]], reconstruct_interp_matrix(order, others)
    return lambda angles: simulator.expectations(basis, angles)[:, 0].astype(float) @ sums


@cache
def _states(circuit: NoisyCircuit) -> Simulator:
    """Its outputs are the coordinates of the feature map's noisy state."""
    feature_map, paulis = leak_feature_map(circuit.qubits), list(map(SparsePauliOp, pauli_basis(circuit.qubits)))
    return Simulator(feature_map, feature_map.parameters, None, paulis, simulator_of(circuit).noise, threads=1)

"""The job that every simulator does: values, and a loss's gradients for the inputs and the weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterVector
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.noise import NoiseModel, depolarizing_error

# Does the job once, and returns values, input gradients and weight gradients in the library's own arrays.
Step = Callable[[], Sequence[Any]]


class Batch(NamedTuple):
    inputs: np.ndarray
    weights: np.ndarray
    cotangent: np.ndarray


@dataclass(frozen=True)
class Case:
    """A circuit whose inputs are the vector `x` and whose weights are the vector `w`."""

    circuit: QuantumCircuit
    observables: list[SparsePauliOp]
    # The chance of an X, Y or Z error after each one-qubit gate.
    error_rate: float = 0.0

    def parameters(self, vector: str) -> list[Parameter]:
        return [parameter for parameter in self.circuit.parameters if parameter.vector.name == vector]

    def noise_model(self) -> NoiseModel | None:
        if not self.error_rate:
            return None
        model = NoiseModel()
        gates = {gate.name for gate in self.circuit.data if len(gate.qubits) == 1}
        model.add_all_qubit_quantum_error(depolarizing_error(4 * self.error_rate / 3, 1), sorted(gates))
        return model

    def batch(self, rows: int) -> Batch:
        """Seeded float32 data. A smaller batch is the start of a larger one, and no two rows are equal."""

        def draw(seed: int, *shape: int) -> np.ndarray:
            return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)

        return Batch(
            inputs=draw(0, rows, len(self.parameters("x"))),
            weights=np.pi * draw(1, len(self.parameters("w"))),
            cotangent=draw(2, rows, len(self.observables)),
        )


def pauli(label: str, qubits: Sequence[int], n_qubits: int) -> SparsePauliOp:
    return SparsePauliOp.from_sparse_list([(label, qubits, 1)], n_qubits)


def z_on_each(n_qubits: int) -> list[SparsePauliOp]:
    return [pauli("Z", [qubit], n_qubits) for qubit in range(n_qubits)]


def warm_up() -> Case:
    """A circuit that makes a library load its lazy parts, so that no real case is charged for them."""
    circuit = QuantumCircuit(1)
    circuit.ry(ParameterVector("x", 1)[0], 0)
    circuit.rx(ParameterVector("w", 1)[0], 0)
    return Case(circuit, z_on_each(1))

"""TensorCircuit-NG on JAX, in complex64: a state vector, or a density matrix under noise."""

from typing import Any

import jax.numpy as jnp
import numpy as np
import tensorcircuit as tc

from benchmarks.simulator.contenders.jitted import jitted_step, z_table
from benchmarks.simulator.gates import Block, Gate
from benchmarks.simulator.job import Case, Step

tc.set_backend("jax")

RENAMED = {"p": "phase", "cx": "cnot", "zz_phase": "rzz"}


def _matrix(gate: Gate, x: Any, w: Any) -> Any:
    build = getattr(tc.gates, RENAMED.get(gate.name, gate.name))
    arguments = dict(zip(("theta", "phi", "lbd"), gate.angles(x, w), strict=False))
    return tc.backend.reshapem(build(**arguments).tensor)


class StateVector:
    def __init__(self, case: Case, readout: str) -> None:
        self.case, self.light_cone = case, readout == "light cone"
        self.table = z_table(case) if readout == "probabilities" else None

    def evolve(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        return self.circuit(state, operations, x, w).state()

    def measure(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        circuit = self.circuit(state, operations, x, w)
        if self.table is not None:
            return circuit.probability() @ self.table

        def term(label: str, qubits: list[int]) -> Any:
            factors = [(getattr(tc.gates, name)(), [q]) for name, q in zip(label.lower(), qubits, strict=True)]
            return circuit.expectation(*factors, enable_lightcone=self.light_cone).real

        sums = (observable.to_sparse_list() for observable in self.case.observables)
        return jnp.stack([sum(float(c.real) * term(label, qubits) for label, qubits, c in terms) for terms in sums])

    def circuit(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        circuit = tc.Circuit(self.case.circuit.num_qubits, inputs=state)
        for operation in operations:
            circuit.any(*operation.qubits, unitary=self.matrix(operation, x, w))
        return circuit

    def matrix(self, operation: Gate | Block, x: Any, w: Any) -> Any:
        if isinstance(operation, Gate):
            return _matrix(operation, x, w)
        block = tc.Circuit(len(operation.qubits))
        for gate in operation.gates:
            block.any(*gate.qubits, unitary=_matrix(gate, x, w))
        return block.matrix()


class DensityMatrix(StateVector):
    """Each gate and its channel make one superoperator, which is the form that the library compiles best."""

    def __init__(self, case: Case, readout: str) -> None:
        super().__init__(case, readout)
        kraus = tc.channels.depolarizingchannel(*[case.error_rate / 3] * 3)
        self.channel = np.asarray(tc.channels.kraus_to_super_gate(kraus))

    def circuit(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        circuit = tc.DMCircuit2(self.case.circuit.num_qubits, dminputs=state)
        for operation in operations:
            circuit.apply_superoperator(self.matrix(operation, x, w), *operation.qubits)
        return circuit

    def matrix(self, operation: Gate | Block, x: Any, w: Any) -> Any:
        if isinstance(operation, Gate) and operation.name == "zz_phase":
            # The phase gate between the two CX gates is noisy, so it must stay a gate of its own.
            cx = Gate("cx", (0, 1))
            operation = Block(operation.qubits, (cx, Gate("p", (1,), operation.formulas), cx))
        width = len(operation.qubits)
        if isinstance(operation, Gate):
            unitary = _matrix(operation, x, w)
            noiseless = jnp.kron(unitary, unitary.conj())
            return self.channel @ noiseless if width == 1 else noiseless
        block = tc.Circuit(2 * width)
        for gate in operation.gates:
            block.any(*gate.qubits, *(qubit + width for qubit in gate.qubits), unitary=self.matrix(gate, x, w))
        return block.matrix()


def prepare(case: Case, rows: int, *, contractor: str = "greedy", readout: str = "state", **settings: Any) -> Step:
    """Observables are read from the "state", from its "probabilities", or from the "light cone" of each."""
    tc.set_contractor(contractor, preprocessing=True)
    library = DensityMatrix if case.error_rate else StateVector
    return jitted_step(library(case, readout), case, rows, **settings)

"""PennyLane's default.qubit under JAX jit, in complex64, with backpropagation."""

import warnings
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import pennylane as qml

from benchmarks.simulator.contenders.jitted import jitted_step, z_table
from benchmarks.simulator.contenders.pennylane_gates import observable, queue
from benchmarks.simulator.gates import Block, Gate
from benchmarks.simulator.job import Case, Step

# PennyLane asks for complex128 and gets complex64, as is meant here.
warnings.filterwarnings("ignore", "Explicitly requested dtype")


class DefaultQubit:
    def __init__(self, case: Case, readout: str) -> None:
        self.device = qml.device("default.qubit", wires=case.circuit.num_qubits)
        self.observables = [observable(pauli_sum) for pauli_sum in case.observables]
        self.table = z_table(case) if readout == "probabilities" else None

    def evolve(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        return jnp.asarray(self._run(state, operations, x, w, qml.state), jnp.complex64)

    def measure(self, state: Any, operations: list[Gate | Block], x: Any, w: Any) -> Any:
        if self.table is not None:
            return self._run(state, operations, x, w, qml.probs) @ self.table
        return jnp.stack(self._run(state, operations, x, w, lambda: [qml.expval(o) for o in self.observables]))

    def _run(self, state: Any, operations: list[Gate | Block], x: Any, w: Any, measure: Callable[[], Any]) -> Any:
        @qml.qnode(self.device, interface="jax", diff_method="backprop")
        def circuit() -> Any:
            if state is not None:
                qml.StatePrep(state, wires=self.device.wires, validate_norm=False)
            queue(operations, x, w)
            return measure()

        return circuit()


def prepare(case: Case, rows: int, *, readout: str = "state", **settings: Any) -> Step:
    return jitted_step(DefaultQubit(case, readout), case, rows, **settings)

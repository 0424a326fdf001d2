"""PennyLane Lightning in complex64, with one adjoint pass a row for all observables."""

from typing import Any

import autograd
import numpy as np
import pennylane as qml

from benchmarks.simulator.contenders.pennylane_gates import observable, queue
from benchmarks.simulator.gates import gate_list
from benchmarks.simulator.job import Case, Step


def prepare(case: Case, rows: int, *, device_vjp: bool = True) -> Step:
    gates = gate_list(case.circuit)
    observables = [observable(pauli_sum) for pauli_sum in case.observables]
    device = qml.device("lightning.qubit", wires=case.circuit.num_qubits, c_dtype=np.complex64)

    @qml.qnode(device, interface="autograd", diff_method="adjoint", device_vjp=device_vjp)
    def circuit(x: Any, w: Any) -> Any:
        queue(gates, x, w)
        return [qml.expval(pauli_sum) for pauli_sum in observables]

    def forward(inputs: Any, weights: Any) -> Any:
        return qml.math.stack([qml.math.stack(circuit(x, weights)) for x in inputs])

    inputs, weights, cotangent = case.batch(rows)
    arguments = qml.numpy.array(inputs, requires_grad=True), qml.numpy.array(weights, requires_grad=True)

    def step() -> tuple[Any, Any, Any]:
        pull_back, values = autograd.make_vjp(forward, (0, 1))(*arguments)
        return values, *pull_back(cotangent)

    return step

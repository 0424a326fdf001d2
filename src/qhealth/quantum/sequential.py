"""The Quantum Sequential Model's circuit."""

from qiskit.circuit import ParameterVector, QuantumCircuit
from qiskit.circuit.library import n_local

from qhealth.quantum.circuits import ModelCircuit


def sequential_circuit(n_inputs: int, max_qubits: int, depth: int) -> ModelCircuit:
    """Upload the inputs `depth` times as RY angles, each time followed by RX, RY and RZ on each qubit, then CNOTs.

    Inputs that outnumber `max_qubits` go up in turns, with a trainable layer after each, on the fewest qubits that
    need no further turn.
    """
    turns = -(-n_inputs // max_qubits)
    n_qubits = -(-n_inputs // turns)
    layer = n_local(
        n_qubits, ["rx", "ry", "rz"], "cx" if n_qubits > 1 else [], "linear", reps=1, skip_final_rotation_layer=True
    )
    angles = layer.num_parameters
    inputs, weights = ParameterVector("x", n_inputs), ParameterVector("w", depth * turns * angles)
    circuit = QuantumCircuit(n_qubits)
    for step in range(depth * turns):
        first = step % turns * n_qubits
        for qubit, value in enumerate(inputs[first : first + n_qubits]):
            circuit.ry(value, qubit)
        circuit.compose(layer.assign_parameters(weights[step * angles : (step + 1) * angles]), inplace=True)
    return ModelCircuit(circuit, inputs, weights)

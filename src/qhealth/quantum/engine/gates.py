"""Lowers any Qiskit circuit to Pauli rotations, CNOTs and noise channels, or says which instruction it cannot."""

from collections.abc import Sequence
from math import pi
from typing import Any

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import ControlFlowOp, Instruction, Parameter
from qiskit.circuit.library import UnitaryGate

from qhealth.quantum.engine.channels import Noise
from qhealth.quantum.engine.operations import Axis, Circuit, Cnot, Operation, Rotation
from qhealth.quantum.engine.tape import ExpressionReader, Value, constant

_ROTATIONS = {"rx": Axis.X, "ry": Axis.Y, "rz": Axis.Z}
# Each of these is exp(i angle / 2) times a rotation by that angle.
_POWERS_OF_PAULIS = {
    "x": (Axis.X, pi),
    "y": (Axis.Y, pi),
    "z": (Axis.Z, pi),
    "sx": (Axis.X, pi / 2),
    "sxdg": (Axis.X, -pi / 2),
}


def lower(
    circuit: QuantumCircuit,
    input_params: Sequence[Parameter],
    weight_params: Sequence[Parameter],
    noise: Noise | None = None,
    noise_scale: int = 1,
) -> Circuit:
    """At a `noise_scale` of 3, 5, ... each noisy gate G runs as G, G inverse, G, ..., with its error after each."""
    lowering = _Lowering(ExpressionReader(input_params, weight_params), noise_scale)
    lowering.add_circuit(circuit, tuple(range(circuit.num_qubits)), noise)
    if noise is not None:
        lowering.operations += noise.readout_channels(circuit.num_qubits)
    return Circuit(circuit.num_qubits, lowering.reader.tape, lowering.operations, lowering.amplitudes, lowering.phases)


class _Lowering:
    def __init__(self, reader: ExpressionReader, noise_scale: int) -> None:
        self.reader = reader
        self.noise_scale = noise_scale
        self.operations: list[Operation] = []
        self.amplitudes: dict[int, Value] = {}
        self.phases: list[Value] = []
        self.used: set[int] = set()
        self.measured: set[int] = set()

    def add_circuit(self, circuit: QuantumCircuit, wires: tuple[int, ...], noise: Noise | None) -> None:
        wire_of = dict(zip(circuit.qubits, wires, strict=True))
        self.phases.append(self.reader.read(circuit.global_phase))
        for instruction in circuit.data:
            self._add_instruction(instruction, tuple(wire_of[qubit] for qubit in instruction.qubits), noise)

    def _add_instruction(self, instruction: Any, qubits: tuple[int, ...], noise: Noise | None) -> None:
        name = instruction.name
        if instruction.is_directive() and name != "store":
            return
        if name == "measure":
            self.measured.update(qubits)
        elif self.measured.intersection(qubits):
            raise ValueError(
                f"Mid-circuit measurement is not supported: {name!r} follows 'measure' on qubits {qubits}."
            )
        elif name == "reset":
            if self.used.intersection(qubits):
                raise ValueError(f"'reset' on qubit {qubits[0]} is not supported once the qubit has been used.")
            if noise is not None and noise.is_one_gate(instruction):
                self._add_error([], instruction, qubits, noise)
        elif name == "ParameterizedInitialize":  # From Qiskit Machine Learning's raw_feature_vector.
            self._encode_amplitudes(instruction.params, qubits)
        elif noise is None or not noise.is_one_gate(instruction):
            self._add_gate(instruction, qubits, noise)
        else:
            start = len(self.operations)
            self._add_gate(instruction, qubits, None)
            self._add_error(self.operations[start:], instruction, qubits, noise)

    def _add_error(self, gate: list[Operation], instruction: Any, qubits: tuple[int, ...], noise: Noise) -> None:
        if (channel := noise.channel_after(instruction, qubits)) is not None:
            self.used.update(qubits)
            self.operations += [channel, *[*_inverse(gate), channel, *gate, channel] * (self.noise_scale // 2)]

    def _add_gate(self, instruction: Any, qubits: tuple[int, ...], noise: Noise | None) -> None:
        if instruction.name == "delay":
            return
        if instruction.is_standard_gate():
            self.used.update(qubits)
            if self._add_basic_gate(instruction.name, instruction.params, qubits):
                return
        self.add_circuit(_definition(instruction.operation), qubits, noise)

    def _add_basic_gate(self, name: str, params: list[Any], qubits: tuple[int, ...]) -> bool:
        """Handle the gates that definitions end in, and those whose definitions would fuse badly."""
        if name == "cx":
            self.operations.append(Cnot(*qubits))
        elif name in _ROTATIONS:
            self._rotate(_ROTATIONS[name], qubits[0], params[0])
        elif name in ("p", "u1"):
            self._raise_pauli(Axis.Z, qubits[0], params[0])
        elif name in _POWERS_OF_PAULIS:
            axis, angle = _POWERS_OF_PAULIS[name]
            self._raise_pauli(axis, qubits[0], angle)
        elif name == "h":
            self._rotate(Axis.Y, qubits[0], -pi / 2)
            self._raise_pauli(Axis.Z, qubits[0], pi)
        elif name == "u":
            self._raise_pauli(Axis.Z, qubits[0], params[2])
            self._rotate(Axis.Y, qubits[0], params[0])
            self._raise_pauli(Axis.Z, qubits[0], params[1])
        elif name == "cz":
            for qubit in qubits:
                self._raise_pauli(Axis.Z, qubit, pi / 2)
            self.operations.append(Cnot(*qubits))
            self._raise_pauli(Axis.Z, qubits[1], -pi / 2)
            self.operations.append(Cnot(*qubits))
        else:
            return name == "id"
        return True

    def _rotate(self, axis: Axis, qubit: int, expression: Any) -> Value:
        angle = self.reader.read(expression)
        if angle != constant(0):
            self.operations.append(Rotation(axis, qubit, angle))
        return angle

    def _raise_pauli(self, axis: Axis, qubit: int, expression: Any) -> None:
        self.phases.append(self._rotate(axis, qubit, expression).times(0.5))

    def _encode_amplitudes(self, expressions: list[Any], qubits: tuple[int, ...]) -> None:
        if self.used.intersection(qubits):
            raise ValueError(f"Amplitude encoding (raw_feature_vector) must come before any gate on qubits {qubits}.")
        self.used.update(qubits)
        encoded = {
            sum((k >> bit & 1) << qubit for bit, qubit in enumerate(qubits)): self.reader.read(expression)
            for k, expression in enumerate(expressions)
        }
        earlier = self.amplitudes or {0: constant(1)}
        self.amplitudes = {
            i | j: self.reader.tape.multiply(a, b) for i, a in earlier.items() for j, b in encoded.items()
        }


def _definition(operation: Any) -> QuantumCircuit:
    if isinstance(operation, ControlFlowOp) or operation.name == "store":
        raise ValueError(f"Classical control ({operation.name!r}) is not supported; the circuit must be unitary.")
    if not isinstance(operation, Instruction) or operation.name == "permutation":  # Cliffords, modified gates.
        return _synthesise(operation)
    if operation.name not in ("quantum_channel", "kraus"):
        if operation.definition is not None:
            return operation.definition
        if hasattr(operation, "__array__") and not operation.is_parameterized():
            return UnitaryGate(operation.to_matrix()).definition
    raise ValueError(
        f"The instruction {operation.name!r} is not a unitary gate with a definition, so it cannot be simulated. "
        "Noise belongs in the `noise` argument."
    )


def _synthesise(operation: Any) -> QuantumCircuit:
    circuit = QuantumCircuit(operation.num_qubits)
    circuit.append(operation, circuit.qubits)
    return transpile(circuit, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False)


def _inverse(gate: list[Operation]) -> list[Operation]:
    return [op._replace(angle=op.angle.times(-1)) if isinstance(op, Rotation) else op for op in reversed(gate)]

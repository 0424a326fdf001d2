"""Reads an Aer noise model: which channel follows which gate, and what readout does."""

from collections import Counter
from typing import Any

import numpy as np
from qiskit.quantum_info import PTM

from qhealth.quantum.engine.operations import Array, Channel

MAX_ERROR_QUBITS = 3


class Noise:
    """A `NoiseModel`, or one `QuantumError` to follow every standard gate of its width.

    As in Aer, a model's error follows each gate that has its name (or, if the gate has a label, that label), and an
    error for given qubits replaces the one for all qubits. Nested gates are opened until they are standard gates or
    the model names them. Nothing is transpiled: an error on `cx` does not reach inside `cz` or `rzz`.

    Readout errors, and errors on `measure`, act on each qubit after an ideal change to the basis being measured.
    """

    def __init__(self, source: Any) -> None:
        from qiskit_aer.noise import NoiseModel
        from qiskit_aer.noise.errors.base_quantum_error import BaseQuantumError

        if not isinstance(source, NoiseModel | BaseQuantumError):
            raise TypeError(f"noise must be an Aer NoiseModel or QuantumError, not {type(source).__name__}.")
        self._model: Any = source if isinstance(source, NoiseModel) else NoiseModel()
        self._everywhere: Any = None if isinstance(source, NoiseModel) else source
        self._names = set(self._model.noise_instructions)
        self._matrices: dict[int, Array] = {}
        self.noisy_gates: Counter[str] = Counter()
        self.ideal_gates: Counter[str] = Counter()

    def is_one_gate(self, instruction: Any) -> bool:
        if instruction.name == "delay" and self._model._custom_noise_passes:
            raise ValueError(
                "Relaxation during 'delay' is not supported; attach a thermal error to 'id' gates instead."
            )
        return bool(instruction.is_standard_gate()) or _name(instruction) in self._names

    def channel_after(self, instruction: Any, qubits: tuple[int, ...]) -> Channel | None:
        name = _name(instruction)
        error = self._error(name, qubits)
        if self._everywhere is not None and self._everywhere.num_qubits == len(qubits):
            error = self._everywhere
        (self.ideal_gates if error is None else self.noisy_gates)[name] += 1
        if error is None:
            return None
        if error.num_qubits != len(qubits) or len(qubits) > MAX_ERROR_QUBITS:
            raise ValueError(
                f"The error on {name!r} acts on {error.num_qubits} qubits and the gate on {len(qubits)}; "
                f"they must be equal, and at most {MAX_ERROR_QUBITS}."
            )
        return Channel(qubits, self._transfer_matrix(error))

    def readout_channels(self, n_qubits: int) -> list[Channel]:
        """Maps that turn each Pauli's expectation into what a faulty measurement of it would average."""
        model = self._model
        if any(len(qubits) > 1 for qubits in model._local_readout_errors):
            raise ValueError("Readout errors that are correlated between qubits are not supported.")
        channels = []
        for qubit in range(n_qubits):
            if (error := self._error("measure", (qubit,))) is not None:
                bias, from_x, from_y, gain = self._transfer_matrix(error)[3]
                if abs(from_x) + abs(from_y) > 1e-12:
                    raise ValueError("An error on 'measure' that rotates the measured axis is not supported.")
                channels.append(_misread(qubit, gain, bias))
            if (error := model._local_readout_errors.get((qubit,), model._default_readout_error)) is not None:
                keeps_zero, keeps_one = np.diag(error.probabilities)
                channels.append(_misread(qubit, keeps_zero + keeps_one - 1, keeps_zero - keeps_one))
        return channels

    def check_it_applied(self, n_qubits: int) -> None:
        """Refuse a model that missed the circuit. One with no errors at all, as for a noise level of 0, is fine."""
        if self._everywhere is not None:
            wanted = f"every {self._everywhere.num_qubits}-qubit gate"
        elif self._names - {"measure"}:
            wanted = ", ".join(sorted(self._names - {"measure"}))
        elif self._names and not self.readout_channels(n_qubits):
            wanted = "measure"
        else:
            return
        if not self.noisy_gates:
            raise ValueError(
                f"The noise touches no gate of the circuit. Its errors are for {wanted}, on the qubits that it lists; "
                f"the circuit has {', '.join(sorted(self.ideal_gates)) or 'no gates'}. "
                "Name those gates in the model, or transpile the circuit to the model's basis gates."
            )

    def _error(self, name: str, qubits: tuple[int, ...]) -> Any:
        local = self._model._local_quantum_errors.get(name, {})
        return local.get(qubits, self._model._default_quantum_errors.get(name))

    def _transfer_matrix(self, error: Any) -> Array:
        if id(error) not in self._matrices:
            self._matrices[id(error)] = PTM(error.to_quantumchannel()).data.real
        return self._matrices[id(error)]


def _name(instruction: Any) -> str:
    return str(instruction.label or instruction.name)


def _misread(qubit: int, gain: float, bias: float) -> Channel:
    matrix = np.diag([1.0, gain, gain, gain])
    matrix[1:, 0] = bias
    return Channel((qubit,), matrix)

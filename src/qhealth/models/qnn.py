"""The leak paper's quantum neural network: a ZZ map, an ansatz, noise, and Z on the first qubit."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field
from qiskit.quantum_info import SparsePauliOp
from safetensors.numpy import load_file, save

from qhealth.models.estimator import Features, Floats
from qhealth.models.leak_settings import MAX_QUBITS, Ansatz
from qhealth.models.phases import to_phases
from qhealth.models.settings import Depth
from qhealth.quantum.engine.simulator import Simulator
from qhealth.quantum.leak_circuits import leak_ansatz, leak_feature_map
from qhealth.quantum.noise import pauli_noise
from qhealth.schema import Record

_CIRCUIT_FILE = "qnn.json"
_ARRAYS_FILE = "qnn.safetensors"


class NoisyCircuit(Record):
    ansatz: Ansatz
    qubits: Annotated[int, Field(ge=1, le=MAX_QUBITS)]
    depth: Depth
    gate_error: float


@cache
def simulator_of(circuit: NoisyCircuit) -> Simulator:
    """On one thread: the runs of a study already fill the cores."""
    feature_map, ansatz = leak_feature_map(circuit.qubits), leak_ansatz(circuit.ansatz, circuit.qubits, circuit.depth)
    readout = SparsePauliOp("Z".rjust(circuit.qubits, "I"))
    noise = pauli_noise(circuit.gate_error) if circuit.gate_error else None
    return Simulator(feature_map.compose(ansatz), feature_map.parameters, ansatz.parameters, readout, noise, threads=1)


def sampled(z: Floats, shots: int | None, rng: np.random.Generator) -> Floats:
    """What `shots` measurements make of each expectation of Z."""
    if shots is None:
        return z
    return rng.binomial(shots, np.minimum(np.abs(0.5 + 0.5 * z), 1)) * (2 / shots) - 1


@dataclass(frozen=True)
class Qnn:
    """The log-odds are link[0] * <Z> + link[1]. `phases` is the features' `phase_range`."""

    kind: ClassVar[str] = "qnn"

    circuit: NoisyCircuit
    phases: Floats
    angles: Floats
    link: Floats

    def expectations(self, features: Features) -> Floats:
        distinct, row = np.unique(to_phases(features, self.phases), axis=0, return_inverse=True)
        return np.asarray(simulator_of(self.circuit).expectations(distinct, self.angles)[row, 0])

    def logits(self, features: Features) -> Floats:
        """With the gate noise and without shots, so that a patient always gets the same score."""
        return np.asarray(self.link[0] * self.expectations(features) + self.link[1])

    def sampled_logits(self, features: Features, shots: int | None, rng: np.random.Generator) -> Floats:
        return np.asarray(self.link[0] * sampled(self.expectations(features), shots, rng) + self.link[1])

    def sizes(self) -> dict[str, int]:
        return {"qubits": self.circuit.qubits, "angles": len(self.angles)}

    def save(self, folder: Path) -> None:
        self.circuit.write(folder / _CIRCUIT_FILE)
        (folder / _ARRAYS_FILE).write_bytes(save({"phases": self.phases, "angles": self.angles, "link": self.link}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(NoisyCircuit.read(folder / _CIRCUIT_FILE), **load_file(folder / _ARRAYS_FILE))

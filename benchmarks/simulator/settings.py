"""Who is measured, and each peer's fastest known settings for each circuit. Put a faster one here if you find it."""

from dataclasses import dataclass, field
from typing import Any

from benchmarks.simulator.held_out import HELD_OUT
from benchmarks.simulator.studies import STUDIES, WIDE

OURS = "qhealth"


@dataclass(frozen=True)
class Entry:
    # Keywords of the contender's `prepare`.
    settings: dict[str, Any] = field(default_factory=dict)
    # For a peer that works through a batch in parts, so that more rows would only take longer.
    max_rows: int | None = None
    # For a peer that is far from the fastest and slow to compile: the one batch size at which it is shown.
    only_rows: int | None = None

    def rows(self, asked: int) -> int:
        return min(asked, self.max_rows or asked)


@dataclass(frozen=True)
class Contender:
    title: str
    module: str
    entries: dict[str, Entry]


def _tuned(max_rows: int | None = None, only_rows: int | None = None, **settings: Any) -> Entry:
    return Entry({"shard": True, "readout": "probabilities"} | settings, max_rows, only_rows)


# A search for a contraction order, of 16 trials or 5 seconds.
_SEARCH = "cotengra-5-16"

_TENSORCIRCUIT = {
    "icu": _tuned(readout="state"),
    "heat-8": _tuned(contractor=_SEARCH, chunk=128),
    "heat-12": _tuned(contractor=_SEARCH, chunk=16, max_rows=256),
    "leak": _tuned(readout="state", chunk=32),
    "tutorial-2": _tuned(contractor="plain", widths=(2, 0)),
    "reuploading-3": _tuned(),
    "pauli-6": _tuned(chunk=128),
    "controlled-7": _tuned(contractor="plain", widths=(5, 1), chunk=128),
    "qaoa-10": _tuned(contractor=_SEARCH, chunk=16, max_rows=256),
    "parity-13": _tuned(contractor=_SEARCH, chunk=16, max_rows=256),
    "circular-16": _tuned(contractor=_SEARCH, chunk=4, max_rows=256),
    "heisenberg-14": _tuned(contractor=_SEARCH, widths=(2, 0), chunk=4, max_rows=256),
    "grid-15": _tuned(contractor=_SEARCH, chunk=4, max_rows=256),
    "hopping-14": _tuned(readout="light cone", widths=(2, 0), chunk=128, max_rows=256),
    "wide-16": _tuned(readout="light cone", widths=(2, 0), max_rows=256),
}
_PENNYLANE = {
    "icu": _tuned(widths=(4, 0)),
    "heat-8": _tuned(scan=True, widths=(4, 2), chunk=128),
    "heat-12": _tuned(scan=True, widths=(4, 4), chunk=16, only_rows=256),
    "tutorial-2": _tuned(widths=(2, 0)),
    "reuploading-3": _tuned(scan=True, widths=(3, 1)),
    "pauli-6": _tuned(widths=(3, 0)),
    "controlled-7": _tuned(widths=(4, 1)),
    "qaoa-10": _tuned(scan=True, chunk=16, only_rows=256),
    "parity-13": _tuned(widths=(4, 3), chunk=8, max_rows=64, only_rows=256),
    "circular-16": _tuned(widths=(4, 2), chunk=1, max_rows=32, only_rows=256),
    "hopping-14": _tuned(scan=True, widths=(4, 2), chunk=4, max_rows=64, only_rows=256),
    "wide-16": _tuned(scan=True, widths=(4, 2), chunk=1, max_rows=32, only_rows=256),
}
# On few qubits, a whole Jacobian costs Lightning less than a second call does.
_LIGHTNING = {
    case: Entry({"device_vjp": build().circuit.num_qubits > 4}, max_rows=8)
    for case, build in (STUDIES | WIDE | HELD_OUT).items()
    if case != "leak"
}

CONTENDERS = {
    OURS: Contender("qhealth", "quantum_layer", {}),
    "tensorcircuit": Contender("TensorCircuit-NG, tuned", "tensorcircuit_jax", _TENSORCIRCUIT),
    "pennylane": Contender("PennyLane JAX, tuned", "pennylane_jax", _PENNYLANE),
    "tensorcircuit-default": Contender(
        "TensorCircuit-NG, jit and vmap only", "tensorcircuit_jax", dict.fromkeys(STUDIES, Entry(only_rows=256))
    ),
    "lightning": Contender("Lightning", "lightning", _LIGHTNING),
    "qiskit": Contender(
        "Qiskit ML on Aer", "qiskit_ml", dict.fromkeys(["icu", "leak", "tutorial-2"], Entry(max_rows=1))
    ),
}

# For the memory table: the settings under which a peer holds the least.
FRUGAL = {"tensorcircuit": _tuned(scan=True, chunk=16, max_rows=4096)}

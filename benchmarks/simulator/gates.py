"""A circuit as a neutral gate list, and the rewrites that a peer's user would make by hand for speed."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qiskit import QuantumCircuit

# Every peer has these built in.
NATIVE = {"h", "x", "rx", "ry", "rz", "p", "u", "cx", "cz", "crx", "rxx", "ryy", "rzz"}
PARAMETER = re.compile(r"([xw])\[(\d+)\]")


@dataclass(frozen=True)
class Gate:
    name: str
    qubits: tuple[int, ...]
    # Python expressions in the vectors x and w, as a peer's user would type them.
    formulas: tuple[str, ...] = ()

    @property
    def per_row(self) -> bool:
        return any("x[" in formula for formula in self.formulas)

    def angles(self, x: Any, w: Any) -> list[Any]:
        return [eval(formula, {"x": x, "w": w, "pi": math.pi}) for formula in self.formulas]


@dataclass(frozen=True)
class Block:
    """Gates to multiply into one matrix on `qubits`. Their own qubits are positions in that tuple."""

    qubits: tuple[int, ...]
    gates: tuple[Gate, ...]


@dataclass(frozen=True)
class Loop:
    """A repeated layer. In repeat r, the body's x is `x[slots["x"][r]]`, and likewise its w."""

    before: list[Gate]
    body: list[Gate]
    slots: dict[str, np.ndarray]
    after: list[Gate]


def gate_list(circuit: QuantumCircuit) -> list[Gate]:
    return _merge_zz(list(_flatten(circuit, range(circuit.num_qubits))))


def _flatten(circuit: QuantumCircuit, wires: Sequence[int]) -> Iterator[Gate]:
    for gate in circuit.data:
        qubits = tuple(wires[circuit.find_bit(qubit).index] for qubit in gate.qubits)
        if gate.name in NATIVE:
            yield Gate(gate.name, qubits, tuple(map(str, gate.params)))
        else:
            yield from _flatten(gate.operation.definition, qubits)


def _merge_zz(gates: list[Gate]) -> list[Gate]:
    """Qiskit spells a ZZ rotation as CX, phase, CX; a peer's user would call the one gate."""
    merged: list[Gate] = []
    for gate in gates:
        merged.append(gate)
        match merged[-3:]:
            case [Gate("cx", pair) as first, Gate("p" | "rz", target, formulas), last]:
                if first == last and target == pair[1:]:
                    merged[-3:] = [Gate("zz_phase", pair, formulas)]
    return merged


def fuse(gates: list[Gate], shared_width: int, row_width: int) -> list[Gate | Block]:
    """Group gates into blocks, of up to `shared_width` qubits if all rows share them and `row_width` if not."""
    fused: list[Gate | Block] = []
    while gates:
        first, *rest = gates
        width = row_width if first.per_row else shared_width
        members, span, blocked, gates = [first], set(first.qubits), set(), []
        for gate in rest:
            fits = gate.per_row == first.per_row and len(span.union(gate.qubits)) <= width
            if fits and blocked.isdisjoint(gate.qubits):
                members.append(gate)
                span.update(gate.qubits)
            else:
                gates.append(gate)
                blocked.update(gate.qubits)
        qubits = tuple(sorted(span))
        local = tuple(replace(gate, qubits=tuple(map(qubits.index, gate.qubits))) for gate in members)
        fused.append(Block(qubits, local) if len(members) > 1 else first)
    return fused


def find_loop(gates: list[Gate]) -> Loop:
    """Find the run of equal layers that covers the most gates, so that JAX compiles its body once."""
    shapes = [(gate.name, gate.qubits, PARAMETER.sub(r"\1", str(gate.formulas))) for gate in gates]

    def repeats(start: int, period: int) -> int:
        count = 1
        while shapes[start + count * period : start + (count + 1) * period] == shapes[start : start + period]:
            count += 1
        return count

    spans = ((start, period) for start in range(len(gates)) for period in range(1, (len(gates) - start) // 2 + 1))
    start, period = max(spans, key=lambda span: (repeats(*span) - 1) * span[1])
    end = start + period * repeats(start, period)
    layers = [_renumber(gates[first : first + period]) for first in range(start, end, period)]
    slots = {vector: np.array([used[vector] for _, used in layers], dtype=int) for vector in "xw"}
    return Loop(gates[:start], layers[0][0], slots, gates[end:])


def _renumber(layer: list[Gate]) -> tuple[list[Gate], dict[str, list[int]]]:
    used: dict[str, list[int]] = {"x": [], "w": []}

    def next_slot(match: re.Match[str]) -> str:
        used[match[1]].append(int(match[2]))
        return f"{match[1]}[{len(used[match[1]]) - 1}]"

    body = [replace(gate, formulas=tuple(PARAMETER.sub(next_slot, text) for text in gate.formulas)) for gate in layer]
    return body, used

"""Compiles a circuit, noisy or with recycled qubits, to passes over a density matrix.

The matrix is held as its 4^n Pauli expectations, which are real, and on which gates and channels are sparse real
maps. A Pauli string's index is its X mask above its Z mask. Noise cannot be undone stably, so the backward passes do
not uncompute: they recompute each stretch of the circuit from a checkpoint.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from qiskit.circuit.library import CXGate
from qiskit.quantum_info import PTM

from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.kernels.tables import ONE, Function, Kind, Pass, Term
from qhealth.quantum.engine.layers import Frame
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Array, Channel, Circuit, Cnot, Operation
from qhealth.quantum.engine.program import check_memory
from qhealth.quantum.engine.recycling import Schedule
from qhealth.quantum.engine.tape import Tape
from qhealth.quantum.engine.vector import StateVector, allocate_scratch

# Smaller entries are rounding errors, such as cos(pi/2).
_NEGLIGIBLE = 1e-15
# A stretch between checkpoints may be as long as fits in this many vectors, which is about a core's cache.
_CACHED_VECTORS = 1 << 13


class Map(NamedTuple):
    """The Pauli transfer matrix sum(registers[k] * matrices[k]), with its first qubit varying fastest."""

    qubits: tuple[int, ...]
    registers: tuple[int, ...]
    matrices: Array

    @property
    def cost(self) -> float:
        return int(np.count_nonzero(np.abs(self.matrices) > _NEGLIGIBLE)) / len(self.matrices[0])


def check_density_fits(n_qubits: int, copies: int = 4) -> None:
    check_memory(copies << 2 * n_qubits, f"With noise, a density matrix of {n_qubits} qubits")


def assemble(circuit: Circuit, schedule: Schedule, n_outputs: int) -> Assembler:
    n, size = schedule.n_qubits, 4**schedule.n_qubits
    assembler = Assembler(circuit.tape, n_outputs)
    maps: list[Map] = []
    # By the number of maps that come before them.
    readouts: defaultdict[int, list[Term]] = defaultdict(list)
    for operations, terms in schedule.legs:
        maps += _fuse(_as_map(operation, assembler.tape) for operation in operations)
        readouts[len(maps)] += [Term(term.output, ONE, term.coefficient, source=term.x << n | term.z) for term in terms]
    stretch = max(1, math.isqrt(len(maps)), min(len(maps), _CACHED_VECTORS // size))
    starts = range(0, max(1, len(maps)), stretch)
    check_density_fits(n, len(starts) + stretch + 3)
    costates = [assembler.allocate(size) for _ in range(2)]
    scratch = [assembler.allocate(size) for _ in range(max(2, stretch - 1))]
    pure = StateVector(assembler, n, circuit.amplitudes, allocate_scratch(assembler, n)) if circuit.amplitudes else None
    checkpoints = {start: assembler.allocate(size) for start in starts}

    if pure is None:
        assembler.forward += [
            Pass(Kind.CLEAR, checkpoints[0], inner=size),
            Pass(Kind.FILL_ONES, checkpoints[0], inner=1 << n),
        ]
    else:
        strings = (PauliTerm(x << n | z, x, z, 1.0) for x in range(1 << n) for z in range(1 << n))
        assembler.forward.append(Pass(Kind.CLEAR, checkpoints[0], inner=size))
        pure.measure(map(Frame(n).term, strings), checkpoints[0])

    adding = assembler.with_walk(Pass(Kind.MIX, variant=1), ())

    def read(after: int, state: int) -> list[Pass]:
        return [assembler.with_terms(adding._replace(state=state), readouts[after])] if readouts[after] else []

    def unread(after: int) -> list[Pass]:
        sweep = adding._replace(result=costates[0])
        return [assembler.with_terms(sweep, _transposed(readouts[after]))] if readouts[after] else []

    passes = [_passes(assembler, n, fused) for fused in maps]
    state = checkpoints[0]
    assembler.forward += [Pass(Kind.CLEAR, inner=n_outputs), *read(0, state)]
    for k, (forward, _, _) in enumerate(passes):
        result = checkpoints.get(k + 1, scratch[k % 2])
        assembler.forward += [forward._replace(state=state, result=result), *read(k + 1, result)]
        state = result

    assembler.backward += [Pass(Kind.CLEAR, costates[0], inner=size), *unread(len(maps))]
    for start in reversed(starts):
        steps = passes[start : start + stretch]
        states = [checkpoints[start], *scratch][: len(steps)]
        for (forward, _, _), state, result in zip(steps, states, states[1:], strict=False):
            assembler.backward.append(forward._replace(state=state, result=result))
        for k, (_, transposed, gradient) in reversed(list(enumerate(steps))):
            assembler.backward.append(gradient._replace(state=states[k], costate=costates[0]))
            assembler.backward.append(transposed._replace(state=costates[0], result=costates[1]))
            costates.reverse()
            assembler.backward += unread(start + k)
    if pure is not None:
        assembler.backward += pure.backward_passes(costates[0])
    assembler.kept = range(checkpoints[0] if pure is None else pure.state, checkpoints[starts[-1]] + size)
    return assembler


def _as_map(operation: Operation, tape: Tape) -> Map:
    if isinstance(operation, Channel):
        return Map(operation.qubits, (ONE,), operation.matrix[None])
    if isinstance(operation, Cnot):
        return Map(operation.qubits, (ONE,), _cnot_matrix()[None])
    axis, i, j = (1 + (operation.axis + k) % 3 for k in range(3))
    fixed, cos, sin = parts = np.zeros((3, 4, 4))
    fixed[0, 0] = fixed[axis, axis] = cos[i, i] = cos[j, j] = sin[j, i] = 1
    sin[i, j] = -1
    angle = operation.angle
    if angle.is_constant:
        return Map(
            operation.qubits, (ONE,), (fixed + math.cos(angle.offset) * cos + math.sin(angle.offset) * sin)[None]
        )
    registers = (ONE, tape.apply(Function.COS, angle).register, tape.apply(Function.SIN, angle).register)
    return Map(operation.qubits, registers, parts)


@cache
def _cnot_matrix() -> Array:
    matrix: Array = PTM(CXGate()).data.real
    return matrix


def _fuse(maps: Iterable[Map]) -> list[Map]:
    """Multiply each map into the last one that shares a qubit with it, where the product is no more work."""
    fused: list[Map] = []
    last_on: dict[int, int] = {}
    for later in maps:
        place = max(last_on.get(qubit, -1) for qubit in later.qubits)
        product = _product(later, fused[place]) if place >= 0 else None
        if product is not None and product.cost <= later.cost + fused[place].cost:
            fused[place] = product
        else:
            place = len(fused)
            fused.append(later)
        last_on |= dict.fromkeys(later.qubits, place)
    return fused


def _product(later: Map, earlier: Map) -> Map | None:
    """None if the product would be wider than both, or not linear in the registers."""
    qubits = max(earlier.qubits, later.qubits, key=len)
    if {*earlier.qubits, *later.qubits} != set(qubits) or min(len(later.registers), len(earlier.registers)) > 1:
        return None
    registers = max(earlier.registers, later.registers, key=len)
    return Map(qubits, registers, _widened(later, qubits) @ _widened(earlier, qubits))


def _widened(narrow: Map, qubits: tuple[int, ...]) -> Array:
    if narrow.qubits == qubits:
        return narrow.matrices
    own = _local_indices(tuple(qubits.index(qubit) for qubit in narrow.qubits), len(qubits))
    rest = _local_indices(tuple(k for k, qubit in enumerate(qubits) if qubit not in narrow.qubits), len(qubits))
    widened: Array = narrow.matrices[:, own[:, None], own] * (rest[:, None] == rest)
    return widened


@cache
def _local_indices(places: tuple[int, ...], width: int) -> Array:
    """For each Pauli string on `width` qubits, the index of its part on the qubits at `places`."""
    return np.array([sum((string >> 2 * at & 3) << 2 * k for k, at in enumerate(places)) for string in range(4**width)])


def _passes(assembler: Assembler, n_qubits: int, fused: Map) -> tuple[Pass, Pass, Pass]:
    """The passes that apply a map, apply its transpose, and collect its gradients, all yet to be given their states."""
    indices = [0]
    for qubit in fused.qubits:
        x, z = 1 << n_qubits + qubit, 1 << qubit
        indices = [index | pauli for pauli in (0, x, x | z, z) for index in indices]
    present = np.abs(fused.matrices) > _NEGLIGIBLE
    # The kernel clears no slot that it has no entry for, so empty rows and columns get a zero.
    present[0][np.diag(~(present.any(axis=(0, 1)) & present.any(axis=(0, 2))))] = True
    entries = [
        Term(indices[row], fused.registers[k], float(fused.matrices[k, row, column]), source=indices[column])
        for k, row, column in np.argwhere(present).tolist()
    ]
    others = tuple(1 << bit for bit in range(2 * n_qubits) if bit % n_qubits not in fused.qubits)
    sweep = assembler.with_walk(Pass(Kind.MIX), others)
    return (
        assembler.with_terms(sweep, sorted(entries)),
        assembler.with_terms(sweep, _transposed(entries)),
        assembler.with_terms(
            sweep._replace(kind=Kind.MIX_GRADIENT), (term for term in entries if term.register != ONE)
        ),
    )


def _transposed(entries: Iterable[Term]) -> list[Term]:
    return sorted(term._replace(slot=term.source, source=term.slot) for term in entries)

"""Compiles a noiseless circuit to passes over a state vector.

Gradients come from the adjoint method: the passes run again in reverse, uncomputing the state beside a costate, so
memory does not grow with depth. Every pass covers only the support, the subspace of indices that the gates so far can
have reached, which makes a circuit's first layer nearly free.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from qhealth.quantum.engine import gf2, layers
from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.kernels.tables import IDENTITY, ZERO, Function, Kind, Pass, Term
from qhealth.quantum.engine.layers import Factor, Frame, Layer, Qubit
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Array, Axis, Circuit
from qhealth.quantum.engine.program import Batch, Program, check_memory
from qhealth.quantum.engine.tape import Value

_INVERSE = {Kind.TURN: Kind.UNTURN, Kind.TURN_TWO: Kind.UNTURN_TWO, Kind.PHASE: Kind.UNPHASE, Kind.LOAD: Kind.UNLOAD}

# Rough costs in cycles, for choosing between equivalent passes.
_PASS_COST = 40
_AMPLITUDE_COST = 3
_SLOT_COST = 16
_COMPLEX_TURN_SURCHARGE = 2

_STATE_BYTES_AT_ONCE = 16 << 20


def check_state_fits(n_qubits: int) -> None:
    check_memory(5 << n_qubits, f"A state of {n_qubits} qubits")


def compile_expectations(circuit: Circuit, observed: Sequence[PauliTerm], n_outputs: int) -> Program:
    rotations, frame = layers.remove_cnots(circuit.n_qubits, circuit.operations)
    assembler = Assembler(circuit.tape, n_outputs)
    vector = StateVector(assembler, circuit)
    vector.evolve(layers.fuse(layers.drop_unseen(rotations, frame, observed)))
    vector.measure(observed, frame, 0, n_outputs)
    assembler.backward += vector.backward_passes(0)
    return assembler.link(vector.state, vector.size)


class States:
    """The final states of a circuit, with their global phase, in Qiskit's order."""

    def __init__(self, circuit: Circuit) -> None:
        rotations, frame = layers.remove_cnots(circuit.n_qubits, circuit.operations)
        fused = layers.fuse(rotations)
        fused[0].phases[0] = [angle.times(-2) for angle in circuit.phases]
        assembler = Assembler(circuit.tape, 0)
        vector = StateVector(assembler, circuit)
        vector.evolve(fused)
        self._program = assembler.link(vector.state, vector.size)
        self._flips = [qubit.flip for qubit in frame.qubits]

    def __call__(self, batch: Batch) -> Array:
        places = np.zeros(1, np.intp)
        for flip in self._flips:
            places = np.concatenate([places, places ^ flip])
        states = np.empty((len(batch.inputs), len(places)), np.result_type(batch.inputs, np.complex64))
        step = 32 * max(1, _STATE_BYTES_AT_ONCE // (32 * len(places) * states.itemsize))
        for rows, part in batch.pieces(step):
            memory = self._program.final_memory(part)
            blocks, _, lanes = memory.shape
            by_row = np.moveaxis(memory.reshape(blocks, -1, 2, lanes).take(places, axis=1), 3, 1)
            states[rows].view(memory.dtype)[:] = by_row.reshape(blocks * lanes, -1)[: len(part.inputs)]
        return states


class StateVector:
    """Adds to an assembler the passes that prepare, evolve and measure one state."""

    def __init__(self, assembler: Assembler, circuit: Circuit) -> None:
        self._assembler = assembler
        self.size = 2 << circuit.n_qubits
        self._costate, self._table = assembler.allocate(self.size), assembler.allocate(self.size // 2)
        self.state = assembler.allocate(self.size)
        self._support = gf2.span(circuit.amplitudes)
        self._reversible: list[Pass] = []
        self._measurements: list[Pass] = []

        assembler.forward.append(Pass(Kind.CLEAR, self.state, inner=self.size))
        if circuit.amplitudes:
            terms = (Term(2 * index, *value) for index, value in circuit.amplitudes.items())
            self._add(assembler.with_terms(self._pass(Kind.LOAD)._replace(variant=True), terms))
        else:
            assembler.forward.append(Pass(Kind.FILL_ONES, self.state))

    def evolve(self, fused: Sequence[Layer]) -> None:
        for layer, following in pairwise([*fused, Layer()]):
            self._absorb_phases(layer, following)
            self._add_turns(layer.turns)
            terms = [(parity, Term(0, *angle)) for parity, angles in layer.phases.items() for angle in _summed(angles)]
            for sweep in self._parity_passes(self._pass(Kind.PHASE), terms):
                self._add(sweep)

    def measure(self, observed: Iterable[PauliTerm], frame: Frame, result: int, n_results: int) -> None:
        groups = defaultdict(list)
        for term in observed:
            # Y is iXZ. The powers of i leave a sign, and pick the real or imaginary part of the sum over amplitudes.
            n_y = (term.x & term.z).bit_count()
            scale = -term.coefficient if n_y % 4 in (1, 2) else term.coefficient
            groups[frame.flip(term.x), n_y % 2].append((frame.parity(term.z), Term(0, term.output, scale)))
        for (flip, imaginary), terms in groups.items():
            if not gf2.remainder(self._support, flip):  # Otherwise no amplitude has a partner.
                sweep = self._pass(Kind.MEASURE)._replace(result=result, flip=flip, variant=imaginary)
                self._measurements += self._parity_passes(sweep, terms)
        self._assembler.forward += [Pass(Kind.CLEAR, result, inner=n_results), *self._measurements]

    def backward_passes(self, cotangent: int) -> list[Pass]:
        return [
            Pass(Kind.CLEAR, self._costate, inner=self.size),
            *(sweep._replace(kind=Kind.UNMEASURE, result=cotangent) for sweep in self._measurements),
            *(sweep._replace(kind=_INVERSE[Kind(sweep.kind)]) for sweep in reversed(self._reversible)),
        ]

    def _pass(self, kind: Kind) -> Pass:
        return Pass(kind, self.state, self._costate, self._table)

    def _add(self, sweep: Pass) -> None:
        self._assembler.forward.append(sweep)
        self._reversible.append(sweep)

    def _absorb_phases(self, layer: Layer, following: Layer) -> None:
        """Move one-qubit phases into the turn before or after: always if that is complex, and otherwise if it pays."""
        support = gf2.span((qubit.flip for qubit in layer.turns), self._support)
        hosts = [(owner, qubit) for owner in (layer, following) for qubit in owner.turns]
        for real in False, True:
            chosen = {
                qubit.parity: (owner, qubit)
                for owner, qubit in reversed(hosts)
                if qubit.parity in layer.phases and layers.is_real(owner.turns[qubit]) == real
            }
            if real and chosen:
                saving = _group(support, layer.phases)[0] - _group(support, layer.phases.keys() - chosen.keys())[0]
                if saving <= _COMPLEX_TURN_SURCHARGE * len(chosen) << len(support):
                    return
            for parity, (owner, qubit) in chosen.items():
                factors = [Factor(Axis.Z, angle) for angle in _summed(layer.phases.pop(parity))]
                owner.turns[qubit] = owner.turns[qubit] + factors if owner is layer else factors + owner.turns[qubit]

    def _add_turns(self, turns: dict[Qubit, list[Factor]]) -> None:
        # Real turns pair with real ones, so that at most one of them runs as a complex one.
        qubits = sorted(turns, key=lambda qubit: (layers.is_real(turns[qubit]), qubit.flip))
        odd = len(qubits) % 2
        for pair in [qubits[:1]] * odd + [qubits[k : k + 2] for k in range(odd, len(qubits), 2)]:
            self._support = gf2.span((qubit.flip for qubit in pair), self._support)
            sweep = self._pass(Kind.TURN)._replace(
                flip=pair[0].flip,
                quaternion=self._quaternion(turns[pair[0]]),
                variant=all(layers.is_real(turns[qubit]) for qubit in pair),
            )
            if len(pair) == 2:
                second = self._quaternion(turns[pair[1]])
                sweep = sweep._replace(kind=Kind.TURN_TWO, second_flip=pair[1].flip, second_quaternion=second)
            firsts, _ = gf2.split(self._support, (qubit.parity for qubit in pair))
            self._add(self._assembler.with_walk(sweep, firsts))

    def _quaternion(self, factors: Iterable[Factor]) -> int:
        product = Value(IDENTITY)
        for axis, angle in factors:
            product = self._assembler.tape.apply(Function(Function.ROTATE_X + axis), angle, product)
        return product.register

    def _parity_passes(self, sweep: Pass, terms: Sequence[tuple[int, Term]]) -> Iterator[Pass]:
        for parities in _group(self._support, (parity for parity, _ in terms))[1]:
            inner, outer = gf2.split(self._support, sorted(parities))
            slot = {parity: sum(gf2.dot(parity, v) << k for k, v in enumerate(outer)) for parity in parities}
            placed = (term._replace(slot=slot[parity]) for parity, term in terms if parity in slot)
            yield self._assembler.with_terms(self._assembler.with_walk(sweep, inner, outer), placed)


def _group(support: gf2.Space, parities: Iterable[int]) -> tuple[int, list[list[int]]]:
    """The cheapest way found to share parities among passes, and its cost: more passes have smaller tables."""
    ordered, options = sorted(set(parities)), []
    for least_inner in range(0, max(1, min(len(support), 6)), 2):
        groups: list[list[int]] = []
        inners: list[gf2.Space] = []
        for parity in ordered:
            fits = (
                k for k, inner in enumerate(inners) if len(inner) > least_inner or gf2.is_constant_on(inner, parity)
            )
            k = next(fits, len(groups))
            if k == len(groups):
                groups.append([])
                inners.append(support)
            groups[k].append(parity)
            if not gf2.is_constant_on(inners[k], parity):
                inners[k] = gf2.split(inners[k], [parity])[0]
        size = 1 << len(support)
        cost = sum(_PASS_COST + _AMPLITUDE_COST * size + _SLOT_COST * (size >> len(inner)) for inner in inners)
        options.append((cost, groups))
    return min(options)


def _summed(angles: Iterable[Value]) -> list[Value]:
    """The same sum, with one value for each register."""
    scales: dict[int, float] = defaultdict(float)
    offset = 0.0
    for angle in angles:
        offset += angle.offset
        if not angle.is_constant:
            scales[angle.register] += angle.scale
    # A rotation repeats after 4 pi. Wrapping here, in double precision, keeps a long sum of constants accurate.
    offset = float(np.fmod(offset, 4 * np.pi))
    first, *rest = [Value(register, scale) for register, scale in scales.items()] or [Value(ZERO, 0.0)]
    return [first._replace(offset=offset), *rest]

"""Compiles a noiseless circuit to passes over a state vector.

Gradients come from the adjoint method: the passes run again in reverse, uncomputing the state beside a costate, so
memory does not grow with depth. Every pass covers only the support, the subspace of indices that the gates so far can
have reached, which makes a circuit's first layer nearly free.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from qhealth.quantum.engine import gf2, layers, planning
from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.kernels.tables import Kind, Pass, Term
from qhealth.quantum.engine.layers import Frame, Layer
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Array, Circuit
from qhealth.quantum.engine.planning import Turn
from qhealth.quantum.engine.program import Batch, Program, check_memory

_INVERSE = {Kind.TURN: Kind.UNTURN, Kind.TURN_TWO: Kind.UNTURN_TWO, Kind.PHASE: Kind.UNPHASE, Kind.LOAD: Kind.UNLOAD}

# Sizes of a state, in qubits. A small one fits a core's first cache. A large one is past its second, and so takes
# several turns on one tile before it moves to the next.
_SMALL = 8
_LARGE = 13
_TILE = 11
_PAIRS_PER_TILE = 4
# Each tile is a row of the program, so past 2 to this power it is the tiles that grow.
_MOST_TILES = 6

_STATE_BYTES_AT_ONCE = 16 << 20


def check_state_fits(n_qubits: int) -> None:
    check_memory(6 << n_qubits, f"A state of {n_qubits} qubits")


def compile_expectations(circuit: Circuit, observed: Sequence[PauliTerm], n_outputs: int) -> Program:
    rotations, frame = layers.remove_cnots(circuit.n_qubits, circuit.operations)
    assembler = Assembler(circuit.tape, n_outputs)
    vector = StateVector(assembler, circuit)
    fused = layers.fuse(layers.drop_unseen(rotations, frame, observed))
    vector.evolve(fused, gf2.span(frame.flip(term.x) for term in observed))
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
        self._costate, self._table = assembler.allocate(self.size), assembler.allocate(self.size)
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

    def evolve(self, fused: Sequence[Layer], observed_flips: gf2.Space | None = None) -> None:
        for phases, turns in planning.plan(fused, self._support, observed_flips, self._assembler.tape):
            terms = [(parity, Term(0, *angle)) for parity in phases for angle in planning.summed(phases[parity])]
            for sweep in self._parity_passes(self._pass(Kind.PHASE), terms):
                self._add(sweep)
            self._add_turns(turns)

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

    def _add_turns(self, turns: Iterable[Turn]) -> None:
        ordered = sorted(turns)  # By form, so that few turns have to run in their partner's costlier one.
        odd = len(ordered) % 2
        pairs = [ordered[:1]] * odd + [ordered[k : k + 2] for k in range(odd, len(ordered), 2)]
        together = _PAIRS_PER_TILE if len(self._support) >= _LARGE else 1
        for first in range(0, len(pairs), together):
            group = pairs[first : first + together]
            qubits = [turn.qubit for pair in group for turn in pair]
            self._support = gf2.span((qubit.flip for qubit in qubits), self._support)
            untouched, _ = gf2.split(self._support, (qubit.parity for qubit in qubits))
            inside = max(_TILE - len(qubits), len(untouched) - _MOST_TILES) if len(group) > 1 else len(untouched)
            tile = gf2.span((qubit.flip for qubit in qubits), untouched[:inside])
            sweeps = [self._turn_pass(pair, tile) for pair in group]
            for start in gf2.members(untouched[inside:]):
                for sweep in sweeps:
                    self._add(sweep._replace(start=start))

    def _turn_pass(self, pair: Sequence[Turn], tile: gf2.Space) -> Pass:
        first, last = pair[0], pair[-1]
        sweep = self._pass(Kind.TURN_TWO if len(pair) == 2 else Kind.TURN)._replace(
            flip=first.qubit.flip,
            second_flip=last.qubit.flip,
            quaternion=first.quaternion,
            second_quaternion=last.quaternion,
            variant=last.form,
        )
        return self._assembler.with_walk(sweep, gf2.split(tile, (turn.qubit.parity for turn in pair))[0])

    def _parity_passes(self, sweep: Pass, terms: Sequence[tuple[int, Term]]) -> Iterator[Pass]:
        for parities in planning.group_parities(self._support, (parity for parity, _ in terms))[1]:
            inner, outer = gf2.split(self._support, sorted(parities))
            slot = {parity: sum(gf2.dot(parity, v) << k for k, v in enumerate(outer)) for parity in parities}
            placed = (term._replace(slot=slot[parity]) for parity, term in terms if parity in slot)
            # Finishing one slot before the next would stride across the whole state, which only a small one allows.
            near = (
                sum(vector < max(outer, default=0) for vector in inner) if len(self._support) > _SMALL else len(inner)
            )
            yield self._assembler.with_terms(
                self._assembler.with_walk(sweep, inner[:near], outer, inner[near:]), placed
            )

"""Writes the passes over one state vector.

Gradients come from the adjoint method: the passes run again in reverse, uncomputing the state beside a costate, so
memory does not grow with depth. Every pass covers only the support, the subspace of indices that the gates so far can
have reached, which makes a circuit's first layer nearly free.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from qhealth.quantum.engine import gf2, planning
from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.kernels.tables import Kind, Pass, Term
from qhealth.quantum.engine.layers import Frame, FramedTerm, Layer
from qhealth.quantum.engine.planning import Turn
from qhealth.quantum.engine.tape import Value

_INVERSE = {
    Kind.GROW: Kind.UNGROW,
    Kind.TURN: Kind.UNTURN,
    Kind.TURN_TWO: Kind.UNTURN_TWO,
    Kind.TURN_LANES: Kind.UNTURN_LANES,
    Kind.PHASE: Kind.UNPHASE,
    Kind.LOAD: Kind.UNLOAD,
}

# Sizes of a state, in qubits. A small one fits a core's first cache. A large one is past its second, and so takes
# several turns on one tile before it moves to the next.
_SMALL = 8
_LARGE = 13
_TILE = 11
_PAIRS_PER_TILE = 4
# Each tile is a row of the program, so past 2 to this power it is the tiles that grow.
_MOST_TILES = 6


def allocate_scratch(assembler: Assembler, n_qubits: int) -> tuple[int, int]:
    """A costate and a table, which states of up to this size can use in turn."""
    return assembler.allocate(2 << n_qubits), assembler.allocate(2 << n_qubits)


class StateVector:
    """Adds to an assembler the passes that prepare, evolve and measure one state."""

    def __init__(
        self, assembler: Assembler, n_qubits: int, amplitudes: dict[int, Value], scratch: tuple[int, int]
    ) -> None:
        self._assembler = assembler
        self.size = 2 << n_qubits
        self._costate, self._table = scratch
        self.state = assembler.allocate(self.size)
        self._support = gf2.span(amplitudes)
        self._reversible: list[Pass] = []
        self._measurements: list[Pass] = []

        self._clearing = len(assembler.forward)
        assembler.forward.append(Pass(Kind.CLEAR, self.state, inner=2))
        if amplitudes:
            self._start_from_zeros()
            terms = (Term(2 * index, *value) for index, value in amplitudes.items())
            self._add(assembler.with_terms(self._pass(Kind.LOAD)._replace(variant=True), terms))
        else:
            assembler.forward.append(Pass(Kind.FILL_ONES, self.state))

    def evolve(self, fused: Sequence[Layer], observed_flips: gf2.Space | None = None) -> None:
        for phases, turns in planning.plan(fused, self._support, observed_flips, self._assembler.tape):
            terms = [(parity, Term(0, *angle)) for parity in phases for angle in planning.summed(phases[parity])]
            for sweep in self._parity_passes(self._pass(Kind.PHASE), terms):
                self._add(sweep)
            self._add_turns(turns)

    def measure(self, observed: Iterable[FramedTerm], result: int) -> None:
        """Add the terms to the outputs that start at `result`."""
        groups = defaultdict(list)
        for term in observed:
            groups[term.flip, term.imaginary].append((term.parity, Term(0, term.output, term.scale)))
        for (flip, imaginary), terms in groups.items():
            sweep = self._flipping(Kind.MEASURE, flip)._replace(result=result, variant=imaginary)
            if not gf2.remainder(self._support, sweep.flip):  # Otherwise no amplitude has a partner.
                self._measurements += self._parity_passes(sweep, terms)
        self._assembler.forward += self._measurements

    def gather(self, frame: Frame) -> None:
        """Copy the amplitudes to the outputs."""
        self._start_from_zeros()
        in_order = tuple(qubit.flip for qubit in frame.qubits)
        self._assembler.forward.append(self._assembler.with_walk(self._pass(Kind.GATHER), in_order))

    def backward_passes(self, cotangent: int) -> list[Pass]:
        unmeasure = [
            sweep._replace(kind=Kind.UNMEASURE, result=cotangent, overwrite=k == 0)
            for k, sweep in enumerate(self._measurements)
        ]
        undo = [sweep._replace(kind=_INVERSE[Kind(sweep.kind)]) for sweep in reversed(self._reversible)]
        return unmeasure + undo if unmeasure else []

    def _start_from_zeros(self) -> None:
        """For a pass that reads outside the support so far, where there would otherwise be leftovers."""
        self._assembler.forward[self._clearing] = Pass(Kind.CLEAR, self.state, inner=self.size)

    def _reach(self, flips: Sequence[int]) -> None:
        """Take into the support what a pass is about to read."""
        if any(gf2.remainder(self._support, flip) for flip in flips):
            self._start_from_zeros()
        self._support = gf2.span(flips, self._support)

    def _pass(self, kind: Kind) -> Pass:
        return Pass(kind, self.state, self._costate, self._table)

    def _flipping(self, kind: Kind, flip: int) -> Pass:
        return self._pass(kind)._replace(flip=flip)

    def _add(self, sweep: Pass) -> None:
        self._assembler.forward.append(sweep)
        self._reversible.append(sweep)

    def _add_turns(self, turns: Sequence[Turn]) -> None:
        """A layer's turns commute, so those that double the support go last."""
        fresh = [turn for turn in turns if gf2.is_constant_on(self._support, turn.qubit.parity)]
        self._add_pairs([turn for turn in turns if turn not in fresh])
        for _, (flip, _), quaternion in sorted(fresh, key=lambda turn: turn.qubit):
            sweep = self._pass(Kind.GROW)._replace(flip=flip, quaternion=quaternion)
            self._add(self._assembler.with_walk(sweep, self._support))
            self._support = gf2.span([flip], self._support)

    def _add_pairs(self, turns: Sequence[Turn]) -> None:
        ordered = sorted(turns)  # By form, so that few turns have to run in their partner's costlier one.
        odd = len(ordered) % 2
        pairs = [ordered[:1]] * odd + [ordered[k : k + 2] for k in range(odd, len(ordered), 2)]
        together = _PAIRS_PER_TILE if len(self._support) >= _LARGE else 1
        for first in range(0, len(pairs), together):
            self._add_tiles(pairs[first : first + together])

    def _add_tiles(self, pairs: Sequence[Sequence[Turn]]) -> None:
        """A tile holds every setting of the turned qubits, and of as many others as fit. One pair needs no tiles."""
        qubits = [turn.qubit for pair in pairs for turn in pair]
        self._reach([qubit.flip for qubit in qubits])
        others, _ = gf2.split(self._support, (qubit.parity for qubit in qubits))
        inside = max(_TILE - len(qubits), len(others) - _MOST_TILES) if len(pairs) > 1 else len(others)
        tile = gf2.span((qubit.flip for qubit in qubits), others[:inside])
        sweeps = [self._turn_pass(pair, tile) for pair in pairs]
        for start in gf2.members(others[inside:]):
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
            slot = {parity: gf2.parities(parity, outer) for parity in parities}
            placed = (term._replace(slot=slot[parity]) for parity, term in terms if parity in slot)
            # Finishing one slot before the next would stride across the whole state, which only a small one allows.
            is_small = len(self._support) <= _SMALL
            near = sum(is_small or vector < max(outer, default=0) for vector in inner)
            walked = self._assembler.with_walk(sweep, inner[:near], outer, inner[near:])
            yield self._assembler.with_terms(walked, placed)

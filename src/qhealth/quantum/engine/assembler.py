"""Gathers the tape and the passes of a circuit, and lays them out as the one table that the kernels read."""

import struct
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import xor
from typing import Any

import numpy as np

from qhealth.quantum.engine.gf2 import Space
from qhealth.quantum.engine.kernels.tables import Form, Header, Kind, Pass, Step, Term
from qhealth.quantum.engine.program import Program
from qhealth.quantum.engine.tape import Tape, Uses

# Arrays a power of two apart would compete for the same cache sets.
_PADDING = 10


class Assembler:
    def __init__(self, tape: Tape, n_outputs: int, lane_bits: int = 0) -> None:
        """With `lane_bits`, the passes are for one row on all the lanes, as `spread` lays it out."""
        self.tape = tape.copy()
        self.lane_bits = lane_bits
        self.n_outputs = n_outputs
        self.arena_size = n_outputs
        self.forward: list[Pass] = []
        self.backward: list[Pass] = []
        # The part of the arena that the backward passes need from the forward ones.
        self.kept = range(0)
        self._terms: list[Term] = []
        self._walks: list[int] = []
        self._walk_of: dict[Space, int] = {}

    def allocate(self, vectors: int) -> int:
        start = self.arena_size
        self.arena_size += vectors + _PADDING
        return start

    def with_terms(self, sweep: Pass, terms: Iterable[Term]) -> Pass:
        first = len(self._terms)
        self._terms += terms
        return sweep._replace(first_term=first, last_term=len(self._terms))

    def with_walk(self, sweep: Pass, inner: Space, outer: Space = (), rounds: Space = ()) -> Pass:
        """Make a pass visit every sum of the given vectors, those of `inner` varying fastest."""
        basis = inner + outer + rounds
        if basis not in self._walk_of:
            self._walk_of[basis] = len(self._walks)
            self._walks += [*accumulate(basis, xor), 0]
        return sweep._replace(
            walk=self._walk_of[basis], inner=1 << len(inner), outer=1 << len(outer), rounds=1 << len(rounds)
        )

    def cycles(self) -> int:
        """Roughly what the forward direction takes for one block of rows."""
        _, from_inputs, mixed = self.tape.parts()
        return 20 * (len(from_inputs) + len(mixed)) + sum(_cycles(sweep) for sweep in self.forward)

    def link(self) -> Program:
        uses = [self._gradients_from(sweep) for sweep in self.backward]
        backward = self.backward[: max((k + 1 for k, use in enumerate(uses) if use), default=0)]
        for_weights = max((k + 1 for k, use in enumerate(uses) if use & Uses.WEIGHTS), default=0)
        shared, from_inputs, mixed = self.tape.parts()
        steps, passes = shared + from_inputs + mixed, self.forward + backward
        tables = [_pack(Step, steps), _pack(Pass, passes), _pack(Term, self._terms), np.array(self._walks, np.int64)]
        offsets = list(accumulate((len(table) for table in tables), initial=len(Header._fields)))
        header = Header(
            steps=offsets[0],
            passes=offsets[1],
            terms=offsets[2],
            walks=offsets[3],
            n_weights=self.tape.n_weights,
            n_inputs=self.tape.n_inputs,
            n_outputs=self.n_outputs,
            n_registers=len(self.tape.uses),
            arena_size=self.arena_size,
            first_input_step=len(shared),
            first_mixed_step=len(shared) + len(from_inputs),
            n_steps=len(steps),
            first_backward_pass=len(self.forward),
            last_weight_pass=len(self.forward) + for_weights,
            n_passes=len(passes),
            kept_start=self.kept.start,
            kept_size=len(self.kept),
        )
        return Program(header, np.concatenate([_pack(Header, [header]), *tables]), self.cycles(), self.lane_bits > 0)

    def _gradients_from(self, sweep: Pass) -> Uses:
        registers = [sweep.quaternion, sweep.second_quaternion]
        if sweep.kind in (Kind.UNPHASE, Kind.UNLOAD, Kind.MIX_GRADIENT):
            registers = [term.register for term in self._terms[sweep.first_term : sweep.last_term]]
        return Uses(sum({int(self.tape.uses[register]) & use for register in registers for use in (1, 2)}))


def cheapest(options: Iterable[Assembler]) -> Program:
    return min(options, key=Assembler.cycles).link()


def _cycles(sweep: Pass) -> int:
    visits, terms = sweep.inner * sweep.outer * sweep.rounds, sweep.last_term - sweep.first_term
    match sweep.kind:
        case Kind.GROW:
            return 20 + visits * 6
        case Kind.TURN:
            return 20 + visits * (9 if sweep.variant == Form.COMPLEX else 6)
        case Kind.TURN_LANES:
            return 20 + visits * (12 if sweep.variant == Form.COMPLEX else 9)
        case Kind.TURN_TWO:
            return 20 + visits * (32 if sweep.variant == Form.COMPLEX else 18)
        case Kind.PHASE | Kind.MEASURE:
            return 40 + 4 * visits + 16 * sweep.outer + 4 * terms
        case Kind.MIX:
            return (visits + 5) * terms
    return visits + 4 * terms


def _pack(row: Any, rows: Sequence[tuple[float, ...]]) -> Any:
    layout = struct.Struct("".join("d" if kind is float else "q" for kind in row.__annotations__.values()))
    return np.frombuffer(b"".join(layout.pack(*fields) for fields in rows), np.int64)

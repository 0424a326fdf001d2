"""Spreads one state over all the lanes, for calls with few rows and for states too large to take a row to each lane.

The low bits of an amplitude's index pick its lane, and the others its vector. Every lane has the same angles, so each
runs the circuit on its own slice of the state. The low bits of a parity only give some lanes a minus sign. Those of a
flip put the partners in other lanes, which takes a slower pass.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

from qhealth.quantum.engine import gf2, layers
from qhealth.quantum.engine.assembler import Assembler
from qhealth.quantum.engine.cones import Part
from qhealth.quantum.engine.kernels.tables import ONE, Function, Kind, Pass, Term
from qhealth.quantum.engine.layers import Qubit
from qhealth.quantum.engine.operations import Axis
from qhealth.quantum.engine.planning import Turn
from qhealth.quantum.engine.tape import Value, constant
from qhealth.quantum.engine.vector import StateVector


def best_lanes_lowest(part: Part, lane_bits: int) -> Part:
    """Reorder the bits of a state's index, so that the least work has to cross lanes."""
    work: Counter[int] = Counter()  # By flip.
    support: gf2.Space = ()
    for stage in layers.stages(part.rotations):
        flips = {rotation.qubit.flip for rotation in stage if rotation.factor.axis != Axis.Z}
        support = gf2.span(flips, support)
        work.update(dict.fromkeys(flips, 1 << len(support)))
    order = list(range(part.n_qubits))
    for k in range(min(lane_bits, part.n_qubits)):
        order[k:] = sorted(order[k:], key=lambda bit: sum(size for flip, size in work.items() if flip >> bit & 1))
        work = Counter({flip: size for flip, size in work.items() if not flip >> order[k] & 1})
    place = {bit: k for k, bit in enumerate(order)}
    qubits = {rotation.qubit for rotation in part.rotations}
    moved = {qubit: Qubit(gf2.moved(qubit.flip, place), gf2.moved(qubit.parity, place)) for qubit in qubits}
    return part._replace(
        rotations=[rotation._replace(qubit=moved[rotation.qubit]) for rotation in part.rotations],
        terms=[t._replace(flip=gf2.moved(t.flip, place), parity=gf2.moved(t.parity, place)) for t in part.terms],
    )


class SpreadVector(StateVector):
    """A state that starts in |0>. Its size and support count vectors, and the masks that it is given amplitudes."""

    def __init__(self, assembler: Assembler, n_qubits: int, scratch: tuple[int, int]) -> None:
        self._lane_bits = assembler.lane_bits
        super().__init__(assembler, max(0, n_qubits - self._lane_bits), {}, scratch)
        halves = (self._signs(1 << bit)._replace(scale=0.5, offset=0.5) for bit in range(self._lane_bits))
        only_first_lane = reduce(assembler.tape.multiply, halves)
        assembler.forward.append(assembler.with_terms(self._pass(Kind.LOAD), [Term(0, *only_first_lane)]))

    def _flipping(self, kind: Kind, flip: int) -> Pass:
        of_vectors, of_lanes = divmod(flip, 1 << self._lane_bits)
        return self._pass(kind)._replace(flip=of_vectors, lane_flip=of_lanes)

    def _parity_passes(self, sweep: Pass, terms: Sequence[tuple[int, Term]]) -> Iterator[Pass]:
        signed = []
        for parity, term in terms:
            signs = self._signs(parity)
            if sweep.kind == Kind.MEASURE:
                term = term._replace(source=signs.register)
            elif signs != Value(ONE):
                term = Term(0, *self._assembler.tape.multiply(Value(term.register, term.scale, term.offset), signs))
            signed.append((parity >> self._lane_bits, term))
        return super()._parity_passes(sweep, signed)

    def _add_turns(self, turns: Sequence[Turn]) -> None:
        within_lanes = []
        for form, (flip, parity), quaternion in turns:
            sweep = self._flipping(Kind.TURN_LANES, flip)._replace(variant=form)
            qubit, signs = Qubit(sweep.flip, parity >> self._lane_bits), self._signs(parity)
            if sweep.lane_flip:
                self._add_across_lanes(sweep, qubit, quaternion, signs)
            else:
                within_lanes.append(Turn(form, qubit, self._mirrored(quaternion, signs)))
        super()._add_turns(within_lanes)

    def _add_across_lanes(self, sweep: Pass, qubit: Qubit, quaternion: int, signs: Value) -> None:
        """Visit one vector of each pair. If the two have the same parity, the odd pairs take a pass of their own."""
        self._reach([qubit.flip])
        tells_apart = qubit.parity if gf2.dot(qubit.parity, qubit.flip) else qubit.flip & -qubit.flip
        even, odd = gf2.split(gf2.split(self._support, [tells_apart])[0], [qubit.parity])
        for start in gf2.members(odd):
            gate = self._mirrored(quaternion, signs.times(-1) if start else signs)
            self._add(self._assembler.with_walk(sweep._replace(start=start, quaternion=gate), even))

    def _signs(self, parity: int) -> Value:
        """-1 in the lanes where the low bits of `parity` are odd, and 1 in the others."""
        tape, bits = self._assembler.tape, gf2.bits(parity % (1 << self._lane_bits))
        each = [tape.apply(Function.LANE_SIGN, constant(1 << bit)) for bit in bits]
        return reduce(tape.multiply, each) if each else Value(ONE)

    def _mirrored(self, quaternion: int, signs: Value) -> int:
        if signs == Value(ONE):
            return quaternion
        return self._assembler.tape.apply(Function.MIRROR, signs, Value(quaternion)).register

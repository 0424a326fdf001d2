"""Compiles a noiseless circuit to passes over state vectors, in each of the ways that may be cheapest."""

from collections.abc import Sequence

from qhealth.quantum.engine import cones, gf2, layers
from qhealth.quantum.engine.assembler import Assembler, cheapest
from qhealth.quantum.engine.cones import Part
from qhealth.quantum.engine.kernels.tables import Kind, Pass
from qhealth.quantum.engine.layers import FramedRotation, Layer
from qhealth.quantum.engine.observables import PauliTerm
from qhealth.quantum.engine.operations import Circuit
from qhealth.quantum.engine.program import Program, check_memory
from qhealth.quantum.engine.spread import SpreadVector, best_lanes_lowest
from qhealth.quantum.engine.vector import StateVector, allocate_scratch


def check_state_fits(n_qubits: int) -> None:
    check_memory(6 << n_qubits, f"A state of {n_qubits} qubits")


def options(circuit: Circuit, observed: Sequence[PauliTerm], n_outputs: int, lane_bits: int = 0) -> list[Assembler]:
    """Ways to compute the expectations: with a row in each lane, or with each state spread over 2^lane_bits lanes."""
    rotations, frame = layers.remove_cnots(circuit.n_qubits, circuit.operations)

    def assemble(parts: Sequence[Part], staged: bool) -> Assembler:
        assembler = Assembler(circuit.tape, n_outputs, lane_bits)
        assembler.forward.append(Pass(Kind.CLEAR, inner=n_outputs))
        scratch = allocate_scratch(assembler, max(lane_bits, *(part.n_qubits for part in parts)) - lane_bits)
        first_state = assembler.arena_size
        for part in parts:
            vector = (
                SpreadVector(assembler, part.n_qubits, scratch)
                if lane_bits
                else StateVector(assembler, part.n_qubits, part.amplitudes, scratch)
            )
            vector.evolve(_fuse(part.rotations, staged), gf2.span(term.flip for term in part.terms))
            vector.measure(part.terms, 0)
            assembler.backward += vector.backward_passes(0)
            assembler.kept = range(first_state, vector.state + vector.size)
        return assembler

    partitions = cones.partitions(circuit, rotations, [frame.term(term) for term in observed])
    if lane_bits:
        partitions = [[best_lanes_lowest(part, lane_bits) for part in parts] for parts in partitions]
    return [assemble(parts, staged) for parts in partitions for staged in (False, True)]


def compile_states(circuit: Circuit) -> Program:
    """The outputs are the real and imaginary part of each final amplitude, in Qiskit's order and with its phase."""
    n = circuit.n_qubits
    check_state_fits(n)
    rotations, frame = layers.remove_cnots(n, circuit.operations)

    def assemble(staged: bool) -> Assembler:
        assembler = Assembler(circuit.tape, 2 << n)
        vector = StateVector(assembler, n, circuit.amplitudes, allocate_scratch(assembler, n))
        vector.evolve([Layer(phases={0: [angle.times(-2) for angle in circuit.phases]}), *_fuse(rotations, staged)])
        vector.gather(frame)
        return assembler

    return cheapest(assemble(staged) for staged in (False, True))


def _fuse(rotations: Sequence[FramedRotation], staged: bool) -> list[Layer]:
    """Stages shrink the state but break up layers, so it is worth trying with and without them."""
    return [layer for stage in (layers.stages(rotations) if staged else [rotations]) for layer in layers.fuse(stage)]

"""Passes that weigh each amplitude by a sum of parities of its index: runs of diagonal gates, and Pauli observables.

Terms that span r parities take only 2^r distinct values. A Walsh-Hadamard transform turns the terms into a table of
those, and turns a table of sums over amplitudes back into one sum for each term. A pass visits `inner` amplitudes for
each of the table's `outer` slots in turn, and does so in several `rounds` if that lets it read memory in order.
"""

from qhealth.quantum.engine.kernels.lanes import (
    Complex,
    Lanes,
    Pointer,
    at,
    complex_at,
    flip_lanes,
    inlined,
    kernel,
    splat,
)
from qhealth.quantum.engine.kernels.machine import Machine, add_cross, add_dot, advance
from qhealth.quantum.engine.kernels.tables import Pass
from qhealth.quantum.engine.kernels.trig import cos_sin, wrap


@inlined
def phase(machine: Machine, sweep: Pass) -> None:
    """Apply exp(-i angle Z...Z / 2) for each term."""
    state, walk = complex_at(machine.arena, sweep.state), at(machine.walks, sweep.walk)
    table = _tabulate(machine, sweep, machine.values, True)
    i, visit = 0, 0
    for run in range(sweep.rounds * sweep.outer):
        cos, sin = _phase_factor(table, sweep, run, 1.0)
        for _ in range(sweep.inner):
            state[i] = _times(state[i], cos, sin)
            visit += 1
            i = advance(i, walk, visit)


@inlined
def unphase(machine: Machine, sweep: Pass) -> None:
    state, costate = complex_at(machine.arena, sweep.state), complex_at(machine.arena, sweep.costate)
    walk = at(machine.walks, sweep.walk)
    table = _tabulate(machine, sweep, machine.values, True)
    zero = splat(table, 0.0)
    i, visit = 0, 0
    for run in range(sweep.rounds * sweep.outer):
        cos, sin = _phase_factor(table, sweep, run, -1.0)
        total = zero
        for _ in range(sweep.inner):
            a, co_a = state[i], costate[i]
            total += co_a[0] * a[1] - co_a[1] * a[0]
            state[i], costate[i] = _times(a, cos, sin), _times(co_a, cos, sin)
            visit += 1
            i = advance(i, walk, visit)
        _add_total(table, sweep, run, total)
    _collect(machine, sweep, machine.adjoints, True)


@inlined
def measure(machine: Machine, sweep: Pass) -> None:
    """Add to the results the expectations of Pauli strings that all flip the same qubits."""
    state, walk = complex_at(machine.arena, sweep.state), at(machine.walks, sweep.walk)
    table = at(machine.arena, sweep.table)
    zero = splat(table, 0.0)
    i, visit = 0, 0
    for run in range(sweep.rounds * sweep.outer):
        total = zero
        for _ in range(sweep.inner):
            a, partner = state[i], flip_lanes(state[i ^ sweep.flip], sweep.lane_flip)
            total += add_cross(zero, partner, a) if sweep.variant else add_dot(zero, partner, a)
            visit += 1
            i = advance(i, walk, visit)
        _add_total(table, sweep, run, total)
    _collect(machine, sweep, at(machine.arena, sweep.result), False)


@inlined
def unmeasure(machine: Machine, sweep: Pass) -> None:
    """Add to the costate those Pauli strings, weighted by the cotangent, applied to the state."""
    state, costate = complex_at(machine.arena, sweep.state), complex_at(machine.arena, sweep.costate)
    walk = at(machine.walks, sweep.walk)
    table = _tabulate(machine, sweep, at(machine.arena, sweep.result), False)
    zero = splat(table, 0.0)
    i, visit = 0, 0
    for run in range(sweep.rounds * sweep.outer):
        weight = table[run & (sweep.outer - 1)]
        weight, _ = flip_lanes((weight, weight), sweep.lane_flip)
        for _ in range(sweep.inner):
            ar, ai = flip_lanes(state[i], sweep.lane_flip)
            co_r, co_i = (zero, zero) if sweep.overwrite else costate[i ^ sweep.flip]
            if sweep.variant:
                costate[i ^ sweep.flip] = (co_r + weight * ai, co_i - weight * ar)
            else:
                costate[i ^ sweep.flip] = (co_r + weight * ar, co_i + weight * ai)
            visit += 1
            i = advance(i, walk, visit)


@inlined
def _phase_factor(table: Pointer, sweep: Pass, run: int, direction: float) -> Complex:
    """The first round leaves each slot's factor after the table, for the others."""
    factors = complex_at(table, sweep.outer)
    factor: Complex
    if run >= sweep.outer:
        factor = factors[run & (sweep.outer - 1)]
    else:
        factor = cos_sin(table[run] * direction)
        if sweep.rounds > 1:
            factors[run] = factor
    return factor


@inlined
def _add_total(table: Pointer, sweep: Pass, run: int, total: Lanes) -> None:
    if run >= sweep.outer:
        table[run & (sweep.outer - 1)] += total
    else:
        table[run] = total


@inlined
def _times(a: Complex, cos: Lanes, sin: Lanes) -> Complex:
    return a[0] * cos - a[1] * sin, a[1] * cos + a[0] * sin


@inlined
def _tabulate(machine: Machine, sweep: Pass, registers: Pointer, as_phases: bool) -> Pointer:
    table = at(machine.arena, sweep.table)
    for slot in range(sweep.outer):
        table[slot] = splat(table, 0.0)
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        value = registers[term.register] * term.scale + term.offset
        # Wrapping each angle keeps the sum of many small, and so keeps its digits.
        table[term.slot] += wrap(value * -0.5) if as_phases else value * machine.values[term.source]
    _walsh_hadamard(table, sweep.outer)
    return table


@inlined
def _collect(machine: Machine, sweep: Pass, registers: Pointer, as_phases: bool) -> None:
    table = at(machine.arena, sweep.table)
    _walsh_hadamard(table, sweep.outer)
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        total = table[term.slot] if as_phases else table[term.slot] * machine.values[term.source]
        registers[term.register] += total * term.scale


@kernel
def _walsh_hadamard(table: Pointer, size: int) -> None:
    stride = 1
    while 4 * stride <= size:
        for k in range(size >> 2):
            low = k & (stride - 1)
            four = at(table, ((k - low) << 2) + low)
            a, b, c, d = four[0], four[stride], four[2 * stride], four[3 * stride]
            a, b, c, d = a + b, a - b, c + d, c - d
            four[0], four[stride], four[2 * stride], four[3 * stride] = a + c, b + d, a - c, b - d
        stride *= 4
    if stride < size:
        for k in range(stride):
            a, b = table[k], table[k + stride]
            table[k], table[k + stride] = a + b, a - b

"""Passes that move numbers: filling, loading and reading a state, and the sparse maps that evolve a density matrix."""

from qhealth.quantum.engine.kernels.lanes import Lanes, at, complex_at, inlined, splat, sqrt
from qhealth.quantum.engine.kernels.machine import Machine, advance
from qhealth.quantum.engine.kernels.tables import Pass


@inlined
def fill(machine: Machine, sweep: Pass, value: float) -> None:
    state = at(machine.arena, sweep.state)
    for i in range(sweep.inner):
        state[i] = splat(state, value)


@inlined
def gather(machine: Machine, sweep: Pass) -> None:
    """Copy amplitudes to the result, in the order of the walk."""
    state, result = complex_at(machine.arena, sweep.state), complex_at(machine.arena, sweep.result)
    walk = at(machine.walks, sweep.walk)
    i = 0
    for visit in range(1, sweep.inner + 1):
        result[visit - 1] = state[i]
        i = advance(i, walk, visit)


@inlined
def load(machine: Machine, sweep: Pass) -> None:
    """Copy each term to its slot; if they are amplitudes, scaled to unit length."""
    state, factor = at(machine.arena, sweep.state), _normaliser(machine, sweep)
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        state[term.slot] = (machine.values[term.register] * term.scale + term.offset) * factor


@inlined
def unload(machine: Machine, sweep: Pass) -> None:
    state, costate = at(machine.arena, sweep.state), at(machine.arena, sweep.costate)
    factor, along_state = _normaliser(machine, sweep), splat(state, 0.0)
    if sweep.variant:
        factor *= 2.0  # Expectations are quadratic in amplitudes.
        for k in range(sweep.first_term, sweep.last_term):
            slot = machine.terms[k].slot
            along_state += state[slot] * costate[slot]
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        machine.adjoints[term.register] += (costate[term.slot] - along_state * state[term.slot]) * factor * term.scale


@inlined
def mix(machine: Machine, sweep: Pass) -> None:
    """result = M state, where the terms, sorted by slot, are the entries of M on the qubits that it acts on.

    With a variant, the product is added to the result.
    """
    state, result = at(machine.arena, sweep.state), at(machine.arena, sweep.result)
    walk = at(machine.walks, sweep.walk)
    previous_slot = -1
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        entry = machine.values[term.register] * term.scale
        source, target = at(state, term.source), at(result, term.slot)
        i = 0
        if term.slot == previous_slot or sweep.variant:
            for visit in range(1, sweep.inner + 1):
                target[i] += entry * source[i]
                i = advance(i, walk, visit)
        else:
            for visit in range(1, sweep.inner + 1):
                target[i] = entry * source[i]
                i = advance(i, walk, visit)
        previous_slot = term.slot


@inlined
def mix_gradient(machine: Machine, sweep: Pass) -> None:
    """Collect the gradients of the entries of M, from the state before it and the costate after it."""
    state, costate = at(machine.arena, sweep.state), at(machine.arena, sweep.costate)
    walk = at(machine.walks, sweep.walk)
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        source, target = at(state, term.source), at(costate, term.slot)
        total = other = splat(state, 0.0)
        i = 0
        for visit in range(1, sweep.inner + 1):
            total, other = other + target[i] * source[i], total  # Two sums in turn hide the latency of each.
            i = advance(i, walk, visit)
        machine.adjoints[term.register] += (total + other) * term.scale


@inlined
def _normaliser(machine: Machine, sweep: Pass) -> Lanes:
    if not sweep.variant:
        return splat(machine.values, 1.0)
    total = splat(machine.values, 0.0)
    for k in range(sweep.first_term, sweep.last_term):
        term = machine.terms[k]
        value = machine.values[term.register] * term.scale + term.offset
        total += value * value
    return sqrt(total) / total  # NaN, and not a state of zeros, if the total overflows.

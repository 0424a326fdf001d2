"""One-qubit gates on a state vector, one or two qubits to a pass.

A gate is a unit quaternion: w - i(xX + yY + zZ). A real one has only w and y, and takes half the arithmetic.

Going back, the state psi is uncomputed beside the costate lambda. The three brackets Im <lambda|P|psi>, for P in X, Y
and Z, give the gradient of every rotation that was fused into the gate.
"""

from qhealth.quantum.engine.kernels.lanes import Complex, Lanes, Pointer, at, complex_at, flip_lanes, inlined, splat
from qhealth.quantum.engine.kernels.machine import Machine, add_cross, add_dot, advance
from qhealth.quantum.engine.kernels.tables import Form, Pass

type Quaternion = tuple[Lanes, Lanes, Lanes, Lanes]
type Brackets = tuple[Lanes, Lanes, Lanes]


@inlined
def grow(machine: Machine, sweep: Pass) -> None:
    """Turn a qubit that is in |0>. The partners are written without being read, so they need not hold zeros."""
    state, walk = complex_at(machine.arena, sweep.state), at(machine.walks, sweep.walk)
    w, x, y, z = _gate(machine.values, sweep.quaternion, 1.0)
    i = 0
    for visit in range(1, sweep.inner + 1):
        ar, ai = state[i]
        state[i], state[i ^ sweep.flip] = (w * ar + z * ai, w * ai - z * ar), (y * ar + x * ai, y * ai - x * ar)
        i = advance(i, walk, visit)


@inlined
def turn(machine: Machine, sweep: Pass, form: Form, across: bool) -> None:
    """A turn `across` lanes has its partners in other lanes: of another vector or, without a `flip`, of the same."""
    state, walk = complex_at(machine.arena, sweep.state), at(machine.walks, sweep.walk)
    gate = _gate(machine.values, sweep.quaternion, 1.0)
    lane_flip = sweep.lane_flip if across else 0
    i = sweep.start
    for visit in range(1, sweep.inner + 1):
        j = i ^ sweep.flip
        state[i], b = _apply(gate, state[i], flip_lanes(state[j], lane_flip), form)
        if not across or sweep.flip:
            state[j] = flip_lanes(b, lane_flip)
        i = advance(i, walk, visit)


@inlined
def unturn(machine: Machine, sweep: Pass, form: Form, across: bool, grew: bool) -> None:
    """If the turn `grew` the state, no earlier pass looks at the partners, so they are not restored."""
    state, costate = complex_at(machine.arena, sweep.state), complex_at(machine.arena, sweep.costate)
    walk = at(machine.walks, sweep.walk)
    inverse = _gate(machine.values, sweep.quaternion, -1.0)
    lane_flip = sweep.lane_flip if across else 0
    in_one_vector = across and not sweep.flip
    zero = splat(machine.values, 0.0)
    brackets = (zero, zero, zero)
    i = sweep.start
    for visit in range(1, sweep.inner + 1):
        j = i ^ sweep.flip
        a, b, co_a, co_b = state[i], flip_lanes(state[j], lane_flip), costate[i], flip_lanes(costate[j], lane_flip)
        brackets = _add_brackets(brackets, co_a, co_b, a, b, form)
        state[i], b = _apply(inverse, a, b, form)
        costate[i], co_b = _apply(inverse, co_a, co_b, form)
        if not (grew or in_one_vector):
            state[j], costate[j] = flip_lanes(b, lane_flip), flip_lanes(co_b, lane_flip)
        i = advance(i, walk, visit)
    if in_one_vector:  # Each pair was counted from both of its ends.
        brackets = (0.5 * brackets[0], 0.5 * brackets[1], 0.5 * brackets[2])
    _hand_over(brackets, at(machine.adjoints, sweep.quaternion), form)


@inlined
def turn_two(machine: Machine, sweep: Pass, form: Form) -> None:
    state, walk = complex_at(machine.arena, sweep.state), at(machine.walks, sweep.walk)
    first = _gate(machine.values, sweep.quaternion, 1.0)
    second = _gate(machine.values, sweep.second_quaternion, 1.0)
    i = sweep.start
    for visit in range(1, sweep.inner + 1):
        j, k = i ^ sweep.flip, i ^ sweep.second_flip
        m = j ^ sweep.second_flip
        a, b = _apply(first, state[i], state[j], form)
        c, d = _apply(first, state[k], state[m], form)
        state[i], state[k] = _apply(second, a, c, form)
        state[j], state[m] = _apply(second, b, d, form)
        i = advance(i, walk, visit)


@inlined
def unturn_two(machine: Machine, sweep: Pass, form: Form) -> None:
    state, costate = complex_at(machine.arena, sweep.state), complex_at(machine.arena, sweep.costate)
    walk = at(machine.walks, sweep.walk)
    first = _gate(machine.values, sweep.quaternion, -1.0)
    second = _gate(machine.values, sweep.second_quaternion, -1.0)
    zero = splat(machine.values, 0.0)
    of_first = of_second = (zero, zero, zero)
    i = sweep.start
    for visit in range(1, sweep.inner + 1):
        j, k = i ^ sweep.flip, i ^ sweep.second_flip
        m = j ^ sweep.second_flip
        a, b, co_a, co_b = state[i], state[j], costate[i], costate[j]
        of_first = _add_brackets(of_first, co_a, co_b, a, b, form)
        a, b = _apply(first, a, b, form)
        co_a, co_b = _apply(first, co_a, co_b, form)
        c, d, co_c, co_d = state[k], state[m], costate[k], costate[m]
        of_first = _add_brackets(of_first, co_c, co_d, c, d, form)
        c, d = _apply(first, c, d, form)
        co_c, co_d = _apply(first, co_c, co_d, form)

        of_second = _add_brackets(of_second, co_a, co_c, a, c, form)
        state[i], state[k] = _apply(second, a, c, form)
        costate[i], costate[k] = _apply(second, co_a, co_c, form)
        of_second = _add_brackets(of_second, co_b, co_d, b, d, form)
        state[j], state[m] = _apply(second, b, d, form)
        costate[j], costate[m] = _apply(second, co_b, co_d, form)
        i = advance(i, walk, visit)
    _hand_over(of_first, at(machine.adjoints, sweep.quaternion), form)
    _hand_over(of_second, at(machine.adjoints, sweep.second_quaternion), form)


@inlined
def _gate(values: Pointer, register: int, direction: float) -> Quaternion:
    gate = at(values, register)
    return gate[0], gate[1] * direction, gate[2] * direction, gate[3] * direction


@inlined
def _apply(gate: Quaternion, a: Complex, b: Complex, form: Form) -> tuple[Complex, Complex]:
    w, x, y, z = gate
    (ar, ai), (br, bi) = a, b
    cr, ci, dr, di = w * ar - y * br, w * ai - y * bi, w * br + y * ar, w * bi + y * ai
    if form != Form.COMPLEX:
        return (cr, ci), (dr, di)
    return (cr + z * ai + x * bi, ci - z * ar - x * br), (dr - z * bi + x * ai, di + z * br - x * ar)


@inlined
def _add_brackets(totals: Brackets, co_a: Complex, co_b: Complex, a: Complex, b: Complex, form: Form) -> Brackets:
    x, y, z = totals
    y = add_dot(y, co_b, a) - co_a[0] * b[0] - co_a[1] * b[1]
    if form != Form.REAL:
        x = add_cross(add_cross(x, co_a, b), co_b, a)
    if form == Form.COMPLEX:
        z = add_cross(add_cross(z, co_a, a), b, co_b)
    return x, y, z


@inlined
def _hand_over(brackets: Brackets, adjoint: Pointer, form: Form) -> None:
    adjoint[2] += brackets[1]
    if form != Form.REAL:
        adjoint[1] += brackets[0]
        adjoint[3] += brackets[2]

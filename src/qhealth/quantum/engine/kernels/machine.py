"""What every pass works on, and the arithmetic that passes share."""

from typing import NamedTuple

from qhealth.quantum.engine.kernels.lanes import Complex, Lanes, Pointer, inlined, trailing_zeros


class Machine(NamedTuple):
    values: Pointer
    adjoints: Pointer
    arena: Pointer
    terms: Pointer
    walks: Pointer


@inlined
def advance(index: int, walk: Pointer, visits: int) -> int:
    """The index that follows `index`, which was visit number `visits`, counting from 1."""
    following: int = index ^ walk[trailing_zeros(visits)]
    return following


@inlined
def add_dot(total: Lanes, a: Complex, b: Complex) -> Lanes:
    """total + Re(conj(a) b)."""
    return total + a[0] * b[0] + a[1] * b[1]


@inlined
def add_cross(total: Lanes, a: Complex, b: Complex) -> Lanes:
    """total + Im(conj(a) b)."""
    return total + a[0] * b[1] - a[1] * b[0]

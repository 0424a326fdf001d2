"""Trigonometry on a whole vector at once; libm would take the lanes one by one."""

import math

import numpy as np

from qhealth.quantum.engine.kernels.lanes import Lanes, clamp, copysign, inlined, is_single, rint, sqrt

# Taylor series of 2 sin(r/2) / r and cos(r/2) in r^2, highest power first.
_SINE = tuple((-0.25) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE = tuple((-0.25) ** k / math.factorial(2 * k) for k in reversed(range(11)))

# That of 8 atan(t) / t in t^2, for |t| < 0.2.
_ARCTANGENT = tuple(8 * (-1) ** k / (2 * k + 1) for k in reversed(range(11)))

# What 2 pi loses when rounded to each precision.
_TAU_REST_SINGLE = math.tau - float(np.float32(math.tau))
_TAU_REST_DOUBLE = -math.sin(math.tau)


@inlined
def wrap(angle: Lanes) -> Lanes:
    """The same angle within about [-pi, pi]."""
    turns = rint(angle * (1 / math.tau))
    return angle - turns * math.tau - turns * (_TAU_REST_SINGLE if is_single(angle) else _TAU_REST_DOUBLE)


@inlined
def cos_sin(angle: Lanes) -> tuple[Lanes, Lanes]:
    # An angle too large to have any digits left after the point must still give a point on the unit circle.
    r = clamp(wrap(angle), 3.3)
    chord = r * _series(_SINE, r * r)
    return 1.0 - 0.5 * chord * chord, chord * _series(_COSINE, r * r)


@inlined
def polar(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The length and an angle of the point (x, y). The angle is finite even at the origin."""
    length = sqrt(x * x + y * y)
    # Mirror the point to the right, and halve its angle three times.
    tangent = y / (length + copysign(x, length) + 1e-30)
    for _ in range(2):
        tangent /= 1.0 + sqrt(1.0 + tangent * tangent)
    angle = tangent * _series(_ARCTANGENT, tangent * tangent)
    side = copysign(length * 0.0 + 1.0, x)
    return length, side * angle + (1.0 - side) * (math.pi / 2)


@inlined
def _series(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    first = 4 if is_single(x) else 0  # Single precision cannot see the highest powers.
    total = x * coefficients[first] + coefficients[first + 1]
    for k in range(first + 2, len(coefficients)):
        total = total * x + coefficients[k]
    return total

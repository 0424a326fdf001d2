"""Sine and cosine of a whole vector at once; libm would take the lanes one by one."""

import math

import numpy as np

from qhealth.quantum.engine.kernels.lanes import Lanes, clamp, inlined, is_single, rint

# Taylor series of 2 sin(r/2) / r and cos(r/2) in r^2, highest power first. Single precision needs only the last seven.
_SINE = tuple((-0.25) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE = tuple((-0.25) ** k / math.factorial(2 * k) for k in reversed(range(11)))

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
    square = r * r
    first = 4 if is_single(angle) else 0
    sine = square * _SINE[first] + _SINE[first + 1]
    cosine = square * _COSINE[first] + _COSINE[first + 1]
    for k in range(first + 2, len(_SINE)):
        sine = sine * square + _SINE[k]
        cosine = cosine * square + _COSINE[k]
    chord = sine * r
    return 1.0 - 0.5 * chord * chord, chord * cosine

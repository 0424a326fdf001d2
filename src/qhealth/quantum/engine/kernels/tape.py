"""Runs the tape that turns inputs and weights into angles and fused one-qubit gates, forward and in reverse."""

import math

from qhealth.quantum.engine.kernels.lanes import Pointer, at, inlined, kernel, scalars_at, splat, width
from qhealth.quantum.engine.kernels.tables import IDENTITY, Function, Step
from qhealth.quantum.engine.kernels.trig import cos_sin, polar


@kernel
def evaluate(steps: Pointer, first: int, last: int, values: Pointer) -> None:
    for k in range(first, last):
        step = steps[k]
        out = at(values, step.out)
        a = values[step.a] * step.a_scale + step.a_offset
        if step.function <= Function.ROTATE_Z:
            cos, sin = cos_sin(a * 0.5)
            before = at(values, step.b)
            axis, i, j = _components(step)
            out[0] = cos * before[0] - sin * before[axis]
            out[axis] = cos * before[axis] + sin * before[0]
            out[i] = cos * before[i] - sin * before[j]
            out[j] = cos * before[j] + sin * before[i]
            out[4], out[5] = cos, sin
            continue
        if step.function == Function.SPLIT:
            gate = at(values, step.b)
            (cos, half_sum), (sin, half_difference) = polar(gate[0], gate[3]), polar(gate[2], -1.0 * gate[1])
            out[0], out[2], out[4], out[5] = cos, sin, half_sum + half_difference, half_sum - half_difference
            out[1] = out[3] = splat(values, 0.0)
            continue
        if step.function == Function.MIRROR:
            gate = at(values, step.b)
            out[0], out[1], out[2], out[3], out[4] = gate[0], gate[1], gate[2] * a, gate[3] * a, a
            continue

        b = values[step.b] * step.b_scale + step.b_offset
        one = splat(values, 1.0)
        if step.function == Function.MULTIPLY:
            result, a_slope, b_slope = a * b, b, a
        elif step.function == Function.ADD:
            result, a_slope, b_slope = a + b, one, one
        elif step.function == Function.DIVIDE:
            result, a_slope, b_slope = a / b, one / b, -1.0 * a / (b * b)
        elif step.function <= Function.COS:
            cos, sin = cos_sin(a)
            result, a_slope, b_slope = (sin, cos, one) if step.function == Function.SIN else (cos, -1.0 * sin, one)
        else:
            out[1], out[2] = a, b
            lanes, n = scalars_at(out, 0), width(out)
            for i in range(n):
                lanes[i], lanes[n + i], lanes[2 * n + i] = _by_lane(step.function, i, lanes[n + i], lanes[2 * n + i])
            result, a_slope, b_slope = out[0], out[1], out[2]
        out[0], out[1], out[2] = result, a_slope * step.a_scale, b_slope * step.b_scale


@kernel
def differentiate(steps: Pointer, first: int, last: int, values: Pointer, adjoints: Pointer) -> None:
    """Move each step's adjoint to its operands, and leave it zero for the next rows.

    The adjoint of a quaternion is kept in its x, y and z, as the gradients for a further rotation about each axis.
    """
    zero = splat(values, 0.0)
    for k in range(last - 1, first - 1, -1):
        step = steps[k]
        out, adjoint = at(values, step.out), at(adjoints, step.out)
        if step.function <= Function.ROTATE_Z:
            axis, i, j = _components(step)
            adjoints[step.a] += adjoint[axis] * step.a_scale
            if step.b != IDENTITY:
                cos, sin = out[4] * out[4] - out[5] * out[5], 2.0 * out[4] * out[5]
                before = at(adjoints, step.b)
                before[axis] += adjoint[axis]
                before[i] += cos * adjoint[i] + sin * adjoint[j]
                before[j] += cos * adjoint[j] - sin * adjoint[i]
            adjoint[1] = adjoint[2] = adjoint[3] = zero
        elif step.function == Function.SPLIT:
            # The gradients of the three angles would not do: they lose an axis where beta is 0 or pi.
            cos, sin = cos_sin(out[4])
            gate = at(adjoints, step.b)
            gate[1] += cos * adjoint[1] - sin * adjoint[2]
            gate[2] += cos * adjoint[2] + sin * adjoint[1]
            gate[3] += adjoint[4]
            adjoint[1] = adjoint[2] = adjoint[3] = adjoint[4] = adjoint[5] = zero
        elif step.function == Function.MIRROR:
            gate = at(adjoints, step.b)
            gate[1] += adjoint[1]
            gate[2] += adjoint[2] * out[4]
            gate[3] += adjoint[3] * out[4]
            adjoint[1] = adjoint[2] = adjoint[3] = zero
        else:
            adjoints[step.a] += adjoint[0] * out[1]
            adjoints[step.b] += adjoint[0] * out[2]
            adjoint[0] = zero


@inlined
def _components(step: Step) -> tuple[int, int, int]:
    """Where a quaternion keeps the step's axis, and the two axes that follow it in cyclic order."""
    axis = step.function + 1
    return axis, 1 if axis == 3 else axis + 1, 3 if axis == 1 else axis - 1


@kernel
def _by_lane(function: int, lane: int, a: float, b: float) -> tuple[float, float, float]:
    """The rarer functions, with their slopes in `a` and `b`."""
    if function == Function.LANE_SIGN:
        return -1.0 if lane & int(a) else 1.0, 0.0, 0.0
    if function == Function.POWER:
        power = math.pow(a, b)
        return power, 0.0 if b == 0 else b * math.pow(a, b - 1.0), 0.0 if a == 0 else power * math.log(a)
    if function == Function.TAN:
        return math.tan(a), 1.0 / (math.cos(a) * math.cos(a)), 0.0
    if function == Function.ASIN:
        return math.asin(a), 1.0 / math.sqrt(1.0 - a * a), 0.0
    if function == Function.ACOS:
        return math.acos(a), -1.0 / math.sqrt(1.0 - a * a), 0.0
    if function == Function.ATAN:
        return math.atan(a), 1.0 / (1.0 + a * a), 0.0
    if function == Function.EXP:
        return math.exp(a), math.exp(a), 0.0
    if function == Function.LOG:
        return math.log(a), 1.0 / a, 0.0
    sign = 1.0 if a > 0 else -1.0 if a < 0 else a
    return (abs(a), sign, 0.0) if function == Function.ABS else (sign, 0.0, 0.0)

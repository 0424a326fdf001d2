"""Compiles Qiskit's parameter expressions to a straight-line tape, which the kernels evaluate and differentiate."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from enum import IntFlag
from typing import Any, NamedTuple

from qiskit.circuit import Parameter, ParameterExpression
from qiskit.circuit.parameterexpression import op_code_to_method

from qhealth.quantum.engine.kernels.tables import FIRST_PARAMETER, ZERO, Function, Step

_UNARY = {
    "sin": Function.SIN,
    "cos": Function.COS,
    "tan": Function.TAN,
    "arcsin": Function.ASIN,
    "arccos": Function.ACOS,
    "arctan": Function.ATAN,
    "exp": Function.EXP,
    "log": Function.LOG,
    "abs": Function.ABS,
    "sign": Function.SIGN,
}


class Value(NamedTuple):
    """scale * register + offset. Most angles have this form, and so need no step."""

    register: int
    scale: float = 1.0
    offset: float = 0.0

    @property
    def is_constant(self) -> bool:
        return self.register == ZERO

    def times(self, factor: float) -> Value:
        return Value(self.register, self.scale * factor, self.offset * factor)


def constant(number: float) -> Value:
    return Value(ZERO, 0.0, number)


_NOTHING = constant(0.0)


class Uses(IntFlag):
    """Which parameters a register depends on."""

    NONE = 0
    WEIGHTS = 1
    INPUTS = 2
    BOTH = 3


class Tape:
    def __init__(self, n_inputs: int, n_weights: int) -> None:
        self.n_inputs = n_inputs
        self.n_weights = n_weights
        self.uses = [Uses.NONE] * FIRST_PARAMETER + [Uses.WEIGHTS] * n_weights + [Uses.INPUTS] * n_inputs
        self._outs: dict[tuple[Function, Value, Value], int] = {}

    def weight(self, index: int) -> Value:
        return Value(FIRST_PARAMETER + index)

    def input(self, index: int) -> Value:
        return Value(FIRST_PARAMETER + self.n_weights + index)

    def copy(self) -> Tape:
        other = copy.copy(self)
        other.uses, other._outs = self.uses.copy(), self._outs.copy()
        return other

    def apply(self, function: Function, a: Value, b: Value = _NOTHING) -> Value:
        """Add a step, unless the tape has it already, and return its result."""
        if (function, a, b) not in self._outs:
            self._outs[function, a, b] = len(self.uses)
            registers = 6 if function <= Function.MIRROR else 3
            self.uses += [self.uses[a.register] | self.uses[b.register]] * registers
        return Value(self._outs[function, a, b])

    def add(self, a: Value, b: Value) -> Value:
        if a.is_constant or b.is_constant or a.register == b.register:
            return Value(b.register if a.is_constant else a.register, a.scale + b.scale, a.offset + b.offset)
        return self.apply(Function.ADD, a, b)

    def multiply(self, a: Value, b: Value) -> Value:
        if a.is_constant:
            return b.times(a.offset)
        return a.times(b.offset) if b.is_constant else self.apply(Function.MULTIPLY, a, b)

    def parts(self) -> tuple[list[Step], list[Step], list[Step]]:
        """The steps that use no inputs, only inputs, and both inputs and weights. They can run in that order."""
        parts: tuple[list[Step], list[Step], list[Step]] = ([], [], [])
        for (function, a, b), out in self._outs.items():
            parts[{Uses.INPUTS: 1, Uses.BOTH: 2}.get(self.uses[out], 0)].append(Step(function, out, *a, *b))
        return parts


class ExpressionReader:
    """Puts expressions on a tape. Parameters are matched as objects: their names and sort order play no part."""

    def __init__(self, input_params: Sequence[Parameter], weight_params: Sequence[Parameter]) -> None:
        self.tape = Tape(len(input_params), len(weight_params))
        self._parameters = {parameter: self.tape.input(k) for k, parameter in enumerate(input_params)}
        self._parameters |= {parameter: self.tape.weight(k) for k, parameter in enumerate(weight_params)}

    def read(self, expression: Any) -> Value:
        if isinstance(expression, Parameter):
            return self._parameters[expression]
        if not isinstance(expression, ParameterExpression) or not expression.parameters:
            number = complex(expression)
            if number.imag:
                raise ValueError(f"Angles and amplitudes must be real, but the circuit has {number} in one.")
            return constant(number.real)
        if expression.is_symbol():
            return self._parameters[next(iter(expression.parameters))]

        # Qiskit's serialisation is a stack program. The public view, through SymPy, is far slower.
        stack: list[Value] = []
        for instruction in expression._qpy_replay:
            stack += [self.read(operand) for operand in (instruction.lhs, instruction.rhs) if operand is not None]
            name = op_code_to_method(instruction.op).strip("_")
            if name in _UNARY:
                stack.append(self.tape.apply(_UNARY[name], stack.pop()))
            elif name != "conjugate":
                right, left = stack.pop(), stack.pop()
                if name in ("rsub", "rtruediv", "rpow"):
                    name, left, right = name[1:], right, left
                stack.append(self._binary(name, left, right))
        return stack.pop()

    def _binary(self, name: str, a: Value, b: Value) -> Value:
        match name:
            case "add":
                return self.tape.add(a, b)
            case "sub":
                return self.tape.add(a, b.times(-1))
            case "mul":
                return self.tape.multiply(a, b)
            case "truediv":
                return a.times(1 / b.offset) if b.is_constant else self.tape.apply(Function.DIVIDE, a, b)
            case "pow":
                return self.tape.multiply(a, a) if b == constant(2) else self.tape.apply(Function.POWER, a, b)
        raise ValueError(f"The circuit has a parameter expression with {name!r}, which the simulator cannot evaluate.")

"""A SIMD vector type for Numba, and raw pointers to it.

Numba's auto-vectoriser gives up on butterflies with computed indices, so the vectors are explicit. They lower to
generic LLVM IR, which any CPU's back end can take.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

from qhealth.quantum.engine.kernels.tables import ALIGNMENT, YIELD_SYMBOL

# Names for annotations: inside a kernel these are Numba types, which mypy cannot follow.
type Lanes = Any
type Pointer = Any
type Complex = tuple[Lanes, Lanes]

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only other kernels call."""
    return cast(F, numba.njit(**_OPTIONS)(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Like `kernel`, but always inlined: vectors stay in registers, and constant flags fold away."""
    return cast(F, numba.njit(forceinline=True, **_OPTIONS)(function))


def spliced[F: Callable[..., Any]](function: F) -> F:
    """Paste a function into its caller before compiling. Numba compiles a callee again at each level above it, so this
    saves seconds on those that reach all the kernels."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def _primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


class LanesType(types.Type):
    def __init__(self, scalar: Any, width: int) -> None:
        self.scalar = scalar
        self.width = width
        super().__init__(name=f"{scalar}x{width}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        vector = ir.VectorType(manager.lookup(lanes.scalar).get_value_type(), lanes.width)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


def _broadcast(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    if given == lanes:
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.scalar), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), lanes.width), None))


def _define_arithmetic(operators: tuple[Any, Any], instruction: str) -> None:
    class Typing(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            lanes = [arg for arg in args if isinstance(arg, LanesType)]
            return signature(lanes[0], *args) if lanes else None

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        a, b = (_broadcast(context, builder, *arg, sig.return_type) for arg in zip(args, sig.args, strict=True))
        return getattr(builder, instruction)(a, b, flags=("contract",))  # Fuse multiply-adds, but never reorder.

    for function in operators:
        infer_global(function)(type(Typing.__name__, (Typing,), {"key": function}))
        for pair in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
            lower_builtin(function, *pair)(lower)


_define_arithmetic((operator.add, operator.iadd), "fadd")
_define_arithmetic((operator.sub, operator.isub), "fsub")
_define_arithmetic((operator.mul, operator.imul), "fmul")
_define_arithmetic((operator.truediv, operator.itruediv), "fdiv")


def _call_llvm(name: str) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        lanes, vector = sig.return_type, args[0].type
        full_name = f"llvm.{name}.v{lanes.width}f{lanes.scalar.bitwidth}"
        function_type = ir.FunctionType(vector, [vector] * len(args))
        return builder.call(cgutils.get_or_insert_function(builder.module, function_type, full_name), args)

    return lower


rint = _primitive(lambda _, x: (x(x), _call_llvm("rint")))
sqrt = _primitive(lambda _, x: (x(x), _call_llvm("sqrt")))
copysign = _primitive(lambda _, x, sign: (x(x, x), _call_llvm("copysign")))


@_primitive
def clamp(_: Any, x: Any, limit: Any) -> Any:
    """Limit each lane to [-limit, limit]. NaN stays NaN."""

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        high = _broadcast(context, builder, args[1], limit, x)
        low = builder.fneg(high)
        value = builder.select(builder.fcmp_ordered("<", high, args[0]), high, args[0])
        return builder.select(builder.fcmp_ordered(">", low, value), low, value)

    return x(x, limit), lower


@_primitive
def flip_lanes(_: Any, pair: Any, mask: Any) -> Any:
    """Move lane k of a complex vector to lane k ^ mask. LLVM has only constant shuffles, so this picks one of those."""
    count = pair.dtype.width

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        parts, result = cgutils.unpack_tuple(builder, args[0]), cgutils.alloca_once_value(builder, args[0])
        with builder.if_then(cgutils.is_not_null(builder, args[1])):
            done = builder.append_basic_block()
            switch = builder.switch(args[1], done)
            for flip in range(1, count):
                builder.position_at_end(builder.append_basic_block())
                switch.add_case(flip, builder.block)
                order = ir.Constant(ir.VectorType(ir.IntType(32), count), [lane ^ flip for lane in range(count)])
                moved = [builder.shuffle_vector(part, part, order) for part in parts]
                builder.store(context.make_tuple(builder, pair, moved), result)
                builder.branch(done)
            builder.position_at_end(done)
        return builder.load(result)

    return pair(pair, types.int64), lower


@_primitive
def splat(_: Any, pointer: Any, value: Any) -> Any:
    """A vector of the kind that `pointer` points to, with `value` in every lane."""
    lanes = pointer.dtype
    return lanes(pointer, value), lambda context, builder, sig, args: _broadcast(
        context, builder, args[1], value, lanes
    )


@_primitive
def width(_: Any, pointer: Any) -> Any:
    return types.int64(pointer), lambda context, *_: context.get_constant(types.int64, pointer.dtype.width)


@_primitive
def is_single(_: Any, x: Any) -> Any:
    return types.boolean(x), lambda context, *_: context.get_constant(types.boolean, x.scalar.bitwidth == 32)


@_primitive
def trailing_zeros(_: Any, count: Any) -> Any:
    return count(count), lambda context, builder, sig, args: builder.cttz(args[0], cgutils.true_bit)


def _lower_offset(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.bitcast(builder.gep(args[0], [args[1]]), context.get_value_type(sig.return_type))


@_primitive
def at(_: Any, pointer: Any, offset: Any) -> Any:
    return pointer(pointer, types.int64), _lower_offset


@_primitive
def complex_at(_: Any, pointer: Any, offset: Any) -> Any:
    """View the vectors from `offset` on as (real, imaginary) pairs."""
    return types.CPointer(types.UniTuple(pointer.dtype, 2))(pointer, types.int64), _lower_offset


@_primitive
def scalars_at(_: Any, pointer: Any, offset: Any) -> Any:
    """View the vectors from `offset` on as their separate lanes."""
    return types.CPointer(pointer.dtype.scalar)(pointer, types.int64), _lower_offset


def row_type(row: Any, **overrides: Any) -> Any:
    """The Numba type of one of the rows in `tables`."""
    plain = {int: types.int64, float: types.float64}
    fields = [overrides.get(name, plain[annotation]) for name, annotation in row.__annotations__.items()]
    return types.BaseTuple.from_types(fields, row)


def table_view(row: Any) -> Callable[..., Any]:
    """Make a primitive that views words, from an offset on, as rows of the given class."""
    table = types.CPointer(row_type(row))
    return _primitive(lambda _, words, offset: (table(words, types.int64), _lower_offset))


@_primitive
def aligned(_: Any, pointer: Any) -> Any:
    """Round an address up to a cache line."""

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        word = ir.IntType(64)
        address = builder.add(builder.ptrtoint(args[0], word), word(ALIGNMENT - 1))
        return builder.inttoptr(builder.and_(address, word(-ALIGNMENT)), args[0].type)

    return pointer(pointer), lower


def _define_atomic(operation: str) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.atomic_rmw(operation, *args, "acq_rel")

    return _primitive(lambda _, counter, value: (types.int64(counter, types.int64), lower))


# These change a counter that threads share, and return what it was.
fetch_add = _define_atomic("add")
exchange = _define_atomic("xchg")


@_primitive
def fetch(_: Any, counter: Any) -> Any:
    return types.int64(counter), lambda _, builder, sig, args: builder.load_atomic(args[0], "acquire", 8)


@_primitive
def give_way(_: Any) -> Any:
    """Let any other thread have this core."""

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.IntType(32), []), YIELD_SYMBOL)
        return builder.call(function, [])

    return types.int32(), lower

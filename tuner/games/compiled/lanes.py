"""SIMD vectors of eight float32 numbers (lanes), which kernels use like plain numbers.

LLVM's loop vectoriser gives up on loops of five or ten rounds. Here the vectors are explicit. Each
operation is exact IEEE arithmetic in every lane, so results are the same on any processor, whatever
its vector width. A plain number used with a vector counts for all eight lanes.

The Python bodies below say what each operation means, and run under NUMBA_DISABLE_JIT=1.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

Lanes = Any
"""A vector of eight float32 numbers."""
Mask = Any
"""Eight truth values, from comparing lanes."""

MANTISSA_BITS = 23
EXPONENT_BIAS = 127

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class VectorType(types.Type):
    """Numba's type for lanes and for masks."""


_lanes, _mask = VectorType("lanes"), VectorType("mask")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _lanes else _INTEGERS)


def _compiled_as(result: Any, operands: tuple[Any, ...], emit: Any) -> Callable[[Any], Any]:
    """Return a decorator that gives a function its compiled form, `emit(builder, *operands)`.

    `result` and `operands` are Numba types. A number given for a vector is copied to every lane.
    """

    def fits(given: Any, wanted: Any) -> bool:
        if wanted is types.Array:
            return isinstance(given, types.Array) and given.dtype == types.float32
        if wanted == types.int64:
            return isinstance(given, types.Integer)
        return given == wanted or (wanted == _lanes and isinstance(given, types.Number))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        converted = zip(arguments, signature.args, operands, strict=True)
        return emit(builder, *(_convert(context, builder, *each) for each in converted))

    def register(function: Any) -> Any:
        is_operator = function.__module__ == "_operator"

        def typer(*given: Any) -> Any:
            applies = not is_operator or any(isinstance(kind, VectorType) for kind in given)
            matches = len(given) == len(operands) and all(map(fits, given, operands))
            return result if applies and matches else None

        by_count = (
            lambda: typer(),
            lambda a: typer(a),
            lambda a, b: typer(a, b),
            lambda a, b, c: typer(a, b, c),
        )  # Numba reads the number of operands from the typer's signature.
        type_callable(function)(lambda _context: by_count[len(operands)])
        if is_operator:
            lower_builtin(function, VectorType, VectorType)(lower)
            lower_builtin(function, VectorType, types.Number)(lower)
            lower_builtin(function, types.Number, VectorType)(lower)
        else:
            lower_builtin(function, *[types.Any] * len(operands))(lower)
        return function

    return register


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """Convert an LLVM operand from its `given` Numba type to the `wanted` one."""
    if wanted is types.Array:
        return context.make_array(given)(context, builder, value).data
    if wanted == types.int64:
        return context.cast(builder, value, given, wanted)
    if given == wanted:
        return value
    number = context.cast(builder, value, given, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _splat(0))


def _splat(number: int) -> Any:
    return _INTEGERS([number] * LANES)


def _address(builder: Any, column: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(column, [start]), _FLOATS.as_pointer())


def _call_intrinsic(builder: Any, name: str, operand: Any) -> Any:
    declared = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, declared, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [operand])


def _comparison(symbol: str) -> Any:
    return lambda builder, a, b: builder.sext(builder.fcmp_ordered(symbol, a, b), _INTEGERS)


def _as_bools(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _splat(0))


for _operators, _emit in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv),
):
    for _operator in _operators:
        _compiled_as(_lanes, (_lanes, _lanes), _emit)(_operator)
for _operator, _symbol in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">")):
    _compiled_as(_mask, (_lanes, _lanes), _comparison(_symbol))(_operator)
_compiled_as(_mask, (_mask, _mask), ir.IRBuilder.or_)(operator.or_)
_compiled_as(_mask, (_mask, _mask), ir.IRBuilder.and_)(operator.and_)


@_compiled_as(_lanes, (_lanes,), lambda _builder, lanes: lanes)
def spread(number: float) -> Lanes:
    """Return a vector with this number in every lane."""
    return np.full(LANES, number, np.float32)


@_compiled_as(_lanes, (), lambda _builder: _FLOATS([float(lane) for lane in range(LANES)]))
def lane_numbers() -> Lanes:
    """Return the vector 0, 1, ... 7."""
    return np.arange(LANES, dtype=np.float32)


def _emit_load(builder: Any, column: Any, start: Any) -> Any:
    return builder.load(_address(builder, column, start), align=4)


@_compiled_as(_lanes, (types.Array, types.int64), _emit_load)
def load(column: Any, start: int) -> Lanes:
    """Read eight numbers from a contiguous array, from `start` on. Bounds are not checked."""
    return column[start : start + LANES].copy()


def _emit_store(builder: Any, column: Any, start: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, column, start), align=4)


@_compiled_as(types.none, (types.Array, types.int64, _lanes), _emit_store)
def store(column: Any, start: int, lanes: Lanes) -> None:
    """Write eight numbers to a contiguous array, from `start` on. Bounds are not checked."""
    column[start : start + LANES] = lanes


def _emit_where(builder: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return builder.select(_as_bools(builder, mask), chosen, otherwise)


@_compiled_as(_lanes, (_mask, _lanes, _lanes), _emit_where)
def where(mask: Mask, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """Return `chosen` in each lane where the mask is true, and `otherwise` in the rest."""
    return np.asarray(np.where(mask, chosen, otherwise), np.float32)


def _extreme(symbol: str) -> Any:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


@_compiled_as(_lanes, (_lanes, _lanes), _extreme("<"))
def least(a: Lanes, b: Lanes) -> Lanes:
    """Return the minimum, lane by lane."""
    return where(a < b, a, b)


@_compiled_as(_lanes, (_lanes, _lanes), _extreme(">"))
def greatest(a: Lanes, b: Lanes) -> Lanes:
    """Return the maximum, lane by lane."""
    return where(a > b, a, b)


@_compiled_as(_lanes, (_lanes,), lambda builder, lanes: _call_intrinsic(builder, "sqrt", lanes))
def root(lanes: Lanes) -> Lanes:
    """Return the square root of each lane."""
    return np.sqrt(lanes)


@_compiled_as(_lanes, (_lanes,), lambda builder, lanes: _call_intrinsic(builder, "fabs", lanes))
def magnitude(lanes: Lanes) -> Lanes:
    """Return the absolute value of each lane."""
    return np.abs(lanes)


def _emit_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(
        builder.bitcast(_as_bools(builder, mask), ir.IntType(LANES)), ir.IntType(64)
    )


@_compiled_as(types.int64, (_mask,), _emit_bits)
def bits(mask: Mask) -> int:
    """Return a mask as a whole number, the first lane being its lowest bit."""
    return sum(1 << lane for lane in range(LANES) if mask[lane])


def _emit_last_lane(builder: Any, number: Any) -> Any:
    return builder.sub(number.type(63), builder.ctlz(number, cgutils.true_bit))


@_compiled_as(types.int64, (types.int64,), _emit_last_lane)
def last_lane(number: int) -> int:
    """Return the index of the highest set bit of a number above 0, such as a mask's `bits`."""
    return number.bit_length() - 1


def _emit_exponent(builder: Any, lanes: Any) -> Any:
    biased = builder.lshr(builder.bitcast(lanes, _INTEGERS), _splat(MANTISSA_BITS))
    return builder.sitofp(builder.sub(biased, _splat(EXPONENT_BIAS)), _FLOATS)


@_compiled_as(_lanes, (_lanes,), _emit_exponent)
def exponent(lanes: Lanes) -> Lanes:
    """Return the whole part of the binary logarithm of positive numbers."""
    return (np.frexp(lanes)[1] - 1).astype(np.float32)


def _emit_mantissa(builder: Any, lanes: Any) -> Any:
    fraction = builder.and_(builder.bitcast(lanes, _INTEGERS), _splat((1 << MANTISSA_BITS) - 1))
    return builder.bitcast(builder.or_(fraction, _splat(EXPONENT_BIAS << MANTISSA_BITS)), _FLOATS)


@_compiled_as(_lanes, (_lanes,), _emit_mantissa)
def mantissa(lanes: Lanes) -> Lanes:
    """Return positive numbers divided by 2 to the power of their `exponent`: from 1 to 2."""
    return np.frexp(lanes)[0] * 2


def _emit_two_to(builder: Any, lanes: Any) -> Any:
    biased = builder.add(builder.fptosi(lanes, _INTEGERS), _splat(EXPONENT_BIAS))
    return builder.bitcast(builder.shl(biased, _splat(MANTISSA_BITS)), _FLOATS)


@_compiled_as(_lanes, (_lanes,), _emit_two_to)
def two_to(lanes: Lanes) -> Lanes:
    """Return 2 to the power of whole numbers from -126 to 127."""
    return np.ldexp(np.float32(1), lanes.astype(np.int32))

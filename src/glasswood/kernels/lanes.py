"""Sixteen numbers as one Numba value, with arithmetic, in portable LLVM vector IR.

Lanes hold int32, float32 or booleans; or, for arithmetic alone, eight float64. Operators work lane
by lane, and a plain number on either side stands for copies of itself. LLVM maps them to whatever
vectors the processor has. No operation is fused or reordered, so all processors give the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH, DOUBLES_WIDTH = 16, 8

Lanes: TypeAlias = Any
"""A value that exists only inside kernels."""

Lowering: TypeAlias = tuple[Any, Callable[..., Any]]
"""What an intrinsic returns: its Numba signature, and the function that emits its IR."""

INT32 = ir.IntType(32)
LANE_BITS = ir.IntType(WIDTH)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype})")


INTS, FLOATS, MASK = (LanesType(dtype) for dtype in (types.int32, types.float32, types.boolean))
DOUBLES = LanesType(types.float64, DOUBLES_WIDTH)


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def constant(values: Any) -> Any:
    numbers = list(values)
    return ir.Constant(ir.VectorType(INT32, len(numbers)), numbers)


def broadcast(builder: Any, scalar: Any, width: int) -> Any:
    vector = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(vector, scalar, INT32(0))
    return builder.shuffle_vector(first, vector, constant([0] * width))


def as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    return broadcast(builder, context.cast(builder, value, given, wanted.dtype), wanted.width)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def shared_lanes(*operands: Any) -> LanesType | None:
    kinds = {operand for operand in operands if isinstance(operand, LanesType)}
    return kinds.pop() if len(kinds) == 1 else None


def define_operator(function: Any, emit: Callable[..., Any], *, gives_mask: bool = False) -> None:
    @type_callable(function)
    def infer(_: Any) -> Any:
        def result_type(left: Any, right: Any) -> LanesType | None:
            lanes = shared_lanes(left, right)
            return MASK if lanes and gives_mask else lanes

        return result_type

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = shared_lanes(*signature.args)
        assert lanes is not None
        left, right = (
            as_lanes(context, builder, value, given, lanes)
            for value, given in zip(values, signature.args, strict=True)
        )
        return emit(builder, left, right)

    for operands in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(function, *operands)(lower)


def holds_floats(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.FloatType | ir.DoubleType)


def instruction(for_ints: str, for_floats: str = "") -> Callable[..., Any]:
    return lambda builder, left, right: getattr(
        builder, for_floats if holds_floats(left) else for_ints
    )(left, right)


def comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: (
        builder.fcmp_ordered if holds_floats(left) else builder.icmp_signed
    )(symbol, left, right)


def extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(
        comparison(symbol)(builder, left, right), left, right
    )


def minimum(left: Lanes, right: Lanes) -> Lanes:
    """The lesser in each lane."""


def maximum(left: Lanes, right: Lanes) -> Lanes:
    """The greater in each lane."""


define_operator(operator.add, instruction("add", "fadd"))
define_operator(operator.iadd, instruction("add", "fadd"))
define_operator(operator.sub, instruction("sub", "fsub"))
define_operator(operator.mul, instruction("mul", "fmul"))
define_operator(operator.truediv, instruction("", "fdiv"))
define_operator(operator.and_, instruction("and_"))
define_operator(operator.or_, instruction("or_"))
define_operator(operator.lshift, instruction("shl"))
define_operator(operator.rshift, instruction("ashr"))
define_operator(operator.lt, comparison("<"), gives_mask=True)
define_operator(operator.le, comparison("<="), gives_mask=True)
define_operator(operator.gt, comparison(">"), gives_mask=True)
define_operator(operator.ge, comparison(">="), gives_mask=True)
define_operator(operator.eq, comparison("=="), gives_mask=True)
define_operator(minimum, extreme("<"))
define_operator(maximum, extreme(">"))


@intrinsic
def splat(_: Any, number: Any) -> Lowering:
    """Sixteen copies of a number."""
    lanes = FLOATS if isinstance(number, types.Float) else INTS
    return lanes(number), lambda context, builder, signature, values: as_lanes(
        context, builder, values[0], number, lanes
    )


@intrinsic
def lane_numbers(_: Any) -> Lowering:
    """0, 1, ..., 15."""
    return INTS(), lambda *_: constant(range(WIDTH))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Lowering:
    lanes = shared_lanes(chosen, otherwise)
    assert lanes is not None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(
            values[0],
            as_lanes(context, builder, values[1], chosen, lanes),
            as_lanes(context, builder, values[2], otherwise, lanes),
        )

    return lanes(MASK, chosen, otherwise), emit


@intrinsic
def to_floats(_: Any, ints: Any) -> Lowering:
    return FLOATS(INTS), lambda context, builder, signature, values: builder.sitofp(
        values[0], context.get_value_type(FLOATS)
    )


@intrinsic
def reinterpret(_: Any, lanes: Any) -> Lowering:
    """The bits of floats as integers, or the reverse."""
    other = INTS if lanes == FLOATS else FLOATS
    return other(lanes), lambda context, builder, signature, values: builder.bitcast(
        values[0], context.get_value_type(other)
    )


@intrinsic
def lane(_: Any, lanes: Any, index: Any) -> Lowering:
    return lanes.dtype(
        lanes, types.int64
    ), lambda context, builder, signature, values: builder.extract_element(*values)


def folding(lanes: LanesType, combine: Callable[..., Any]) -> Lowering:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, step = values[0], lanes.width
        while step := step // 2:
            partners = constant(index ^ step for index in range(lanes.width))
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, INT32(0))

    return lanes.dtype(lanes), emit


@intrinsic
def highest(_: Any, lanes: Any) -> Lowering:
    """The greatest of the sixteen, none of which may be NaN."""
    return folding(lanes, extreme(">"))


@intrinsic
def summed(_: Any, lanes: Any) -> Lowering:
    return folding(lanes, instruction("add", "fadd"))


def count_bits(builder: Any, name: str, mask: Any, *flags: Any) -> Any:
    count = call_llvm(builder, name, LANE_BITS, builder.bitcast(mask, LANE_BITS), *flags)
    return builder.zext(count, ir.IntType(64))


@intrinsic
def count_true(_: Any, mask: Any) -> Lowering:
    return types.int64(MASK), lambda context, builder, signature, values: count_bits(
        builder, "llvm.ctpop.i16", values[0]
    )


@intrinsic
def first_true(_: Any, mask: Any) -> Lowering:
    """The first lane that is set, or WIDTH if none is."""
    return types.int64(MASK), lambda context, builder, signature, values: count_bits(
        builder, "llvm.cttz.i16", values[0], cgutils.false_bit
    )


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Lowering:
    """The place of the lowest bit that is set in a word."""
    return types.uint64(types.uint64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.false_bit
    )


@type_callable(operator.invert)
def infer_invert(_: Any) -> Any:
    return lambda mask: MASK if mask == MASK else None


@lower_builtin(operator.invert, LanesType)
def lower_invert(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.not_(values[0])

"""Moving lanes to and from arrays.

Arrays are contiguous, of 32-bit numbers or of doubles. In one with a vector to a row, a position
counts vectors; in a flat one it counts elements. Nothing is checked without NUMBA_BOUNDSCHECK.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from glasswood.kernels.lanes import (
    DOUBLES,
    INT32,
    INTS,
    WIDTH,
    LanesType,
    Lowering,
    call_llvm,
    constant,
)

RECORD_SIZE = 4
"""Integers in a record: a weight, an amount, a count, and padding to one 128-bit addition."""

CACHE_LINE = 64
INT64 = ir.IntType(64)
VECTOR = ir.VectorType(INT32, WIDTH)


def empty_vectors(count: int, dtype: type[np.generic] = np.int32) -> NDArray[Any]:
    """Room for `count` vectors, none of which straddles two cache lines."""
    room = np.empty((count + 1) * CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    width = CACHE_LINE // np.dtype(dtype).itemsize
    return room[start : start + count * CACHE_LINE].view(dtype).reshape(count, width)


def lanes_of(array_type: Any) -> LanesType:
    return DOUBLES if array_type.dtype == types.float64 else INTS


def supports(context: Any, feature: str) -> bool:
    """Whether the code is being compiled for a processor with this feature."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def element_pointer(
    context: Any, builder: Any, array_type: Any, array: Any, index: Any, reach: Any
) -> Any:
    """The address of an element, from which `reach` elements will be touched."""
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for edge in index, builder.add(index, reach):
            cgutils.do_boundscheck(context, builder, edge, builder.add(fields.nitems, INT64(1)))
    return builder.gep(fields.data, [index])


def vector_pointer(
    context: Any, builder: Any, array_type: Any, array: Any, position: Any, length: int
) -> Any:
    lanes = lanes_of(array_type)
    index = builder.mul(position, INT64(lanes.width if array_type.ndim == 2 else 1))
    start = element_pointer(context, builder, array_type, array, index, INT64(length))
    element = context.get_value_type(lanes.dtype)
    return builder.bitcast(start, ir.VectorType(element, length).as_pointer())


@intrinsic
def load(_: Any, array: Any, position: Any) -> Lowering:
    lanes = lanes_of(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = vector_pointer(context, builder, array, values[0], values[1], lanes.width)
        return builder.load(pointer, align=4)

    return lanes(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, position: Any, lanes: Any) -> Lowering:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = vector_pointer(context, builder, array, values[0], values[1], lanes.width)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.int64, lanes_of(array)), emit


def emit_gather(
    context: Any, builder: Any, array_type: Any, array: Any, start: Any, indices: Any
) -> Any:
    # Sixteen plain loads. The gather instruction is slower on AMD, and on Intel since Downfall.
    result = ir.Constant(VECTOR, ir.Undefined)
    for number in map(INT32, range(WIDTH)):
        index = builder.add(start, builder.zext(builder.extract_element(indices, number), INT64))
        pointer = element_pointer(context, builder, array_type, array, index, INT64(1))
        result = builder.insert_element(result, builder.load(pointer), number)
    return result


@intrinsic
def gather(_: Any, array: Any, start: Any, indices: Any) -> Lowering:
    """array[start + indices], lane by lane."""
    return INTS(array, types.int64, INTS), lambda context, builder, signature, values: emit_gather(
        context, builder, array, *values
    )


@intrinsic(prefer_literal=True)
def gather_near(_: Any, array: Any, start: Any, indices: Any, span: Any) -> Lowering:
    """`gather` for indices below `span`, a constant 8, 16 or 32, all of which may be read.

    On x86 a few loads and shuffles do that several times as fast as a true gather.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flat, first, steps, _ = values
        if supports(context, "avx512f"):
            width, name = 16, "llvm.x86.avx512.permvar.si.512"
        elif supports(context, "avx2"):
            width, name = 8, "llvm.x86.avx2.permd"
        else:
            return emit_gather(context, builder, array, flat, first, steps)
        length = min(width, span.literal_value)
        result = None
        for offset in range(0, span.literal_value, length):
            at = builder.add(first, INT64(offset))
            source = builder.load(
                vector_pointer(context, builder, array, flat, at, length), align=4
            )
            source = builder.shuffle_vector(source, source, constant(range(width)))
            parts = []
            for part in range(0, WIDTH, width):
                wanted = builder.shuffle_vector(steps, steps, constant(range(part, part + width)))
                parts.append(call_llvm(builder, name, source.type, source, wanted))
            picked = builder.shuffle_vector(parts[0], parts[-1], constant(range(WIDTH)))
            is_here = builder.icmp_signed(">=", steps, constant([offset] * WIDTH))
            result = picked if result is None else builder.select(is_here, picked, result)
        return result

    return INTS(array, types.int64, INTS, span), emit


@intrinsic
def add_record(_: Any, array: Any, position: Any, weight: Any, amount: Any, count: Any) -> Lowering:
    """Add to the record that starts at an element of a flat array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        record = constant([0] * RECORD_SIZE)
        for number, field in enumerate(values[2:]):
            record = builder.insert_element(record, field, INT32(number))
        pointer = vector_pointer(context, builder, array, values[0], values[1], RECORD_SIZE)
        builder.store(builder.add(builder.load(pointer, align=4), record), pointer, align=4)

    return types.void(array, types.int64, types.int32, types.int32, types.int32), emit


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Lowering:
    """Start fetching an element of a flat array into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = element_pointer(context, builder, array, values[0], values[1], INT64(0))
        address = builder.bitcast(pointer, cgutils.voidptr_t)
        to_read, into_every_level, as_data = INT32(0), INT32(3), INT32(1)
        call_llvm(
            builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, into_every_level, as_data
        )

    return types.void(array, types.int64), emit


@intrinsic
def load_records(_: Any, array: Any, position: Any) -> Lowering:
    """Sixteen consecutive records, as lanes of weights, of amounts and of counts."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        length = WIDTH * RECORD_SIZE
        records = builder.load(
            vector_pointer(context, builder, array, values[0], values[1], length), align=4
        )
        fields = [
            builder.shuffle_vector(records, records, constant(range(field, length, RECORD_SIZE)))
            for field in range(3)
        ]
        return context.make_tuple(builder, signature.return_type, fields)

    return types.UniTuple(INTS, 3)(array, types.int64), emit


@intrinsic
def is_raised(_: Any, flag: Any) -> Lowering:
    """Read a one-byte flag that another thread may set. A plain read could be hoisted."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = context.make_array(flag)(context, builder, values[0]).data
        return cgutils.is_not_null(builder, builder.load_atomic(pointer, "monotonic", 1))

    return types.boolean(flag), emit

"""Integer intrinsics for kernels: random bits, bit scans and unchecked memory access."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LOW_32_BITS = 2**32 - 1

_BOOL = ir.IntType(1)
_INT64 = ir.IntType(64)
_SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15
_SPLITMIX_ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)  # (shift, multiplier)


@intrinsic
def generate_random_bits(_: Any, seed: Any, counter: Any) -> Any:
    """Return the 64 bits at index `counter` of the SplitMix64 stream `seed`.

    The generator has no state, so the result does not depend on the order in which threads run.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        seed_value, counter_value = args
        bits = builder.add(seed_value, builder.mul(counter_value, _INT64(_SPLITMIX_INCREMENT)))
        for shift, multiplier in _SPLITMIX_ROUNDS:
            bits = builder.xor(bits, builder.lshr(bits, _INT64(shift)))
            bits = builder.mul(bits, _INT64(multiplier))
        return bits

    return types.int64(types.int64, types.int64), codegen


@intrinsic
def reduce_to_range(_: Any, bits: Any, limit: Any) -> Any:
    """Map the upper 32 random `bits` to an integer in `range(limit)`. The lower 32 remain usable for another draw."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits_value, limit_value = args
        high_bits = builder.lshr(bits_value, _INT64(32))
        return builder.lshr(builder.mul(high_bits, limit_value), _INT64(32))

    return types.int64(types.int64, types.int64), codegen


def to_uint32_thresholds(probabilities: np.ndarray) -> np.ndarray:
    """Return the thresholds for which `bits & LOW_32_BITS <= threshold` holds with these probabilities."""
    return (np.clip(probabilities, 0, 1) * LOW_32_BITS).astype(np.uint32)


@intrinsic
def count_trailing_zeros(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit of `mask`, or 64 if it is zero."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_zero_undefined = _BOOL(0)
        return builder.cttz(args[0], is_zero_undefined)

    return types.int64(types.int64), codegen


@intrinsic
def count_set_bits(_: Any, mask: Any) -> Any:
    """Return the number of bits of `mask` that are 1."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), codegen


@intrinsic
def load_int64(_: Any, data: Any, start: Any) -> Any:
    """Return the bytes `data[start : start + 8]` as a little-endian integer, without a bounds check."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(data)(context, builder, args[0])
        pointer = builder.gep(array.data, [args[1]])
        return builder.load(builder.bitcast(pointer, _INT64.as_pointer()), align=1)

    return types.int64(data, types.int64), codegen


@intrinsic
def as_pointer(_: Any, array: Any) -> Any:
    """Return a pointer to a C-contiguous array. Indexing a pointer skips Numba's check for negative indices."""
    if array.layout != "C":
        return None  # Numba reports a typing error

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), codegen


@intrinsic
def unlikely(_: Any, condition: Any) -> Any:
    """Return `condition`, with a hint to LLVM that it is rarely true.

    Without the hint LLVM may replace the branch with a select, so that the common path also waits for the rare one.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(_BOOL, [_BOOL, _BOOL])
        expect = cgutils.get_or_insert_function(builder.module, function_type, "llvm.expect.i1")
        return builder.call(expect, [args[0], _BOOL(0)])

    return types.boolean(types.boolean), codegen

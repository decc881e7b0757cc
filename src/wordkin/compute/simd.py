"""Matrices whose rows stay in SIMD registers inside a kernel.

Numba's own array loops reload a row from memory for every operation. In a kernel, `matrix[i]` of an `AlignedMatrix` is
instead a value, which LLVM lowers to AVX-512, AVX2, SSE or NEON registers. Rows support `+ - * /`, `min` and `max`.
The right operand may also be a scalar or a narrower row, which is repeated. `matrix[i, j]` is a single float.
Indices are not checked.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from wordkin.compute.simd_types import (
    CACHE_LINE_FLOATS,
    FAST_MATH,
    FLOAT,
    FLOAT_SIZE,
    INT32,
    MAX_REGISTER_BLOCK_WIDTH,
    SIMD_WIDTH,
    VECTOR,
    MatrixType,
    RowType,
    broadcast_scalar,
    get_register_block_width,
    load_vector,
    offset_pointer,
    pack_row,
    store_vector,
    unpack_row,
)

_CACHE_LINE_SIZE = CACHE_LINE_FLOATS * FLOAT_SIZE
_COPY_CHUNK_FLOATS = 1 << 20
_COMPACTION_CHUNK_ROWS = 1024
_ACCUMULATOR_COUNT = 3  # independent partial sums in a reduction, because each addition waits for the previous one

# The arguments of `llvm.prefetch` after the address: for reading, into all cache levels, of data.
_PREFETCH_FLAGS = INT32(0), INT32(3), INT32(1)


def _round_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


def get_padded_width(dim: int) -> int:
    """Return the smallest width of at least `dim` floats that divides into cache lines and equal register blocks."""
    width = _round_up(dim, CACHE_LINE_FLOATS)
    while get_register_block_width(width) is None:
        width += CACHE_LINE_FLOATS
    return width


def _get_kernel_width(dim: int) -> int:
    """Return the floats per row that kernels process. A row of one register block omits a last vector of padding."""
    if dim <= MAX_REGISTER_BLOCK_WIDTH:
        return _round_up(dim, SIMD_WIDTH)
    return get_padded_width(dim)


class AlignedMatrix:
    """A zero-initialized float32 matrix whose rows start on a cache line and are padded to whole cache lines.

    Kernels index the object itself. Rows that are never written use no physical memory.

    Args:
        row_count: The number of rows.
        dim: The number of columns.
        min_width: Pad the rows as if `dim` were at least this large, so that one compiled kernel serves several `dim`.

    Attributes:
        values: A view without the padding, of shape `(row_count, dim)`.
        padded: A contiguous view that includes the padding.
        kernel_dim: The `dim` of a matrix without `min_width` that has the same type in kernels.
        address: The memory address of the first row, which is passed to kernels.
    """

    def __init__(self, row_count: int, dim: int, min_width: int = 0) -> None:
        self.kernel_dim = max(dim, min_width)
        self._allocate(row_count, dim, extra_row_count=0)

    def _allocate(self, row_count: int, dim: int, extra_row_count: int) -> None:
        width = get_padded_width(self.kernel_dim)
        self._buffer = np.zeros((row_count + extra_row_count) * width + CACHE_LINE_FLOATS, np.float32)
        self._offset = -self._buffer.ctypes.data % _CACHE_LINE_SIZE // FLOAT_SIZE
        self.padded = self._buffer[self._offset : self._offset + row_count * width].reshape(row_count, width)
        self.values = self.padded[:, :dim]
        self.address = self.padded.ctypes.data
        self._numba_type_ = MatrixType(_get_kernel_width(self.kernel_dim), width)

    @classmethod
    def from_array(cls, array: np.ndarray, min_width: int = 0) -> Self:
        """Return an aligned copy of a two-dimensional array."""
        matrix = cls(array.shape[0], array.shape[1], min_width)
        matrix.values[:] = array
        return matrix

    def reserve_rows(self, extra_row_count: int) -> None:
        """Reallocate with extra rows at the end, which only kernels can access. Existing views become invalid."""
        old_buffer = self._buffer
        old_offset = self._offset
        row_count, dim = self.values.shape
        self._allocate(row_count, dim, extra_row_count)

        # Copy from the end and shrink the old buffer after each chunk, so that the rows are never in memory twice.
        destination = self.padded.reshape(-1)
        for start in reversed(range(0, len(destination), _COPY_CHUNK_FLOATS)):
            end = min(start + _COPY_CHUNK_FLOATS, len(destination))
            destination[start:end] = old_buffer[old_offset + start : old_offset + end]
            old_buffer.resize(old_offset + start, refcheck=False)

    def release_as_array(self) -> np.ndarray:
        """Remove the padding in place and return a contiguous array. This matrix and its views become invalid."""
        row_count, dim = self.values.shape
        for start in range(0, row_count, _COMPACTION_CHUNK_ROWS):
            chunk = self.values[start : start + _COMPACTION_CHUNK_ROWS].flatten()
            self._buffer[start * dim : start * dim + len(chunk)] = chunk
        del self.padded, self.values, self.address, self._numba_type_
        self._buffer.resize((row_count, dim), refcheck=False)
        return self._buffer

    def __getitem__(self, index: Any) -> Any:
        return self.padded[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.padded[index] = value


def _is_element_index(index_type: Any) -> bool:
    """Return whether an index is a pair `i, j`, as opposed to a row number."""
    return isinstance(index_type, types.BaseTuple)


def _get_indexed_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Return the pointer to `matrix[i]` or `matrix[i, j]`, where the matrix and the index are the first two `args`."""
    matrix_type, index_type = signature.args[:2]
    pointer, index = args[:2]
    if _is_element_index(index_type):
        axes = list(zip(cgutils.unpack_tuple(builder, index), index_type, (matrix_type.stride, 1), strict=True))
    else:
        axes = [(index, index_type, matrix_type.stride)]
    for value, value_type, stride in axes:
        pointer = offset_pointer(builder, pointer, context.cast(builder, value, value_type, types.int64), stride)
    return pointer


def _broadcast_operand(context: Any, builder: Any, value: Any, value_type: Any, vector_count: int) -> list[Any]:
    """Return `vector_count` vectors that repeat `value`, which is a row or a scalar."""
    if isinstance(value_type, RowType):
        vectors = unpack_row(builder, value)
    else:
        vectors = [broadcast_scalar(builder, context.cast(builder, value, value_type, types.float32))]
    assert vector_count % len(vectors) == 0
    return vectors * (vector_count // len(vectors))


@type_callable(operator.getitem)
def _type_getitem(_: Any) -> Any:
    def infer_type(matrix: Any, index: Any) -> Any:
        if not isinstance(matrix, MatrixType):
            return None
        return types.float32 if _is_element_index(index) else RowType(matrix.width)

    return infer_type


@lower_builtin(operator.getitem, MatrixType, types.Any)
def _lower_getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix_type, index_type = signature.args
    pointer = _get_indexed_pointer(context, builder, signature, args)
    if _is_element_index(index_type):
        return builder.load(pointer)
    vector_count = matrix_type.width // SIMD_WIDTH
    return pack_row(builder, [load_vector(builder, pointer, index) for index in range(vector_count)])


@type_callable(operator.setitem)
def _type_setitem(_: Any) -> Any:
    def infer_type(matrix: Any, index: Any, value: Any) -> Any:
        return types.none if isinstance(matrix, MatrixType) else None

    return infer_type


@lower_builtin(operator.setitem, MatrixType, types.Any, types.Any)
def _lower_setitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix_type, index_type, value_type = signature.args
    value = args[2]
    pointer = _get_indexed_pointer(context, builder, signature, args)
    if _is_element_index(index_type):
        builder.store(context.cast(builder, value, value_type, types.float32), pointer)
    else:
        vectors = _broadcast_operand(context, builder, value, value_type, matrix_type.width // SIMD_WIDTH)
        for index, vector in enumerate(vectors):
            store_vector(builder, vector, pointer, index)
    return context.get_dummy_value()


def _type_row_operator(_: Any) -> Any:
    def infer_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, RowType) else None

    return infer_type


def _register_row_operator(functions: Sequence[Any], emit_operation: Callable[[Any, Any, Any], Any]) -> None:
    """Implement binary `functions` for rows, by applying `emit_operation(builder, x, y)` to each pair of vectors."""

    def lower_operator(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left = unpack_row(builder, args[0])
        right = _broadcast_operand(context, builder, args[1], signature.args[1], len(left))
        return pack_row(builder, [emit_operation(builder, x, y) for x, y in zip(left, right, strict=True)])

    for function in functions:
        type_callable(function)(_type_row_operator)
        lower_builtin(function, RowType, RowType)(lower_operator)
        lower_builtin(function, RowType, types.Number)(lower_operator)


def _emit_select(comparison: str, builder: Any, x: Any, y: Any) -> Any:
    """Emit `x if x <comparison> y else y` for each element."""
    return builder.select(builder.fcmp_ordered(comparison, x, y, flags=FAST_MATH), x, y)


_register_row_operator([operator.add, operator.iadd], partial(ir.IRBuilder.fadd, flags=FAST_MATH))
_register_row_operator([operator.sub, operator.isub], partial(ir.IRBuilder.fsub, flags=FAST_MATH))
_register_row_operator([operator.mul, operator.imul], partial(ir.IRBuilder.fmul, flags=FAST_MATH))
_register_row_operator([operator.truediv], partial(ir.IRBuilder.fdiv, flags=FAST_MATH))
_register_row_operator([min], partial(_emit_select, "<"))
_register_row_operator([max], partial(_emit_select, ">"))


@intrinsic
def make_zero_row(_: Any, matrix: Any) -> Any:
    """Return a row of zeros with the width of `matrix`."""
    row_type = RowType(matrix.width)

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_constant_null(row_type)

    return row_type(matrix), codegen


def _sum_vectors(builder: Any, row: Any) -> Any:
    """Return the elementwise sum of the vectors of a row."""
    vectors = unpack_row(builder, row)
    add = partial(builder.fadd, flags=("contract",))  # with reassociation, LLVM would merge the accumulators again
    accumulator_count = min(_ACCUMULATOR_COUNT, len(vectors))
    partial_sums = [reduce(add, vectors[start::_ACCUMULATOR_COUNT]) for start in range(accumulator_count)]
    return reduce(add, partial_sums)


@intrinsic
def sum_simd_columns(_: Any, row: Any) -> Any:
    """Return the elementwise sum of the vectors of `row`: a row of `SIMD_WIDTH` floats that has the same total."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return pack_row(builder, [_sum_vectors(builder, args[0])])

    return RowType(SIMD_WIDTH)(row), codegen


@intrinsic
def reduce_sum(_: Any, row: Any) -> Any:
    """Return the sum of all floats in `row`."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(FLOAT, [FLOAT, VECTOR])
        function_name = f"llvm.vector.reduce.fadd.v{SIMD_WIDTH}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, function_name)
        return builder.call(function, [FLOAT(0.0), _sum_vectors(builder, args[0])], fastmath=FAST_MATH)

    return types.float32(row), codegen


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Prefetch `array[index]`, of an `AlignedMatrix` or a one-dimensional array. `index` may be out of range."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(array, MatrixType):
            row_pointer = _get_indexed_pointer(context, builder, signature, args)
            line_starts = range(0, array.width, CACHE_LINE_FLOATS)
            pointers = [offset_pointer(builder, row_pointer, start) for start in line_starts]
        else:
            data = context.make_array(array)(context, builder, args[0]).data
            pointers = [builder.gep(data, [context.cast(builder, args[1], index, types.int64)])]
        byte_pointer_type = ir.IntType(8).as_pointer()
        function_type = ir.FunctionType(ir.VoidType(), [byte_pointer_type, INT32, INT32, INT32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for pointer in pointers:
            builder.call(function, [builder.bitcast(pointer, byte_pointer_type), *_PREFETCH_FLAGS])

    return types.void(array, index), codegen

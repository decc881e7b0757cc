"""Intrinsics on column ranges of an `AlignedMatrix`, for kernels that keep parts of several rows in registers.

A matrix can be divided into column ranges of three widths. Each range is a view that is indexed like the matrix:

- a *SIMD column* is one register wide,
- a *cache line* is `CACHE_LINE_FLOATS` wide, and
- a *register block* is as wide as all available registers together.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordkin.compute.simd_types import (
    CACHE_LINE_FLOATS,
    FAST_MATH,
    SIMD_WIDTH,
    MatrixType,
    RowType,
    broadcast_scalar,
    get_register_block_width,
    load_vector,
    offset_pointer,
    pack_row,
    shuffle_vectors,
    store_vector,
    unpack_row,
)


def _define_block_count(get_block_width: Callable[[int], Any]) -> Any:
    """Return an intrinsic that counts the column ranges of a matrix. `get_block_width` takes the matrix's width."""

    @intrinsic
    def count_blocks(_: Any, matrix: Any) -> Any:
        block_count = matrix.width // get_block_width(matrix.width)

        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.get_constant(types.int64, block_count)

        return types.int64(matrix), codegen

    return count_blocks


def _define_block_view(get_block_width: Callable[[int], Any]) -> Any:
    """Return an intrinsic that views one column range of a matrix. `get_block_width` takes the matrix's width."""

    @intrinsic
    def get_block(_: Any, matrix: Any, block_index: Any) -> Any:
        block_width = get_block_width(matrix.width)

        def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return offset_pointer(builder, args[0], args[1], block_width)

        return MatrixType(block_width, matrix.stride)(matrix, types.int64), codegen

    return get_block


count_simd_columns = _define_block_count(lambda _: SIMD_WIDTH)
count_register_blocks = _define_block_count(get_register_block_width)
get_simd_column = _define_block_view(lambda _: SIMD_WIDTH)
get_cache_line = _define_block_view(lambda _: CACHE_LINE_FLOATS)
get_register_block = _define_block_view(get_register_block_width)


@intrinsic
def gather_rows(_: Any, simd_column: Any, indices: Any) -> Any:
    """Return the rows of `simd_column` at the tuple `indices`, concatenated into a single row."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index_values = cgutils.unpack_tuple(builder, args[1])
        row_indices = [context.cast(builder, value, indices.dtype, types.int64) for value in index_values]
        vectors = []
        for row_index in row_indices:
            row_pointer = offset_pointer(builder, args[0], row_index, simd_column.stride)
            vectors.append(load_vector(builder, row_pointer))
        return pack_row(builder, vectors)

    return RowType(len(indices) * SIMD_WIDTH)(simd_column, indices), codegen


@intrinsic
def broadcast_from_cache_lines(_: Any, matrix: Any, offset: Any) -> Any:
    """Return a row with one vector per cache line of `matrix[0]`, filled with the float at `offset` in that line."""
    line_count = matrix.width // CACHE_LINE_FLOATS

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first_pointer = offset_pointer(builder, args[0], args[1])
        vectors = []
        for line_index in range(line_count):
            scalar = builder.load(offset_pointer(builder, first_pointer, line_index, CACHE_LINE_FLOATS))
            vectors.append(broadcast_scalar(builder, scalar))
        return pack_row(builder, vectors)

    return RowType(line_count * SIMD_WIDTH)(matrix, types.int64), codegen


@intrinsic
def store_weighted_sum(
    _: Any,
    target: Any,
    target_index: Any,
    source: Any,
    source_index: Any,
    source_weight: Any,
    row: Any,
    row_weight: Any,
) -> Any:
    """Set `target[target_index] = source[source_index] * source_weight + row * row_weight`.

    Unlike that expression, this loads and stores one vector at a time, so only `row` occupies registers.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target_pointer = offset_pointer(builder, args[0], args[1], target.stride)
        source_pointer = offset_pointer(builder, args[2], args[3], source.stride)
        source_weights = broadcast_scalar(builder, args[4])
        row_weights = broadcast_scalar(builder, args[6])
        for index, row_vector in enumerate(unpack_row(builder, args[5])):
            source_term = builder.fmul(load_vector(builder, source_pointer, index), source_weights, flags=FAST_MATH)
            row_term = builder.fmul(row_vector, row_weights, flags=FAST_MATH)
            store_vector(builder, builder.fadd(source_term, row_term, flags=FAST_MATH), target_pointer, index)

    return types.void(target, types.int64, source, types.int64, types.float32, row, types.float32), codegen


def _sum_each_vector(builder: Any, vectors: list[Any]) -> Any:
    """Return the vector whose element i is the sum of the elements of `vectors[i]`, for `SIMD_WIDTH` vectors.

    This is a butterfly reduction. Each round merges pairs of vectors `x` and `y`: element i of the result adds
    elements i and `i ^ half` of `y` if the bit `half` of i is set, and of `x` otherwise.
    """
    while half := len(vectors) // 2:
        direct_indices = [index + SIMD_WIDTH if index & half else index for index in range(SIMD_WIDTH)]
        partner_indices = [index ^ half for index in direct_indices]
        merged_vectors = []
        for x, y in zip(vectors[:half], vectors[half:], strict=True):
            direct = shuffle_vectors(builder, x, y, direct_indices)
            partner = shuffle_vectors(builder, x, y, partner_indices)
            merged_vectors.append(builder.fadd(direct, partner))
        vectors = merged_vectors
    return vectors[0]


@intrinsic
def reduce_row_sums(_: Any, simd_column: Any) -> Any:
    """Return the sums of the first `CACHE_LINE_FLOATS` rows of `simd_column`, as a row of one cache line.

    This takes a third of the instructions of calling `reduce_sum` on each row.
    """

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = []
        for row_index in range(CACHE_LINE_FLOATS):
            row_pointer = offset_pointer(builder, args[0], row_index, simd_column.stride)
            vectors.append(load_vector(builder, row_pointer))
        starts = range(0, CACHE_LINE_FLOATS, SIMD_WIDTH)
        return pack_row(builder, [_sum_each_vector(builder, vectors[start : start + SIMD_WIDTH]) for start in starts])

    return RowType(CACHE_LINE_FLOATS)(simd_column), codegen

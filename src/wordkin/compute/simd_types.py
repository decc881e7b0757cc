"""The Numba types of aligned matrices and their rows, and functions that emit LLVM IR for them.

A row is represented as an array of LLVM vectors that each fill one SIMD register, because LLVM would split a single
long vector into scalars. The width is part of the type, so a kernel is compiled and cached once per width.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox

FLOAT_SIZE = 4  # bytes
CACHE_LINE_FLOATS = 16
SIMD_WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8  # floats in one register, or in two on NEON

FLOAT = ir.FloatType()
INT32 = ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, SIMD_WIDTH)
FAST_MATH = ("fast",)

# A register block is the part of a row that a kernel keeps in registers. The registers of AVX2 and of NEON hold 8 cache
# lines, of which one is needed for temporaries. With fewer than 4, additions stall on their predecessors' latency.
_REGISTER_BLOCK_WIDTHS = tuple(line_count * CACHE_LINE_FLOATS for line_count in (7, 6, 5, 4))
MAX_REGISTER_BLOCK_WIDTH = max(_REGISTER_BLOCK_WIDTHS)

_VECTOR_ALIGNMENT = FLOAT_SIZE * SIMD_WIDTH


def get_register_block_width(row_width: int) -> int | None:
    """Return the largest register block width that divides `row_width`, or None if there is none."""
    if row_width <= MAX_REGISTER_BLOCK_WIDTH:
        return row_width
    for block_width in _REGISTER_BLOCK_WIDTHS:
        if row_width % block_width == 0:
            return block_width
    return None


class MatrixType(types.Type):
    """The type of a matrix whose rows are `stride` floats apart. Kernels use the first `width` floats of each row."""

    def __init__(self, width: int, stride: int) -> None:
        self.width = width
        self.stride = stride
        super().__init__(f"Matrix_width{width}_stride{stride}_simd{SIMD_WIDTH}")


class RowType(types.Type):
    """The type of `width` floats that are held in registers."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Row{width}")


@register_model(MatrixType)
class _MatrixModel(models.PrimitiveModel):
    def __init__(self, manager: Any, matrix_type: MatrixType) -> None:
        super().__init__(manager, matrix_type, FLOAT.as_pointer())


@register_model(RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row_type: RowType) -> None:
        super().__init__(manager, row_type, ir.ArrayType(VECTOR, row_type.width // SIMD_WIDTH))


@unbox(MatrixType)
def _unbox_matrix(_: MatrixType, matrix: Any, context: Any) -> NativeValue:
    """Pass an `AlignedMatrix` to a kernel as the pointer in its `address` attribute."""
    address = context.pyapi.object_getattr_string(matrix, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(context.builder.bitcast(pointer, FLOAT.as_pointer()))


def pack_row(builder: Any, vectors: Sequence[Any]) -> Any:
    return cgutils.pack_array(builder, vectors)


def unpack_row(builder: Any, row: Any) -> list[Any]:
    return [builder.extract_value(row, index) for index in range(row.type.count)]


def shuffle_vectors(builder: Any, left: Any, right: Any, indices: Sequence[int]) -> Any:
    """Return the vector of the elements at `indices` in the concatenation of `left` and `right`."""
    mask = ir.Constant(ir.VectorType(INT32, SIMD_WIDTH), list(indices))
    return builder.shuffle_vector(left, right, mask)


def broadcast_scalar(builder: Any, scalar: Any) -> Any:
    """Return a vector whose elements all equal `scalar`."""
    vector = builder.insert_element(ir.Constant(VECTOR, ir.Undefined), scalar, INT32(0))
    return shuffle_vectors(builder, vector, vector, [0] * SIMD_WIDTH)


def offset_pointer(builder: Any, pointer: Any, index: Any, stride: int = 1) -> Any:
    """Return a float pointer advanced by `index * stride` elements. `index` is a Python int or an LLVM i64 value."""
    offset = INT32(index * stride) if isinstance(index, int) else builder.mul(index, index.type(stride))
    return builder.gep(pointer, [offset], inbounds=True)


def _get_vector_pointer(builder: Any, row_pointer: Any, vector_index: int) -> Any:
    return builder.bitcast(offset_pointer(builder, row_pointer, vector_index, SIMD_WIDTH), VECTOR.as_pointer())


def load_vector(builder: Any, row_pointer: Any, vector_index: int = 0) -> Any:
    return builder.load(_get_vector_pointer(builder, row_pointer, vector_index), align=_VECTOR_ALIGNMENT)


def store_vector(builder: Any, vector: Any, row_pointer: Any, vector_index: int) -> None:
    builder.store(vector, _get_vector_pointer(builder, row_pointer, vector_index), align=_VECTOR_ALIGNMENT)

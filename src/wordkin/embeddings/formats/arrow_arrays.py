"""Arrow arrays, and conversion between float32 and text with Arrow's kernels, which are exact and release the GIL.

Arrays are built from buffers, because `pyarrow.array` imports pandas, which takes longer than most conversions.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.formats.base import split_rows


def to_arrow_strings(strings: Sequence[bytes]) -> Any:
    """Return an Arrow string array. The bytes are not validated as UTF-8."""
    offsets = np.cumsum([0, *map(len, strings)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(strings), pa.py_buffer(offsets), pa.py_buffer(b"".join(strings)))


def to_arrow_array(array: np.ndarray) -> Any:
    """Return the flattened values of a numeric array as an Arrow array."""
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), array.size, [None, pa.py_buffer(array.ravel())])


def parse_rows(rows: Sequence[bytes], dim: int) -> np.ndarray | None:
    """Return the flattened values of `rows`, or None unless each is `dim` numbers without surrounding whitespace."""
    fields = pc.ascii_split_whitespace(to_arrow_strings(rows))
    field_counts = np.diff(np.from_dlpack(fields.offsets))
    if (field_counts != dim).any():
        return None
    try:
        return np.from_dlpack(pc.cast(fields.values, pa.float32()))
    except pa.ArrowInvalid:
        return None


def format_rows(matrix: np.ndarray, separator: str) -> Iterator[list[bytes]]:
    """Yield blocks of rows as text. Each value has the fewest digits that parse back to the same float32."""
    (separator_scalar,) = to_arrow_strings([separator.encode()])

    def format_block(block: np.ndarray) -> list[bytes]:
        fields = pc.cast(to_arrow_array(block), pa.string())
        rows = pa.FixedSizeListArray.from_arrays(fields, block.shape[1]).cast(pa.list_(pa.string()))
        return pc.binary_join(rows, separator_scalar).view(pa.binary()).to_pylist()

    with ThreadPool() as pool:
        yield from pool.map_bounded(format_block, (matrix[rows] for rows in split_rows(*matrix.shape)))

"""Quantization of matrices to about three bits per value, and compression of other arrays, for compact model files.

Each row is split into its projection on the mean direction of all rows, which is stored exactly, and a residual,
because vectors that were never centered differ only in their residuals. The residual is rounded to multiples of a step
size of that row, and the resulting integers are Huffman coded. So the error is bounded for any distribution of values,
and there is no codebook to train.
"""

from collections.abc import Mapping

import numpy as np
from zlib_ng import zlib_ng

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.embeddings.formats.base import split_rows
from wordkin.embeddings.similarity import compute_inverse_norms

# The step size relative to the residual's root mean square. It costs 3.1 bits per value, and the rounding error is
# 2% of the residual's squared norm.
_RELATIVE_STEP = 0.5
_FULL_STEP_DIM = 128  # a shorter row has fewer errors to average out, so its steps are proportionally finer
_MAX_CODE = 127  # of an int8
_MAX_MAGNITUDE = 1e30  # so that the norm of a row fits in a float32


def compress_array(array: np.ndarray, strategy: int = zlib_ng.Z_DEFAULT_STRATEGY) -> np.ndarray:
    """Return the bytes of `array` as a zlib stream, in a uint8 array."""
    compressor = zlib_ng.compressobj(strategy=strategy)
    data = compressor.compress(np.ascontiguousarray(array).data) + compressor.flush()
    return np.frombuffer(data, np.uint8)


def decompress_array(compressed: np.ndarray, dtype: str, name: str) -> np.ndarray:
    """Invert `compress_array`, within the limit on decompressed sizes. `name` is the file's name in error messages."""
    decompressor = zlib_ng.decompressobj()
    data = decompressor.decompress(compressed.data, limits.get_decompressed_size_limit(len(compressed)))
    if not decompressor.eof:
        raise limits.make_decompressed_size_error(len(compressed), name, "Use the model that it was made from.")
    return np.frombuffer(data, dtype)


def _compute_mean_direction(matrix: np.ndarray) -> np.ndarray:
    """Return the normalized sum of the normalized rows, or zeros if that sum is zero."""
    total = compute_inverse_norms(matrix) @ matrix
    return np.asarray(total * compute_inverse_norms(total[None]))


def quantize_matrix(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Return arrays from which row i is approximated as `lengths[i] * direction + steps[i] * codes[i]`."""
    if max(-matrix.min(), matrix.max()) > _MAX_MAGNITUDE:
        raise WordkinError(
            f"Values above {_MAX_MAGNITUDE:g} are too large for {format_option('compact', True)}. Omit that option."
        )
    row_count, dim = matrix.shape
    direction = _compute_mean_direction(matrix)
    lengths = matrix @ direction
    steps = np.empty(row_count, np.float32)
    codes = np.empty((row_count, dim), np.int8)
    relative_step = _RELATIVE_STEP * min(1, dim / _FULL_STEP_DIM)
    for rows in split_rows(row_count, dim):
        residuals = matrix[rows] - np.outer(lengths[rows].astype(np.float64), direction)
        default_steps = relative_step * np.sqrt(np.mean(residuals**2, axis=1))
        min_steps = np.abs(residuals).max(axis=1) / _MAX_CODE
        block_steps = np.maximum(default_steps, min_steps)
        steps[rows] = block_steps
        codes[rows] = np.rint(residuals / np.where(block_steps > 0, block_steps, 1)[:, None])
    compressed_codes = compress_array(codes, zlib_ng.Z_HUFFMAN_ONLY)  # the codes have no repeated substrings to match
    return {"direction": direction, "lengths": lengths, "steps": steps, "codes": compressed_codes}


def dequantize_matrix(arrays: Mapping[str, np.ndarray], name: str, limit: int | None = None) -> np.ndarray:
    """Return the first `limit` rows, read-only, from the result of `quantize_matrix`. `name` is for error messages."""
    direction = arrays["direction"]
    lengths = arrays["lengths"][:limit]
    steps = arrays["steps"][:limit]
    codes = decompress_array(arrays["codes"], "i1", name).reshape(-1, len(direction))[:limit]
    matrix = np.empty(codes.shape, np.float32)
    for rows in split_rows(*codes.shape):
        np.multiply(codes[rows], steps[rows, None], out=matrix[rows])
        matrix[rows] += np.outer(lengths[rows], direction)
    matrix.flags.writeable = False
    return matrix

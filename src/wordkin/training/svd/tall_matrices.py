"""Multithreaded operations on dense matrices with many rows and few columns.

The rows are processed in chunks of a fixed size, so the results are bit-identical for any number of threads.
"""

from collections.abc import Callable

import numpy as np

from wordkin.compute.thread_pool import ThreadPool

_CHUNK_ROW_COUNT = 2048
_TRANSPOSE_ROW_COUNT = 256  # rows transposed at a time, few enough to stay in the CPU cache


def _map_row_chunks[Result](task: Callable[[slice], Result], row_count: int, pool: ThreadPool) -> list[Result]:
    if row_count <= _CHUNK_ROW_COUNT:
        return [task(slice(0, row_count))]
    chunks = [slice(start, start + _CHUNK_ROW_COUNT) for start in range(0, row_count, _CHUNK_ROW_COUNT)]
    return pool.map_eager(task, chunks)


def compute_gram_matrix(tall: np.ndarray, pool: ThreadPool) -> np.ndarray:
    """Return `tall.T @ tall` in float64."""

    def compute_partial_sum(rows: slice) -> np.ndarray:
        chunk = tall[rows].astype(np.float64)
        return chunk.T @ chunk

    return np.asarray(sum(_map_row_chunks(compute_partial_sum, len(tall), pool)))


def multiply_tall(tall: np.ndarray, factor: np.ndarray, pool: ThreadPool) -> np.ndarray:
    """Return `tall @ factor` in float32."""
    factor = factor.astype(np.float32)
    product = np.empty((len(tall), factor.shape[1]), np.float32)

    def multiply_chunk(rows: slice) -> None:
        np.matmul(tall[rows], factor, out=product[rows])

    _map_row_chunks(multiply_chunk, len(tall), pool)
    return product


def orthogonalize_against(basis: np.ndarray, tall: np.ndarray, pool: ThreadPool) -> np.ndarray:
    """Make the columns of `tall` orthogonal to the orthonormal rows of `basis`, in place.

    Returns:
        The coefficients of the subtracted projections, `basis @ tall`.
    """
    partial_sums = _map_row_chunks(lambda rows: basis[:, rows] @ tall[rows], len(tall), pool)
    coefficients = np.asarray(sum(partial_sums))

    def subtract_projection(rows: slice) -> None:
        np.subtract(tall[rows], basis[:, rows].T @ coefficients, out=tall[rows])

    _map_row_chunks(subtract_projection, len(tall), pool)
    return coefficients


def transpose_into(destination: np.ndarray, tall: np.ndarray, pool: ThreadPool) -> None:
    """Copy `tall.T` into `destination`."""

    def transpose_chunk(rows: slice) -> None:
        for start in range(rows.start, min(rows.stop, len(tall)), _TRANSPOSE_ROW_COUNT):
            stop = start + _TRANSPOSE_ROW_COUNT
            destination[:, start:stop] = tall[start:stop].T

    _map_row_chunks(transpose_chunk, len(tall), pool)

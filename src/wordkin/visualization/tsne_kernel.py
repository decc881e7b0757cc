"""The compiled kernel for t-SNE's forces. It is a separate module so that small plots do not import Numba."""

import math

import numpy as np

from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import AlignedMatrix, make_zero_row, reduce_sum
from wordkin.compute.simd_types import CACHE_LINE_FLOATS
from wordkin.compute.thread_pool import ThreadPool

_PADDING_COORDINATE = 1e9  # the points that pad the last SIMD block are so distant that they exert no force


@jit_kernel
def _accumulate_forces(
    xs: AlignedMatrix,
    ys: AlignedMatrix,
    indptr: np.ndarray,
    indices: np.ndarray,
    affinities: np.ndarray,
    thread_index: int,
    thread_count: int,
    sums: np.ndarray,
) -> None:
    """Compute the forces on one thread's range of the points.

    Args:
        xs: The x coordinates, in blocks of `CACHE_LINE_FLOATS`. The rows are contiguous, so `xs[0, i]` is point i.
        ys: The y coordinates, in the same layout.
        indptr: The row offsets of the affinity matrix, in CSR format.
        indices: Its column indices.
        affinities: Its values.
        thread_index: Which of the `thread_count` equal ranges of points to compute.
        thread_count: The number of ranges.
        sums: The output, with a row for each point: attraction x and y, repulsion x and y, and the sum of weights.
    """
    point_count = len(sums)
    block_count = (point_count + CACHE_LINE_FLOATS - 1) // CACHE_LINE_FLOATS
    start = point_count * thread_index // thread_count
    stop = point_count * (thread_index + 1) // thread_count
    for point in range(start, stop):
        x = xs[0, point]
        y = ys[0, point]

        attraction_x = np.float32(0)
        attraction_y = np.float32(0)
        for entry in range(indptr[point], indptr[point + 1]):
            dx = x - xs[0, indices[entry]]
            dy = y - ys[0, indices[entry]]
            strength = affinities[entry] / (np.float32(1) + dx * dx + dy * dy)
            attraction_x = attraction_x + strength * dx
            attraction_y = attraction_y + strength * dy

        repulsion_x = make_zero_row(xs)
        repulsion_y = make_zero_row(xs)
        weight_sums = make_zero_row(xs)
        for block in range(block_count):
            block_dx = xs[block] - x
            block_dy = ys[block] - y
            weights = (make_zero_row(xs) + 1.0) / (block_dx * block_dx + block_dy * block_dy + 1.0)
            weight_sums += weights
            repulsion_x = repulsion_x - weights * block_dx * weights
            repulsion_y = repulsion_y - weights * block_dy * weights

        sums[point, 0] = attraction_x
        sums[point, 1] = attraction_y
        sums[point, 2] = reduce_sum(repulsion_x)
        sums[point, 3] = reduce_sum(repulsion_y)
        sums[point, 4] = reduce_sum(weight_sums) - 1  # excludes the weight of the point with itself


class ForceKernel:
    """Computes t-SNE's forces over all pairs of points with SIMD. The result does not depend on the thread count.

    Args:
        indptr: The row offsets of the affinity matrix, in CSR format.
        indices: Its column indices.
        affinities: Its values.
        pool: The threads among which the points are divided.
    """

    def __init__(self, indptr: np.ndarray, indices: np.ndarray, affinities: np.ndarray, pool: ThreadPool) -> None:
        self._indptr = indptr
        self._indices = indices
        self._affinities = affinities
        self._pool = pool
        point_count = len(indptr) - 1
        block_count = math.ceil(point_count / CACHE_LINE_FLOATS)
        padding = np.full((block_count, CACHE_LINE_FLOATS), _PADDING_COORDINATE)
        self._xs = AlignedMatrix.from_array(padding)
        self._ys = AlignedMatrix.from_array(padding)
        self._sums = np.zeros((point_count, 5), np.float32)

    def compute_forces(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the fields of `projection.Forces`, as views of a buffer that the next call overwrites."""
        self._xs.padded.reshape(-1)[: len(points)] = points[:, 0]
        self._ys.padded.reshape(-1)[: len(points)] = points[:, 1]
        self._pool.run_on_all_threads(self._run_kernel)
        return self._sums[:, :2], self._sums[:, 2:4], self._sums[:, 4]

    def _run_kernel(self, thread_index: int) -> None:
        _accumulate_forces(
            self._xs,
            self._ys,
            self._indptr,
            self._indices,
            self._affinities,
            thread_index,
            self._pool.thread_count,
            self._sums,
        )

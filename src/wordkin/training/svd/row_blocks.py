"""Sparse matrices stored as lists of CSR row blocks. A block is one thread's unit of work."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from wordkin.compute.thread_pool import ThreadPool

_BLOCK_COUNT = 48  # several per core, so that no thread waits long for the last block


class CsrRowBlock(NamedTuple):
    """Consecutive rows of a sparse matrix in CSR format, with sorted column indices."""

    first_row: int
    indptr: np.ndarray  # row `first_row + i` has the entries `indptr[i] : indptr[i + 1]`
    indices: np.ndarray
    data: np.ndarray

    @property
    def row_count(self) -> int:
        return len(self.indptr) - 1

    def trim_buffers(self) -> None:
        """Shrink `indices` and `data` in place to the entries that a kernel has written."""
        entry_count = self.indptr[-1]
        self.indices.resize(entry_count, refcheck=False)
        self.data.resize(entry_count, refcheck=False)

    def compute_row_sums(self) -> np.ndarray:
        sums = np.zeros(self.row_count)
        nonempty_rows = np.flatnonzero(np.diff(self.indptr))
        sums[nonempty_rows] = np.add.reduceat(self.data, self.indptr[nonempty_rows])
        return sums

    def to_csr(self, column_count: int) -> sparse.csr_array:
        return sparse.csr_array((self.data, self.indices, self.indptr), (self.row_count, column_count))


def count_rows(blocks: list[CsrRowBlock]) -> int:
    return blocks[-1].first_row + blocks[-1].row_count


def count_entries(blocks: list[CsrRowBlock]) -> int:
    return sum(len(block.data) for block in blocks)


def partition_rows(cumulative_cost: np.ndarray, row_count: int) -> list[tuple[int, int]]:
    """Return the start and stop of row ranges of about equal cost.

    Args:
        cumulative_cost: The running total of the rows' costs.
        row_count: The stop of the last range.
    """
    cost_thresholds = np.linspace(0, cumulative_cost[-1], _BLOCK_COUNT + 1)[1:-1]
    inner_bounds = np.searchsorted(cumulative_cost, cost_thresholds)
    bounds = np.unique(np.r_[0, inner_bounds, row_count])
    return list(pairwise(bounds.tolist()))


def _wrap_csr(matrix: sparse.csr_array, first_row: int = 0) -> CsrRowBlock:
    """Return a SciPy matrix as one block that shares its entries."""
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return CsrRowBlock(first_row, matrix.indptr.astype(np.int64), indices, matrix.data)


def split_into_blocks(matrix: sparse.csr_array, first_row: int = 0) -> list[CsrRowBlock]:
    """Split a SciPy matrix into blocks with about equal numbers of entries, which share its memory.

    Args:
        matrix: The matrix to split.
        first_row: The index of its first row within a larger matrix.
    """
    _, indptr, indices, data = _wrap_csr(matrix)
    blocks = []
    for start, stop in partition_rows(indptr, matrix.shape[0]):
        entries = slice(indptr[start], indptr[stop])
        block_indptr = indptr[start : stop + 1] - indptr[start]
        blocks.append(CsrRowBlock(first_row + start, block_indptr, indices[entries], data[entries]))
    return blocks


def merge_blocks(blocks: list[CsrRowBlock], column_count: int, dtype: type | None = None) -> sparse.csr_array:
    """Copy the blocks into one SciPy matrix, whose values are cast to `dtype` if it is set."""
    data = np.concatenate([block.data for block in blocks], dtype=dtype, casting="unsafe")
    index_dtype = np.int32 if len(data) < 2**31 else np.int64
    row_lengths = [np.diff(block.indptr) for block in blocks]
    indptr = np.cumsum(np.concatenate([[0], *row_lengths]), dtype=index_dtype)
    indices = np.concatenate([block.indices for block in blocks], dtype=index_dtype, casting="unsafe")
    return sparse.csr_array((data, indices, indptr), (len(indptr) - 1, column_count))


def stack_horizontally(matrices: list[sparse.csr_array], pool: ThreadPool) -> list[CsrRowBlock]:
    """Return `hstack(matrices)` as row blocks."""

    def stack_rows(row_range: tuple[int, int]) -> CsrRowBlock:
        start, stop = row_range
        stacked = sparse.hstack([matrix[start:stop] for matrix in matrices], "csr")
        return _wrap_csr(stacked, start)

    indptr = np.array([matrix.indptr for matrix in matrices], np.int64).sum(axis=0)
    row_ranges = partition_rows(indptr, matrices[0].shape[0])
    return list(pool.map_bounded(stack_rows, row_ranges))


def stack_transposes(matrices: list[sparse.csr_array], pool: ThreadPool) -> list[CsrRowBlock]:
    """Return the transpose of `hstack(matrices)` as row blocks, by stacking their transposes vertically."""
    blocks = []
    first_row = 0
    for transpose in pool.map_bounded(lambda matrix: matrix.T.tocsr(), matrices):
        blocks += split_into_blocks(transpose, first_row)
        first_row += transpose.shape[0]
    return blocks

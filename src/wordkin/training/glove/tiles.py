"""Partition the co-occurrence matrix into tiles that threads can train on without sharing any parameter.

Words are assigned to partitions round-robin, so each partition has its share of the frequent ones. Tile (a, b) holds
the entries for the words of partition a and the contexts of partition b. A training step processes one wrapped
diagonal of tiles, which have no row or column in common. The matrix is symmetric, so tile (b, a) is the transpose of
tile (a, b) and is not stored.
"""

import math
from dataclasses import dataclass

import numpy as np

from wordkin.compute.jit import jit_kernel
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.svd.row_blocks import CsrRowBlock, count_entries

# An entry has the weight min(1, count / _FULL_WEIGHT_COUNT) ** _WEIGHT_POWER. The paper's x_max of 100 suits billions
# of tokens without subsampling.
_FULL_WEIGHT_COUNT = 10.0
_WEIGHT_POWER = 0.75
_MIN_TILE_ENTRY_COUNT = 10_000  # a smaller tile does not repay the cost of waking a thread
_MAX_PARTITION_COUNT = 64  # enough for many cores, and for the vectors of a tile to fit in one core's cache

# `row` and `column` are parameter rows, and `target` is the logarithm of the count.
_ENTRY_DTYPE = np.dtype([("row", np.uint32), ("column", np.uint32), ("target", np.float32), ("weight", np.float32)])


@dataclass(frozen=True)
class TiledMatrix:
    partition_count: int
    parameter_rows: np.ndarray  # each word's row in the parameter matrices, in which a partition is contiguous
    entries: np.ndarray  # sorted by tile and then by row; shuffling them does not improve the vectors
    indptr: (
        np.ndarray
    )  # tile (a, b) has the index t = a * partition_count + b, and `entries[indptr[t] : indptr[t + 1]]`
    weight_sums: np.ndarray  # for each parameter row, the sum of the weights of its entries

    def get_diagonal(self, offset: int) -> np.ndarray:
        """Return a row of (first entry, stop entry, is transposed) for each tile (a, a + offset)."""
        word_partitions = np.arange(self.partition_count)
        context_partitions = (word_partitions + offset) % self.partition_count
        lower_partitions = np.minimum(word_partitions, context_partitions)
        upper_partitions = np.maximum(word_partitions, context_partitions)
        tile_indices = lower_partitions * self.partition_count + upper_partitions
        is_transposed = word_partitions > context_partitions
        return np.column_stack([self.indptr[tile_indices], self.indptr[tile_indices + 1], is_transposed])


@jit_kernel
def _count_tile_entries(block: CsrRowBlock, partitions: np.ndarray, tile_sizes: np.ndarray) -> None:
    for row in range(len(block.indptr) - 1):
        for index in range(block.indptr[row], block.indptr[row + 1]):
            tile_sizes[partitions[block.first_row + row], partitions[block.indices[index]]] += 1


@jit_kernel
def _scatter_entries(
    targets: CsrRowBlock,
    weights: np.ndarray,
    partitions: np.ndarray,
    parameter_rows: np.ndarray,
    write_offsets: np.ndarray,
    entries: np.ndarray,
) -> None:
    """Copy a row block to the stored tiles. `write_offsets` has its next index in `entries` for each tile."""
    for row in range(len(targets.indptr) - 1):
        word_id = targets.first_row + row
        for index in range(targets.indptr[row], targets.indptr[row + 1]):
            context_id = targets.indices[index]
            word_partition = partitions[word_id]
            context_partition = partitions[context_id]
            if word_partition <= context_partition:
                entry = entries[write_offsets[word_partition, context_partition]]
                entry.row = parameter_rows[word_id]
                entry.column = parameter_rows[context_id]
                entry.target = targets.data[index]
                entry.weight = weights[index]
                write_offsets[word_partition, context_partition] += 1


def build_tiled_matrix(blocks: list[CsrRowBlock], vocab_size: int, pool: ThreadPool) -> TiledMatrix:
    """Convert symmetric counts to tiles. `blocks` is emptied as it is read, so that both are never fully in memory."""
    partition_count = math.isqrt(count_entries(blocks) // _MIN_TILE_ENTRY_COUNT)
    partition_count = min(max(1, partition_count), _MAX_PARTITION_COUNT)
    partitions = (np.arange(vocab_size) % partition_count).astype(np.uint32)
    words_by_partition = np.argsort(partitions, kind="stable")
    parameter_rows = np.argsort(words_by_partition).astype(np.uint32)

    def count_stored_entries(block: CsrRowBlock) -> np.ndarray:
        tile_sizes = np.zeros((partition_count, partition_count), np.int64)
        _count_tile_entries(block, partitions, tile_sizes)
        return np.triu(tile_sizes)

    sizes_by_block = np.array(list(pool.map_bounded(count_stored_entries, blocks)))
    indptr = np.r_[0, sizes_by_block.sum(axis=0).cumsum()]
    tile_starts = indptr[:-1].reshape(partition_count, partition_count)
    offsets_by_block = tile_starts + sizes_by_block.cumsum(axis=0) - sizes_by_block
    entries = np.empty(indptr[-1], _ENTRY_DTYPE)
    weight_sums = np.zeros(vocab_size)

    def scatter_block(task: tuple[CsrRowBlock, np.ndarray]) -> None:
        block, write_offsets = task
        counts = block.data.astype(np.float32)
        weights = np.minimum(counts / _FULL_WEIGHT_COUNT, 1) ** _WEIGHT_POWER
        block_rows = parameter_rows[block.first_row : block.first_row + block.row_count]
        weight_sums[block_rows] = block._replace(data=weights).compute_row_sums()
        targets = block._replace(data=np.log(counts))
        _scatter_entries(targets, weights, partitions, parameter_rows, write_offsets, entries)

    tasks = ((blocks.pop(0), write_offsets) for write_offsets in offsets_by_block)
    list(pool.map_bounded(scatter_block, tasks))
    return TiledMatrix(partition_count, parameter_rows, entries, indptr, weight_sums)

"""Row replicas, which let workers train in parallel without data races.

A round's examples are drawn before it is trained, so the rows that each worker uses are known in advance. A row that
only one worker uses is trained in place. For a contended row, each worker trains a private replica. The merge then
adds the sum of the workers' changes d to the row, scaled by min(1, sum |d|^2 / |sum d|^2). Identical changes are thus
averaged, and orthogonal ones are added. The result depends on the number of workers, but not on timing or on the
threads that run them.

A set of rows is stored as a bit mask, with one int64 per block of 64 rows. A worker's replicas are stored
consecutively in the order of their rows, so the slot of each follows from the number of preceding bits in the mask.
"""

from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import LOW_32_BITS, as_pointer, count_set_bits, count_trailing_zeros
from wordkin.compute.jit import jit_inline, jit_kernel
from wordkin.compute.simd import AlignedMatrix, make_zero_row, prefetch, reduce_sum

PREFETCH_DISTANCE = 8  # rows
_ROWS_PER_BLOCK = 64
_MERGE_BATCH_SIZE = 1024  # replicas are queued and merged in batches, so that their rows can be prefetched
_NO_ROW = LOW_32_BITS  # terminates the merge queue


class RowReplicas(NamedTuple):
    storage: AlignedMatrix
    masks: np.ndarray  # [worker, block]: the bit mask of the rows that have a replica
    first_slots: np.ndarray  # [worker, block]: the index in `storage` of the block's first replica


class MergeBuffers(NamedTuple):
    """The scratch memory in which one thread merges."""

    buckets: np.ndarray  # for each row of a block, the number of its replicas followed by their slots
    queue: np.ndarray  # a flat array of (row, slot) pairs, ordered by row and then by worker


def allocate_row_masks(worker_count: int, row_count: int) -> np.ndarray:
    """Return an empty bit mask of rows for each worker."""
    block_count = (row_count + _ROWS_PER_BLOCK - 1) // _ROWS_PER_BLOCK
    return np.zeros((worker_count, block_count), np.int64)


def allocate_merge_buffers(worker_count: int) -> MergeBuffers:
    queue_capacity = _MERGE_BATCH_SIZE + worker_count * _ROWS_PER_BLOCK + PREFETCH_DISTANCE
    buckets = np.zeros((_ROWS_PER_BLOCK, 1 + worker_count), np.uint32)
    return MergeBuffers(buckets, np.zeros(2 * queue_capacity, np.uint32))


@jit_inline
def set_row_mask(rows: np.ndarray, mask: np.ndarray) -> None:
    """Set the bits of `rows` in `mask`, and clear all others."""
    for block in range(len(mask)):
        mask[block] = 0
    for row in rows:
        mask[row // _ROWS_PER_BLOCK] |= 1 << (row % _ROWS_PER_BLOCK)


@jit_inline
def find_contended_rows(
    used_masks: np.ndarray, partition: int, partition_count: int, contended_masks: np.ndarray, any_mask: np.ndarray
) -> None:
    """In one range of the blocks, set each worker's `contended_masks` to its rows that another worker also uses.

    The rows that any worker uses are added to `any_mask`.
    """
    worker_count, block_count = used_masks.shape
    used = as_pointer(used_masks)
    contended = as_pointer(contended_masks)
    for block in range(partition * block_count // partition_count, (partition + 1) * block_count // partition_count):
        used_once = 0
        used_twice = 0
        for index in range(block, worker_count * block_count, block_count):
            used_twice |= used_once & used[index]
            used_once |= used[index]
        for index in range(block, worker_count * block_count, block_count):
            contended[index] = used[index] & used_twice
        any_mask[block] |= used_once


@jit_inline
def replicate_rows(replicas: RowReplicas, worker: int, row_buffer: np.ndarray) -> None:
    """Copy the rows in the worker's mask to consecutive slots from `first_slots[worker, 0]`, and set the other blocks'.

    `replicas.storage` must start with the shared rows. `row_buffer` is scratch memory for the row indices.
    """
    mask = replicas.masks[worker]
    first_slot = np.int64(replicas.first_slots[worker, 0])
    replica_count = 0
    for block in range(len(mask)):
        replicas.first_slots[worker, block] = first_slot + replica_count
        bits = mask[block]
        while bits:
            row_buffer[replica_count] = block * _ROWS_PER_BLOCK + count_trailing_zeros(bits)
            bits &= bits - 1
            replica_count += 1
    for index in range(replica_count):
        prefetch(replicas.storage, row_buffer[index + PREFETCH_DISTANCE])
        replicas.storage[first_slot + index] = replicas.storage[row_buffer[index]]


@jit_inline
def find_slot(replicas: RowReplicas, worker: int, row: int) -> int:
    """Return the index in `replicas.storage` of the worker's replica of `row`, or `row` if it has none."""
    index = worker * replicas.masks.shape[1] + row // _ROWS_PER_BLOCK
    bits = as_pointer(replicas.masks)[index] << (_ROWS_PER_BLOCK - 1 - row % _ROWS_PER_BLOCK)  # the row is the sign bit
    slot = as_pointer(replicas.first_slots)[index] + count_set_bits(bits) - 1
    return row + (bits < 0) * (slot - row)  # branchless selection


@jit_inline
def _enqueue_block(replicas: RowReplicas, block: int, buckets: np.ndarray, queue: np.ndarray, queue_length: int) -> int:
    """Append a block's replicas to `queue`, and return its new length. `MergeBuffers` describes the arrays."""
    first_row = block * _ROWS_PER_BLOCK
    replicated_bits = 0
    for worker in range(len(replicas.masks)):
        bits = replicas.masks[worker, block]
        slot = np.int64(replicas.first_slots[worker, block])
        replicated_bits |= bits
        while bits:
            offset = np.uint64(count_trailing_zeros(bits))  # an unsigned index needs no check for negative values
            bits &= bits - 1
            buckets[offset, 0] += 1
            buckets[offset, buckets[offset, 0]] = slot
            slot += 1

    pairs = as_pointer(queue)
    while replicated_bits:
        offset = np.uint64(count_trailing_zeros(replicated_bits))
        replicated_bits &= replicated_bits - 1
        for index in range(buckets[offset, 0]):
            slot = buckets[offset, index + 1]
            pairs[2 * queue_length] = first_row + np.int64(offset)
            pairs[2 * queue_length + 1] = slot
            queue_length += 1
        buckets[offset, 0] = 0
    return queue_length


@jit_inline
def _merge_queue(shared_weights: AlignedMatrix, storage: AlignedMatrix, queue: np.ndarray, queue_length: int) -> None:
    pairs = as_pointer(queue)
    pairs[2 * queue_length] = _NO_ROW
    change_sum = make_zero_row(storage)
    squared_change_sum = make_zero_row(storage)
    for index in range(queue_length):
        prefetch(shared_weights, pairs[2 * (index + PREFETCH_DISTANCE)])
        prefetch(storage, pairs[2 * (index + PREFETCH_DISTANCE) + 1])
        row = pairs[2 * index]
        slot = pairs[2 * index + 1]
        change = storage[slot] - shared_weights[row]
        change_sum = change_sum + change
        squared_change_sum = squared_change_sum + change * change
        next_row = pairs[2 * index + 2]
        if next_row != row:
            squared_norm = reduce_sum(change_sum * change_sum) + np.float32(1e-30)
            shared_weights[row] += change_sum * min(np.float32(1), reduce_sum(squared_change_sum) / squared_norm)
            change_sum = make_zero_row(storage)
            squared_change_sum = make_zero_row(storage)


@jit_kernel
def merge_partition(
    shared_weights: AlignedMatrix, replicas: RowReplicas, partition: int, partition_count: int, buffers: MergeBuffers
) -> None:
    """Merge the replicas of one partition of the rows into `shared_weights`. Partitions can run concurrently."""
    buckets, queue = buffers
    block_count = replicas.masks.shape[1]
    queue_length = 0
    for block in range(partition, block_count, partition_count):
        queue_length = _enqueue_block(replicas, block, buckets, queue, queue_length)
        is_last_block = block + partition_count >= block_count
        if queue_length >= _MERGE_BATCH_SIZE or is_last_block:
            _merge_queue(shared_weights, replicas.storage, queue, queue_length)
            queue_length = 0

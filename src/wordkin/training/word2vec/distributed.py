"""Synchronization of the weights between ranks, by the rule that `replicas` uses to merge workers.

Ranks exchange only the rows that they changed. Each rank merges one shard of the rows and sends the result to all
others, so the traffic per rank does not grow with the number of ranks.
"""

import numpy as np

from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.word2vec.replicas import RowReplicas, allocate_merge_buffers, merge_partition


def synchronize_ranks(
    local_weights: AlignedMatrix,
    synced_weights: AlignedMatrix,
    changed_mask: np.ndarray,
    pool: ThreadPool,
    process_group: ProcessGroup,
) -> int:
    """Merge the changes of all ranks into both matrices, and return the number of bytes that this rank received.

    Args:
        local_weights: The weights that this rank has trained.
        synced_weights: The weights after the previous synchronization, which are the same on all ranks.
        changed_mask: A bit mask of the rows in which `local_weights` may differ from `synced_weights`.
        pool: The threads that merge this rank's shard.
        process_group: The ranks, all of which must make this call.
    """
    rank = process_group.rank
    rank_count = process_group.size
    changed_masks = np.array(process_group.all_gather(changed_mask))
    shard_masks = _build_shard_masks(len(changed_mask), rank_count)

    # Send each changed row to the rank that merges it.
    incoming_masks = changed_masks & shard_masks[rank]
    replica_counts = np.bitwise_count(incoming_masks.view(np.uint64))
    outgoing_rows = [_unpack_row_indices(mask) for mask in changed_mask & shard_masks]
    incoming_counts = replica_counts.sum(axis=1).tolist()
    outgoing_counts = [len(rows) for rows in outgoing_rows]
    storage = AlignedMatrix(sum(incoming_counts), local_weights.kernel_dim)
    incoming_values = storage.padded
    outgoing_values = local_weights.padded.take(np.concatenate(outgoing_rows), axis=0)
    process_group.all_to_all(outgoing_values, outgoing_counts, incoming_values, incoming_counts)
    del outgoing_values

    # Merge this rank's shard, treating each sender as a worker.
    first_slots = replica_counts.cumsum(dtype=np.uint32).reshape(replica_counts.shape) - replica_counts
    replicas = RowReplicas(storage, incoming_masks, first_slots)

    def merge_rows(partition: int) -> None:
        merge_partition(synced_weights, replicas, partition, pool.thread_count, allocate_merge_buffers(rank_count))

    pool.run_on_all_threads(merge_rows)

    # Collect the merged rows of all shards.
    merged_rows = [_unpack_row_indices(mask) for mask in np.bitwise_or.reduce(changed_masks) & shard_masks]
    merged_values = process_group.all_gather(synced_weights.padded.take(merged_rows[rank], axis=0))
    for rows, values in zip(merged_rows, merged_values, strict=True):
        local_weights.padded[rows] = values
        synced_weights.padded[rows] = values
    return changed_masks.nbytes + incoming_values.nbytes + sum(values.nbytes for values in merged_values)


def _build_shard_masks(block_count: int, rank_count: int) -> np.ndarray:
    """Return, for each rank, the bit mask of the rows that it merges. Blocks of rows are assigned round-robin."""
    merging_ranks = np.arange(block_count) % rank_count
    is_in_shard = merging_ranks == np.arange(rank_count)[:, None]
    return -is_in_shard.astype(np.int64)  # -1 has all bits set


def _unpack_row_indices(mask: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little"))

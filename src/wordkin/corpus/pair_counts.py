"""Counting of ordered pairs of word ids in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from wordkin.common import limits
from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.token_ids import TokenIdBuffer

_KEYS_PER_RANGE = 1 << 17  # merged at a time, so that they stay in the CPU cache
_SAMPLE_STRIDE = 1 << 10  # the bounds of the ranges are estimated from one key in this many


class PairCounts(NamedTuple):
    """Distinct pairs as sorted keys from `pack_pair_keys`, and the count of each."""

    keys: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray) -> Self:
        """Count the occurrences of each key in the unsorted array `keys`."""
        return cls(*np.unique(keys, return_counts=True))

    def unpack_word_ids(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and the second word id of each pair."""
        return unpack_pair_keys(self.keys)

    def split_at_keys(self, bounds: np.ndarray) -> list[PairCounts]:
        """Split into `len(bounds) + 1` key ranges. Each of the ascending `bounds` starts a range."""
        indices = np.searchsorted(self.keys, bounds)
        return list(map(PairCounts, np.split(self.keys, indices), np.split(self.counts, indices), strict=True))

    def filter_min_count(self, min_count: float) -> PairCounts:
        """Return the pairs whose count is at least `min_count`."""
        is_frequent = self.counts >= min_count
        return PairCounts(self.keys[is_frequent], self.counts[is_frequent])


def pack_pair_keys(first_ids: np.ndarray, second_ids: np.ndarray) -> np.ndarray:
    """Return one int64 for each pair of word ids. The keys sort by the first id, and then by the second."""
    return first_ids.astype(np.int64) << 32 | second_ids


def unpack_pair_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the second word ids. This is the inverse of `pack_pair_keys`."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def iter_overlapping_blocks(ids: TokenIdBuffer, block_size: int, overlap: int) -> Iterator[np.ndarray]:
    """Yield blocks of `block_size` ids, each prefixed with the last `overlap` ids of the previous block.

    Two ids that are `overlap` apart thus occur together in exactly one block. The caller may modify the blocks.
    """
    block = np.zeros(0, np.int32)
    for new_ids in ids.iter_blocks(block_size):
        block = np.concatenate([block[-overlap:], new_ids])
        yield block.copy()


def merge_pair_counts(parts: Sequence[PairCounts]) -> PairCounts:
    """Return the sum of `parts`."""
    keys = np.concatenate([part.keys for part in parts])
    order = np.argsort(keys, kind="stable")  # this sort merges runs that are already sorted
    keys = keys[order]
    counts = np.concatenate([part.counts for part in parts])[order]
    run_starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return PairCounts(keys[run_starts], np.add.reduceat(counts, run_starts))


def _merge_in_parallel(parts: Sequence[PairCounts], thread_pool: ThreadPool) -> PairCounts:
    """Return `merge_pair_counts(parts)`, merging each range of keys as a separate task."""
    sampled_keys = np.sort(np.concatenate([part.keys[::_SAMPLE_STRIDE] for part in parts]))
    bounds = sampled_keys[:: _KEYS_PER_RANGE // _SAMPLE_STRIDE][1:]
    ranges_by_part = [part.split_at_keys(bounds) for part in parts]
    # The unused end of these arrays is never written, so it takes no physical memory.
    keys, counts = (np.empty(sum(len(part.keys) for part in parts), np.int64) for _ in range(2))
    end = 0
    for merged in thread_pool.map_bounded(merge_pair_counts, zip(*ranges_by_part, strict=True)):
        start, end = end, end + len(merged.keys)
        keys[start:end] = merged.keys
        counts[start:end] = merged.counts
    return PairCounts(keys[:end], counts[:end])


def reduce_pair_counts(
    parts: Iterable[PairCounts], max_pairs: int, process_group: ProcessGroup, thread_pool: ThreadPool
) -> PairCounts:
    """Return the sum of the `parts` of all ranks.

    Whenever a rank's running total has more than `max_pairs` pairs, those with at most the median count are dropped.
    """
    total = PairCounts.from_keys(np.zeros(0, np.int64))
    pending_parts: list[PairCounts] = []
    for part in parts:
        pending_parts.append(part)
        # Merging only when the pending parts reach half the total keeps the combined cost of all merges linear.
        if sum(len(pending.keys) for pending in pending_parts) > len(total.keys) // 2:
            total = _merge_in_parallel([total, *pending_parts], thread_pool)
            pending_parts = []
            limits.release_memory()
            if len(total.keys) > max_pairs:
                total = total.filter_min_count(int(np.median(total.counts)) + 1)
    if pending_parts:
        total = _merge_in_parallel([total, *pending_parts], thread_pool)
    del pending_parts
    limits.release_memory()
    if process_group.size == 1:
        return total
    keys_by_rank = process_group.all_gather(total.keys)
    counts_by_rank = process_group.all_gather(total.counts)
    return _merge_in_parallel(list(map(PairCounts, keys_by_rank, counts_by_rank, strict=True)), thread_pool)

"""Count the co-occurrences of words within a symmetric window.

Token positions are grouped by word, and each row of the matrix is accumulated in a dense array, so no hash table or
sort of pairs is needed. A large corpus is counted in chunks, whose counts are summed. The sums are float64, which
represents integers exactly up to 2**53.
"""

from collections.abc import Iterator

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import format_option
from wordkin.common.options import Distance
from wordkin.common.progress import show_progress
from wordkin.compute.bits import (
    LOW_32_BITS,
    as_pointer,
    count_trailing_zeros,
    generate_random_bits,
    to_uint32_thresholds,
)
from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import prefetch
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.corpus.vocabulary import compute_keep_probabilities
from wordkin.training.svd.row_blocks import CsrRowBlock, partition_rows
from wordkin.training.svd.settings import WindowSettings

_CHUNK_TOKEN_COUNT = 1 << 25
_PREFETCH_DISTANCE = 8  # in occurrences of a word


@jit_kernel
def _subsample_ids(ids: np.ndarray, keep_thresholds: np.ndarray, seed: int, corpus_offset: int) -> int:
    """Remove out-of-vocabulary ids and subsample frequent words, in place. Return the number of remaining ids.

    The random draw depends on the position in the corpus, `corpus_offset + position`, and not on the chunk size.
    """
    output_length = 0
    for position in range(len(ids)):
        word_id = ids[position]
        ids[output_length] = word_id
        draw = generate_random_bits(seed, corpus_offset + position) & LOW_32_BITS
        is_sampled = draw <= keep_thresholds[max(word_id, 0)]
        # Branchless, because a branch on a random draw is often mispredicted.
        output_length += (word_id == BOUNDARY_ID) | ((word_id >= 0) & is_sampled)
    return output_length


@jit_kernel
def _group_positions_by_word(ids: np.ndarray, window: int, word_indptr: np.ndarray, positions: np.ndarray) -> None:
    """Counting-sort the positions of `ids` by word, except for the `window` positions at each end.

    Afterwards word w occurs at `positions[word_indptr[w] : word_indptr[w + 1]]`. `word_indptr` must be zeroed, and
    have two more elements than there are words.
    """
    for position in range(window, len(ids) - window):
        word_indptr[ids[position] + 2] += ids[position] != BOUNDARY_ID
    for index in range(1, len(word_indptr)):
        word_indptr[index] += word_indptr[index - 1]
    for position in range(window, len(ids) - window):
        if ids[position] != BOUNDARY_ID:
            positions[word_indptr[ids[position] + 1]] = position
            word_indptr[ids[position] + 1] += 1


@jit_kernel
def _count_row_block(
    ids: np.ndarray,
    word_indptr: np.ndarray,
    positions: np.ndarray,
    distance_weights: np.ndarray,
    accumulator: np.ndarray,
    bitmaps: np.ndarray,
    block: CsrRowBlock,
) -> None:
    """Fill `block` with the co-occurrence counts of its rows.

    `accumulator` is a zeroed dense row. `bitmaps` is a zeroed two-level index of its nonzero columns: row 0 has a bit
    for each column, and row 1 has a bit for each 64-bit mask of row 0.
    """
    word_ids = as_pointer(ids)
    sums = as_pointer(accumulator)
    column_masks = as_pointer(bitmaps[0])
    summary_masks = as_pointer(bitmaps[1])
    indices = as_pointer(block.indices)
    data = as_pointer(block.data)
    window = len(distance_weights)
    entry_count = 0
    for row in range(len(block.indptr) - 1):
        word_id = block.first_row + row
        for occurrence in range(word_indptr[word_id], word_indptr[word_id + 1]):
            prefetch(ids, positions[occurrence + _PREFETCH_DISTANCE] - window)
            prefetch(ids, positions[occurrence + _PREFETCH_DISTANCE] + window)
            for direction in range(-1, 2, 2):
                for offset in range(window):
                    context_id = word_ids[positions[occurrence] + direction * (offset + 1)]
                    if context_id == BOUNDARY_ID:
                        break
                    sums[context_id] += distance_weights[offset]
                    column_masks[context_id >> 6] |= 1 << (context_id & 63)
                    summary_masks[context_id >> 12] |= 1 << (context_id >> 6 & 63)

        # Move the nonzero sums to the block in column order, and reset the accumulator and the bitmaps.
        for summary_index in range(len(accumulator) // 4096 + 1):
            while summary_masks[summary_index]:
                mask_index = summary_index * 64 + count_trailing_zeros(summary_masks[summary_index])
                summary_masks[summary_index] &= summary_masks[summary_index] - 1
                mask = column_masks[mask_index]
                column_masks[mask_index] = 0
                while mask:
                    column = mask_index * 64 + count_trailing_zeros(mask)
                    mask &= mask - 1
                    indices[entry_count] = column
                    data[entry_count] = sums[column]
                    sums[column] = 0
                    entry_count += 1
        block.indptr[row + 1] = entry_count


def _compute_distance_weights(window: int, scheme: Distance) -> np.ndarray:
    """Return the weight of a context word at each distance from 1 to `window`."""
    distances = np.arange(1.0, window + 1)
    match scheme:
        case "flat":
            return np.ones(window)
        case "linear":
            return (window + 1 - distances) / window
        case "harmonic":
            return 1 / distances


def _iter_subsampled_chunks(
    ids: TokenIdBuffer, keep_probabilities: np.ndarray, window: int, seed: int
) -> Iterator[np.ndarray]:
    """Yield overlapping chunks of subsampled ids.

    The `window` ids at each end of a chunk serve only as context. They are center words in the adjacent chunk.
    """
    keep_thresholds = to_uint32_thresholds(keep_probabilities)
    padding = np.full(window, BOUNDARY_ID, np.int32)
    overlap = padding
    corpus_offset = 0
    for raw_ids in ids.iter_blocks(_CHUNK_TOKEN_COUNT):
        sampled_length = _subsample_ids(raw_ids, keep_thresholds, seed, corpus_offset)
        corpus_offset += len(raw_ids)
        suffix = padding if corpus_offset == len(ids) else padding[:0]
        chunk = np.concatenate([overlap, raw_ids[:sampled_length], suffix])
        del raw_ids
        yield chunk
        overlap = chunk[-2 * window :].copy()


def _add_blocks(first: CsrRowBlock, second: CsrRowBlock, column_count: int) -> CsrRowBlock:
    total = first.to_csr(column_count) + second.to_csr(column_count)
    indptr = total.indptr.astype(np.int64)
    return CsrRowBlock(first.first_row, indptr, total.indices.astype(np.uint32), total.data.copy())


class _CooccurrenceCounter:
    """Sums the co-occurrence counts of successive chunks, in a row block for each of `row_ranges`."""

    def __init__(self, vocab_size: int, row_ranges: list[tuple[int, int]], distance_weights: np.ndarray) -> None:
        self._vocab_size = vocab_size
        self._row_ranges = row_ranges
        self._distance_weights = distance_weights
        self._blocks_by_first_row: dict[int, CsrRowBlock] = {}

    def add_chunk(self, ids: np.ndarray, pool: ThreadPool) -> None:
        vocab_size = self._vocab_size
        window = len(self._distance_weights)
        word_indptr = np.zeros(vocab_size + 2, np.int64)
        positions = np.zeros(len(ids) + _PREFETCH_DISTANCE, np.int32)
        _group_positions_by_word(ids, window, word_indptr, positions)

        def count_row_range(row_range: tuple[int, int]) -> None:
            start, stop = row_range
            occurrence_counts = np.diff(word_indptr[start : stop + 1])
            capacity = int(np.minimum(occurrence_counts * 2 * window, vocab_size).sum())
            indptr = np.zeros(stop - start + 1, np.int64)
            block = CsrRowBlock(start, indptr, np.empty(capacity, np.uint32), np.empty(capacity))
            accumulator = np.zeros(vocab_size)
            bitmaps = np.zeros((2, vocab_size // 64 + 1), np.int64)
            _count_row_block(ids, word_indptr, positions, self._distance_weights, accumulator, bitmaps, block)
            block.trim_buffers()
            if start in self._blocks_by_first_row:
                block = _add_blocks(self._blocks_by_first_row[start], block, vocab_size)
            self._blocks_by_first_row[start] = block

        list(pool.map_bounded(count_row_range, self._row_ranges))

    def get_blocks(self) -> list[CsrRowBlock]:
        return [block for _, block in sorted(self._blocks_by_first_row.items())]


def count_cooccurrences(corpus: EncodedText, settings: WindowSettings, pool: ThreadPool) -> list[CsrRowBlock]:
    """Return the symmetric float64 matrix of co-occurrence counts, weighted by distance.

    Out-of-vocabulary and subsampled words are removed before distances are measured.

    Raises:
        WordkinError: The matrix is not expected to fit in memory.
    """
    vocab_size = len(corpus.words)
    window = settings.window
    keep_probabilities = compute_keep_probabilities(corpus.counts, settings.sample)
    expected_pairs = corpus.counts * keep_probabilities * 2 * window
    # The number of a word's distinct contexts grows roughly as the power 0.7 of the number of its pairs.
    expected_entries = np.minimum(np.minimum(expected_pairs, 4 * expected_pairs**0.7), vocab_size)
    limits.check_memory(
        24 * expected_entries.sum() + 12 * min(_CHUNK_TOKEN_COUNT, len(corpus.ids)),
        f"Counting the co-occurrences of {vocab_size:,} words",
        f"Lower {format_option('window')} or {format_option('max_vocab')}, or raise {format_option('min_count')}.",
    )

    row_ranges = partition_rows(np.cumsum(expected_pairs + 4 * expected_entries), vocab_size)
    counter = _CooccurrenceCounter(vocab_size, row_ranges, _compute_distance_weights(window, settings.distance))
    with show_progress("Counting"):
        for chunk in _iter_subsampled_chunks(corpus.ids, keep_probabilities, window, settings.seed):
            counter.add_chunk(chunk, pool)
    return counter.get_blocks()

"""Vectors from positional contexts, which are similar for words that can substitute for each other.

A word's contexts are the words at the offsets -2, -1, +1 and +2, and each offset has separate columns. So "this" and
"camera", which share their contexts in a symmetric window, have nothing in common, while "camera" and "unit" do.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wordkin.common import limits
from wordkin.common.errors import format_option
from wordkin.common.progress import show_progress
from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.pair_counts import PairCounts, iter_overlapping_blocks, pack_pair_keys, reduce_pair_counts
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.defaults import interpolate_by_corpus_size
from wordkin.training.svd.lanczos import SvdInput, compute_truncated_svd, estimate_svd_memory
from wordkin.training.svd.row_blocks import (
    count_entries,
    merge_blocks,
    split_into_blocks,
    stack_horizontally,
    stack_transposes,
)
from wordkin.training.svd.weighting import compute_ppmi, compute_ppmi_factors

_CHUNK_TOKEN_COUNT = 1 << 20
_MAX_PAIR_COUNT = 8_000_000  # distinct pairs per distance; a corpus of 17 million tokens has 6 million
# Only the most frequent words are contexts. Rarer ones carry little information about order, and double the work.
_MAX_CONTEXT_COUNT = 5000
_SKIP_BIGRAM_WEIGHT = 0.6  # of the contexts at distance 2; values from 0.5 to 0.7 score equally well
_CONTEXT_SMOOTHING = 0.75
_SVD_TOLERANCE = 0.03  # only the span of the singular vectors matters here, and it converges early
# The exponent of the singular values, by token count. In a small corpus only the first few components are not noise.
_EIGEN_POWER_BY_SIZE = {1e5: 1, 1e6: 0.5, 17e6: 0.25}


class _DirectionalMatrices(NamedTuple):
    """Two matrices for one distance, with a row for each word and a column for each context word."""

    following: sparse.csr_array
    preceding: sparse.csr_array


def _count_chunk_pairs(ids: np.ndarray, distance: int) -> PairCounts:
    first_ids = ids[:-distance]
    second_ids = ids[distance:]
    is_valid = (first_ids >= 0) & (second_ids >= 0)
    if distance == 2:
        is_valid &= ids[1:-1] != BOUNDARY_ID
    keys, counts = PairCounts.from_keys(pack_pair_keys(first_ids, second_ids)[is_valid])
    return PairCounts(keys, counts.astype(np.int32))


def count_ordered_pairs(ids: TokenIdBuffer, process_group: ProcessGroup, pool: ThreadPool) -> Iterator[PairCounts]:
    """Count the word pairs at distance 1 and then at distance 2, summed over all processes.

    The iterator is lazy, so that only one distance is in memory at a time. An out-of-vocabulary word belongs to no
    pair, but it counts toward the distance between its neighbors.
    """

    def count_at_distance(distance: int) -> PairCounts:
        limits.release_memory()
        chunks = iter_overlapping_blocks(ids, _CHUNK_TOKEN_COUNT, distance)
        chunk_counts = pool.map_bounded(partial(_count_chunk_pairs, distance=distance), chunks)
        with show_progress("Counting word order"):
            return reduce_pair_counts(chunk_counts, _MAX_PAIR_COUNT, process_group, pool)

    return map(count_at_distance, (1, 2))


def _convert_to_csr(pairs: PairCounts, vocab_size: int) -> sparse.csr_array:
    row_start_keys = pack_pair_keys(np.arange(vocab_size + 1), np.zeros(1, np.int32))
    indptr = np.searchsorted(pairs.keys, row_start_keys).astype(np.int32)
    second_ids = pairs.keys.astype(np.int32)
    return sparse.csr_array((pairs.counts.astype(np.float32), second_ids, indptr), (vocab_size, vocab_size))


def _select_contexts(matrix: sparse.csr_array) -> _DirectionalMatrices:
    return _DirectionalMatrices(matrix[:, :_MAX_CONTEXT_COUNT], matrix[:_MAX_CONTEXT_COUNT].T.tocsr())


def _compute_directional_ppmi(counts: _DirectionalMatrices, pool: ThreadPool) -> _DirectionalMatrices:
    """Return the PPMI of both directions, normalized as if their columns formed one matrix."""
    word_sums = counts.following.sum(axis=1, dtype=np.float64) + counts.preceding.sum(axis=1, dtype=np.float64)
    context_sums = np.concatenate([matrix.sum(axis=0, dtype=np.float64) for matrix in counts])
    factors = compute_ppmi_factors(word_sums, context_sums, _CONTEXT_SMOOTHING)

    ppmi_matrices = []
    for matrix, context_factors in zip(counts, np.split(factors.contexts, 2), strict=True):
        blocks = compute_ppmi(split_into_blocks(matrix), factors.words, context_factors, pool)
        ppmi_matrices.append(merge_blocks(blocks, matrix.shape[1]))
    return _DirectionalMatrices(*ppmi_matrices)


def _build_offset_matrices(
    pair_counts: Iterable[PairCounts], vocab_size: int, pool: ThreadPool
) -> list[sparse.csr_array]:
    """Return the weighted PPMI matrix of each of the four offsets."""
    # Unlike a loop, `map` keeps no reference to a step's input, so it is freed before the next step.
    count_matrices = map(_select_contexts, map(partial(_convert_to_csr, vocab_size=vocab_size), pair_counts))
    bigram_ppmi, skip_bigram_ppmi = map(partial(_compute_directional_ppmi, pool=pool), count_matrices)
    limits.release_memory()
    for matrix in skip_bigram_ppmi:
        matrix.data *= np.float32(_SKIP_BIGRAM_WEIGHT)
    return [*bigram_ppmi, *skip_bigram_ppmi]


def compute_order_vectors(
    pair_counts: Iterable[PairCounts], word_counts: np.ndarray, dim: int, seed: int, pool: ThreadPool
) -> np.ndarray:
    """Return a centered unit vector for each word, or zeros for a word without contexts.

    `pair_counts` is the result of `count_ordered_pairs`. The result has fewer than `dim` columns if the matrix
    has a lower rank.

    Raises:
        WordkinError: The SVD is not expected to fit in memory.
    """
    vocab_size = len(word_counts)
    limits.check_memory(
        estimate_svd_memory(vocab_size, dim),
        f"The word-order SVD of {vocab_size:,} words",
        f"Lower {format_option('max_vocab')}, or raise {format_option('min_count')}.",
    )
    offset_matrices = _build_offset_matrices(pair_counts, vocab_size, pool)
    matrix = SvdInput(stack_horizontally(offset_matrices, pool), stack_transposes(offset_matrices, pool))
    del offset_matrices
    limits.release_memory()
    if not count_entries(matrix.blocks) or not dim:
        return np.zeros((vocab_size, 0), np.float32)

    with show_progress("Factorizing word order"):
        svd = compute_truncated_svd(matrix, dim, _SVD_TOLERANCE, seed, pool)
    eigen_power = interpolate_by_corpus_size(int(word_counts.sum()), _EIGEN_POWER_BY_SIZE)
    column_scales = (svd.singular_values**eigen_power).astype(np.float32)
    vectors = normalize_rows(svd.left_vectors * column_scales)
    has_context = vectors.any(axis=1)
    vectors[has_context] -= vectors[has_context].mean(axis=0)
    return normalize_rows(vectors)

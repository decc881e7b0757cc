"""The word-order component of a blend: its vectors, and the pair counts that the model file stores."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.pair_counts import PairCounts, merge_pair_counts, pack_pair_keys
from wordkin.embeddings.similarity import normalize_rows, solve_procrustes
from wordkin.embeddings.whitening import compute_sqrt_weights
from wordkin.training.blend.settings import BlendSettings, BlendWeights
from wordkin.training.context import TrainingContext
from wordkin.training.svd.word_order import compute_order_vectors, count_ordered_pairs

_MIN_STORED_PAIR_COUNT = 3  # a rarer pair could reveal what one person wrote
_MIN_FILTERED_TOKEN_COUNT = 10_000  # a smaller corpus has hardly any frequent pairs, so all of its pairs are stored


class OrderComponent(NamedTuple):
    vectors: np.ndarray
    bigram_table: np.ndarray  # for `BlendWeights.near`
    skip_bigram_table: np.ndarray  # for `BlendWeights.far`


def _build_pair_table(pairs: PairCounts, token_count: int) -> np.ndarray:
    """Return the pairs that may be stored, as uint32 rows of (first word id, second word id, count)."""
    min_count = 1 if token_count < _MIN_FILTERED_TOKEN_COUNT else _MIN_STORED_PAIR_COUNT
    frequent_pairs = pairs.filter_min_count(min_count)
    counts = np.minimum(frequent_pairs.counts, np.iinfo(np.uint32).max)
    return np.column_stack([*frequent_pairs.unpack_word_ids(), counts]).astype(np.uint32)


def _add_pair_table(pairs: PairCounts, table: np.ndarray, new_word_ids: np.ndarray) -> PairCounts:
    """Add the stored pairs of a previous model, whose word i has the id `new_word_ids[i]` in `pairs`."""
    first_ids, second_ids, counts = table.T
    keys = pack_pair_keys(new_word_ids[first_ids], new_word_ids[second_ids])
    return merge_pair_counts([pairs, PairCounts(keys, counts.astype(np.int64))])


def _mix_in_previous_vectors(
    vectors: np.ndarray, previous_vectors: np.ndarray, rows: np.ndarray, new_counts: np.ndarray, counts: np.ndarray
) -> None:
    """Average `vectors[rows]` in place with the aligned `previous_vectors`, in proportion to each word's occurrences.

    The rare pairs of the previous corpus were not stored, so only its vectors still reflect them.
    """
    new_fraction = (new_counts / counts).astype(np.float32)[rows, None]
    weighted_previous = previous_vectors * compute_sqrt_weights(counts)[rows, None]
    aligned_previous = previous_vectors @ solve_procrustes(weighted_previous.T @ vectors[rows])
    vectors[rows] = normalize_rows(new_fraction * vectors[rows] + (1 - new_fraction) * aligned_previous)


def train_order_component(context: TrainingContext, settings: BlendSettings, pool: ThreadPool) -> OrderComponent:
    """Compute the component from the corpus and, in continued training, from the previous model."""
    corpus = context.corpus
    counts = corpus.counts.copy()  # in all corpora so far
    pair_counts = count_ordered_pairs(corpus.ids, context.process_group, pool)
    previous = None
    if context.warm_start and isinstance(context.warm_start.weights, BlendWeights):
        previous = context.warm_start.weights
        previous_rows = context.warm_start.find_rows_in(corpus.words)
        counts[previous_rows] += np.asarray(context.warm_start.embeddings.counts)
        add_table = partial(_add_pair_table, new_word_ids=previous_rows)
        pair_counts = map(add_table, pair_counts, (previous.near, previous.far), strict=True)

    tables = []

    def record_table(pairs: PairCounts) -> PairCounts:
        tables.append(_build_pair_table(pairs, int(counts.sum())))
        return pairs

    vectors = compute_order_vectors(map(record_table, pair_counts), counts, settings.order_dim, settings.seed, pool)
    missing_column_count = settings.order_dim - vectors.shape[1]
    vectors = np.pad(vectors, [(0, 0), (0, missing_column_count)])
    if previous is not None and vectors.size:
        _mix_in_previous_vectors(vectors, previous.order, previous_rows, corpus.counts, counts)
    return OrderComponent(vectors, *tables)

"""Compute phrase vectors by a regression from contexts to vectors, as in "à la carte" embedding (Khodak et al. 2018).

The regression is fitted on single words, the anchors, whose vectors are known. Applied to the contexts of a phrase, it
predicts the vector that the phrase would have had as a word.
"""

import math

import numpy as np
from scipy import sparse

from wordkin.common import limits
from wordkin.common.progress import log_info
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.pair_counts import PairCounts, merge_pair_counts
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.base import RuntimeSettings
from wordkin.training.context import TrainingContext
from wordkin.training.phrases.contexts import CONTEXT_RADIUS, ContextSample, sample_contexts
from wordkin.training.phrases.detection import (
    MIN_COUNT,
    encode_phrases,
    find_frequent_phrases,
    format_phrases,
    unpack_keys,
)

_ANCHOR_POOL_SIZE = 10_000  # the anchors are drawn from this many of the most frequent words
_MAX_ANCHOR_COUNT = 2500
_MIN_ANCHOR_COUNT = 20  # with fewer, the regression can predict nothing but the anchors' own vectors
# The columns of the contexts that each group of features sums, and its weight: the previous word, the next, and all.
_FEATURE_GROUPS = (
    (slice(CONTEXT_RADIUS - 1, CONTEXT_RADIUS), 0.5),
    (slice(CONTEXT_RADIUS, CONTEXT_RADIUS + 1), 0.5),
    (slice(None), 1.0),
)
_RIDGE_ALPHA = 0.5  # values from 0.3 to 1 predict held-out words equally well
# The vectors of a phrase's first and last words count as much as this many of its contexts, which steadies a rare one.
_WORD_PRIOR_COUNT = 5
_BATCH_SIZE = 250  # items


def _compute_features(sample: ContextSample, word_vectors: np.ndarray, pool: ThreadPool) -> np.ndarray:
    """Return, for each item, the normalized sums of its context words' vectors in each of `_FEATURE_GROUPS`."""
    item_count = len(sample.item_counts)
    order = np.argsort(sample.item_indices, kind="stable")
    item_starts = np.r_[0, np.bincount(sample.item_indices, minlength=item_count).cumsum()]
    features = np.empty((item_count, len(_FEATURE_GROUPS) * word_vectors.shape[1]), np.float32)

    def compute_batch(start: int) -> None:
        end = min(start + _BATCH_SIZE, item_count)
        occurrences = order[item_starts[start] : item_starts[end]]
        row_offsets = (sample.item_indices[occurrences, None] - start).astype(np.int64) * len(word_vectors)
        context_ids = sample.context_ids[occurrences]
        groups = []
        for columns, weight in _FEATURE_GROUPS:
            ids = context_ids[:, columns]
            entries, counts = np.unique((row_offsets + ids)[ids >= 0], return_counts=True)
            root_counts = np.sqrt(counts, dtype=np.float32)  # sublinear, or stop words would dominate
            matrix = sparse.csr_array(
                (root_counts, divmod(entries, len(word_vectors))), (end - start, len(word_vectors))
            )
            groups.append(np.float32(weight) * normalize_rows(matrix @ word_vectors))
        features[start:end] = np.hstack(groups)

    pool.map_eager(compute_batch, range(0, item_count, _BATCH_SIZE))
    return features


def _predict_by_ridge(features: np.ndarray, targets: np.ndarray, new_features: np.ndarray) -> np.ndarray:
    """Fit a ridge regression of `targets` on `features`, and return its unit predictions for `new_features`."""
    feature_mean = features.mean(axis=0)
    centered_features = features - feature_mean
    gram_matrix = centered_features.T @ centered_features
    gram_matrix[np.diag_indices_from(gram_matrix)] += _RIDGE_ALPHA
    coefficients = np.linalg.solve(gram_matrix, centered_features.T @ targets)
    return normalize_rows(new_features @ coefficients + (targets.mean(axis=0) - feature_mean @ coefficients))


def _select_anchors(counts: np.ndarray) -> np.ndarray:
    word_ids = np.flatnonzero(counts >= MIN_COUNT)[:_ANCHOR_POOL_SIZE]
    return word_ids[:: max(1, math.ceil(len(word_ids) / _MAX_ANCHOR_COUNT))]


def _learn_from_corpus(
    context: TrainingContext, word_vectors: np.ndarray, previous_phrases: list[str], settings: RuntimeSettings
) -> WordVectors | None:
    """Return the vectors of the corpus's frequent phrases, and of those `previous_phrases` that occur in it."""
    corpus = context.corpus
    anchor_ids = _select_anchors(corpus.counts)
    is_text = corpus.tokenizer.kind != "ids" and not any(" " in word for word in corpus.words)
    if not is_text or len(anchor_ids) < _MIN_ANCHOR_COUNT:
        return None
    with ThreadPool(settings.threads) as pool:
        phrases = find_frequent_phrases(corpus, context.process_group, pool)
        if previous_phrases:
            previous_keys = encode_phrases(previous_phrases, corpus.words)
            phrases = merge_pair_counts([phrases, PairCounts(previous_keys, np.ones_like(previous_keys))])
        if not len(phrases.keys):
            return None
        limits.release_memory()
        sample = sample_contexts(corpus, phrases, anchor_ids, settings.seed, context.process_group, pool)
        limits.release_memory()
        features = _compute_features(sample, word_vectors, pool)

    phrase_count = len(phrases.keys)
    rows = np.flatnonzero(sample.item_counts[:phrase_count])
    if not len(rows):
        return None
    keys = phrases.keys[rows]
    counts = sample.item_counts[rows]
    del sample
    limits.release_memory()
    vectors = _predict_by_ridge(features[phrase_count:], word_vectors[anchor_ids], features[rows])
    ids = unpack_keys(keys)
    prior_vectors = normalize_rows(word_vectors[ids.first] + word_vectors[ids.last])
    vectors += (_WORD_PRIOR_COUNT / counts).astype(np.float32)[:, None] * prior_vectors
    return WordVectors(format_phrases(keys, corpus.words), normalize_rows(vectors), counts)


def _map_previous_phrases(
    previous_model: WordVectors, words: list[str], word_vectors: np.ndarray
) -> WordVectors | None:
    """Return the previous model's phrases in the new vector space, by a regression on the words that both have."""
    table = previous_model.phrase_vectors
    vocabulary = set(words)
    phrases = [phrase for phrase in table or () if vocabulary.issuperset(phrase.split(" "))]
    if not table or not phrases:
        return None
    phrase_rows = [table.index[phrase] for phrase in phrases]
    rows = [row for row, word in enumerate(words) if word in previous_model.index][:_ANCHOR_POOL_SIZE]
    previous_rows = [previous_model.index[words[row]] for row in rows]
    vectors = _predict_by_ridge(previous_model.vectors[previous_rows], word_vectors[rows], table.vectors[phrase_rows])
    return WordVectors(phrases, vectors, table.estimated_counts[phrase_rows])


def _merge_tables(tables: list[WordVectors]) -> WordVectors:
    """Return the phrases of all `tables`, most frequent first, each with the count-weighted mean of its vectors."""
    rows_by_phrase: dict[str, int] = {}
    rows = [rows_by_phrase.setdefault(phrase, len(rows_by_phrase)) for table in tables for phrase in table.words]
    counts = np.concatenate([table.estimated_counts for table in tables])
    sum_matrix = sparse.csr_array((counts.astype(np.float32), (rows, np.arange(len(rows)))))
    vectors = normalize_rows(sum_matrix @ np.vstack([table.vectors for table in tables]))
    total_counts = np.bincount(rows, counts).astype(np.int64)
    order = np.argsort(-total_counts, kind="stable")
    phrases = list(rows_by_phrase)
    return WordVectors([phrases[row] for row in order], vectors[order], total_counts[order])


def learn_phrase_vectors(
    context: TrainingContext, words: list[str], word_vectors: np.ndarray, settings: RuntimeSettings
) -> WordVectors | None:
    """Return a unit vector and the count of each phrase, or None if there is no phrase.

    Args:
        context: The corpus, and any previous model, whose phrases are kept.
        words: The trained vocabulary, which starts with that of the corpus.
        word_vectors: The trained unit vector of each of `words`.
        settings: The seed and the number of threads.
    """
    previous_table = context.warm_start and _map_previous_phrases(context.warm_start.embeddings, words, word_vectors)
    corpus_table = _learn_from_corpus(context, word_vectors, previous_table.words if previous_table else [], settings)
    tables = [table for table in (previous_table, corpus_table) if table]
    if not tables:
        return None
    table = _merge_tables(tables)
    log_info(f"Learned vectors for {len(table):,} phrases, such as {table.words[0]!r}.")
    return table

"""Predict a masked word from the counts of the pairs that it would form with the two words on each side.

Each context word c multiplies the probability of a word by p(word | c) / p(word), raised to a power below 1 because
the four context words are not independent. The counts use absolute discounting, and the probability mass that the
stored pairs of c do not cover is distributed in proportion to p(word). So a pair that is not stored has no effect on
the ranking, and only the stored pairs need to be visited.
"""

from typing import NamedTuple

import numpy as np

from wordkin.training.blend.settings import BlendWeights

# These gave the best top-1 accuracy and likelihood on held-out reviews, in corpora of 300 to 38,000 reviews.
_DISCOUNT = 0.75
_UNIGRAM_POWER = 0.9
_BIGRAM_POWER = 0.9
_SKIP_BIGRAM_POWER = 0.55


class _ScoreTable(NamedTuple):
    """A CSR matrix of the scores that the context word at one offset adds, with a row for each context word."""

    indptr: np.ndarray
    word_ids: np.ndarray
    scores: np.ndarray


def _build_score_table(
    context_ids: np.ndarray, word_ids: np.ndarray, pair_counts: np.ndarray, word_counts: np.ndarray, power: float
) -> _ScoreTable:
    """Build the table for the pairs `(context_ids[i], word_ids[i])`, which occurred `pair_counts[i]` times."""
    vocab_size = len(word_counts)
    discounted_counts = pair_counts - _DISCOUNT
    backoff_counts = np.maximum(word_counts - np.bincount(context_ids, discounted_counts, vocab_size), 1)
    expected_counts = backoff_counts[context_ids] * word_counts[word_ids] / word_counts.sum()
    scores = (power * np.log1p(discounted_counts / expected_counts)).astype(np.float32)

    sort_order = np.argsort(context_ids)
    indptr = np.r_[0, np.bincount(context_ids, minlength=vocab_size).cumsum()]
    return _ScoreTable(indptr, word_ids[sort_order], scores[sort_order])


class BigramPredictor:
    """The `Predictor` of a blend model."""

    context_radius = 2
    skips_oov = False

    def __init__(self, word_counts: np.ndarray, weights: BlendWeights) -> None:
        # Any further words come from pretrained vectors, and never occurred in the corpus.
        word_counts = word_counts[: len(weights.inputs)].astype(np.float64)
        self._unigram_scores = (_UNIGRAM_POWER * np.log(word_counts)).astype(np.float32)
        bigram_first, bigram_second, bigram_counts = weights.near.T.astype(np.intp, order="C")
        skip_first, skip_second, skip_counts = weights.far.T.astype(np.intp, order="C")
        self._tables_by_offset = (  # -2, -1, +1, +2
            _build_score_table(skip_first, skip_second, skip_counts, word_counts, _SKIP_BIGRAM_POWER),
            _build_score_table(bigram_first, bigram_second, bigram_counts, word_counts, _BIGRAM_POWER),
            _build_score_table(bigram_second, bigram_first, bigram_counts, word_counts, _BIGRAM_POWER),
            _build_score_table(skip_second, skip_first, skip_counts, word_counts, _SKIP_BIGRAM_POWER),
        )

    def compute_scores(self, contexts: np.ndarray) -> np.ndarray:
        vocab_size = len(self._unigram_scores)
        scores = np.tile(self._unigram_scores, (len(contexts), 1))
        for row, context in zip(scores, contexts.tolist(), strict=True):
            for table, context_id in zip(self._tables_by_offset, context, strict=True):
                if 0 <= context_id < vocab_size:
                    entries = slice(table.indptr[context_id], table.indptr[context_id + 1])
                    np.add.at(row, table.word_ids[entries], table.scores[entries])  # faster than `+=`, which copies
        return scores

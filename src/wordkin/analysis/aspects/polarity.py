"""The polarity of each token: its valence from the seeds, plus what a ridge regression learns from the corpus.

The regression predicts a review's rating from each of its clauses. Without ratings, it predicts the valences of
the review's other clauses. Its features are words, word pairs, and words in a clause on one aspect, by which "short"
can be a fault of the battery only. A review is scored by a regression that was fitted without it, since a complaint
would otherwise be inferred from the very rating whose difference is then tested.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.linalg import LinearOperator, cg

from wordkin.analysis.aspects.clauses import Clauses
from wordkin.analysis.aspects.valence import compute_token_valences, mark_negated_tokens, mark_negations

type PolaritySource = Literal["ratings", "seeds"]

_HASH_BITS = 22
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MIN_FEATURE_COUNT = 4
_FOLD_COUNT = 3
_RIDGE_PENALTY = 80.0  # a feature needs about this many clauses to get half its weight
_ITERATION_COUNT = 8  # of the conjugate gradient method; more hardly change the scores
_MIN_Z_SCORE = 4.0  # of the correlation of held-out predictions with their targets; chance stays well below this
# The score of a prediction of one standard deviation: from ratings alone, and from ratings or context beside seeds.
_UNSEEDED_WEIGHT = 3.0
_RATING_WEIGHT = 2.0
_CONTEXT_WEIGHT = 2.0


class TokenScores(NamedTuple):
    """The score of each token, and what it was learned from. Both are None without seeds or informative ratings."""

    scores: np.ndarray | None
    source: PolaritySource | None


class _Features(NamedTuple):
    matrix: sparse.csr_array  # clauses by features
    positions: np.ndarray  # the token of each stored entry


def _build_features(clauses: Clauses, is_negated: np.ndarray, term_positions: Sequence[np.ndarray]) -> _Features:
    """Return the hashed features. The terms of an aspect are no features: they are its topic."""
    is_term = np.zeros(len(clauses.token_ids), bool)
    clause_aspects = np.zeros(len(clauses), np.uint64)
    for aspect_number, positions in enumerate(term_positions, 1):
        is_term[positions] = True
        clause_aspects[clauses.token_clauses[positions]] = aspect_number
    words = (2 * clauses.token_ids + is_negated).astype(np.uint64)
    token_aspects = clause_aspects[clauses.token_clauses]
    pairs = (np.roll(words, 1) + np.uint64(1)) << np.uint64(28) | words
    keys = np.stack([words, pairs, token_aspects << np.uint64(54) | words], axis=1)
    has_pair = (clauses.token_offsets > 0) & ~np.roll(is_term, 1)
    is_feature = np.stack([~is_term, ~is_term & has_pair, ~is_term & (token_aspects > 0)], axis=1)

    buckets = (keys[is_feature] * _HASH_MULTIPLIER >> np.uint64(64 - _HASH_BITS)).view(np.int64)
    is_frequent = np.bincount(buckets) >= _MIN_FEATURE_COUNT
    columns = (np.cumsum(is_frequent, dtype=np.int32) - 1)[buckets]
    is_retained = is_frequent[buckets]
    positions = np.flatnonzero(is_feature)[is_retained] // is_feature.shape[1]
    indptr = np.searchsorted(positions, clauses.indptr).astype(np.int32)
    shape = len(clauses), int(is_frequent.sum())
    matrix = sparse.csr_array((np.ones(len(positions), np.float32), columns[is_retained], indptr), shape)
    return _Features(matrix, positions)


def _fit_ridge(features: sparse.csr_array, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the coefficients for the centered targets."""
    transposed = features.T
    shape = features.shape[1], features.shape[1]
    diagonal = transposed @ weights + _RIDGE_PENALTY
    gram = LinearOperator(shape, lambda x: transposed @ (weights * (features @ x)) + _RIDGE_PENALTY * x, dtype="f")
    preconditioner = LinearOperator(shape, lambda x: x / diagonal, dtype="f")
    centered = (targets - np.average(targets, weights=weights)).astype(np.float32)
    return np.asarray(cg(gram, transposed @ (weights * centered), maxiter=_ITERATION_COUNT, M=preconditioner)[0])


def _learn_scores(
    clauses: Clauses, features: _Features, targets: np.ndarray, cluster_ids: np.ndarray
) -> np.ndarray | None:
    """Return each token's part in the held-out prediction of its clause's target, or None if that is due to chance.

    A target of NaN is unknown. `cluster_ids` is equal for duplicate documents, which share a fold and one weight.
    """
    is_known = ~np.isnan(targets)
    clause_clusters = cluster_ids[clauses.documents]
    folds = clause_clusters % _FOLD_COUNT
    if len(np.unique(folds[is_known])) < _FOLD_COUNT or not np.ptp(targets[is_known]) or not features.matrix.nnz:
        return None
    targets = np.nan_to_num((targets - targets[is_known].mean()) / targets[is_known].std())
    weights = (is_known / np.bincount(cluster_ids)[clause_clusters]).astype(np.float32)
    coefficients = np.array(
        [_fit_ridge(features.matrix[mask], targets[mask], weights[mask]) for mask in folds != np.c_[:_FOLD_COUNT]]
    )
    entry_folds = folds.repeat(np.diff(features.matrix.indptr))
    scores = np.bincount(features.positions, coefficients[entry_folds, features.matrix.indices], len(clauses.token_ids))
    products = np.bincount(clause_clusters, weights * clauses.sum_by_clause(scores) * targets)
    return scores if products.sum() > _MIN_Z_SCORE * np.linalg.norm(products) else None


def _compute_context_scores(clauses: Clauses, seed_scores: np.ndarray) -> np.ndarray:
    """Return the mean score of the other clauses of each clause's review, or NaN if there are none."""
    scores = np.tanh(clauses.sum_by_clause(seed_scores))
    other_sums = np.bincount(clauses.documents, scores)[clauses.documents] - scores
    other_magnitudes = np.bincount(clauses.documents, np.abs(scores))[clauses.documents] - np.abs(scores)
    has_others = np.bincount(clauses.documents)[clauses.documents] > 1
    return np.where(has_others, other_sums / (other_magnitudes + 1), np.nan)


class PolarityLearner:
    """Scores the tokens of one corpus, in units of one plain opinion word.

    Args:
        clauses: The corpus.
        word_valences: The valence of each word, or None if the language has no seeds.
        ratings: The rating of each document, which may be NaN, or None.
        cluster_ids: For each document, an id that it shares with its duplicates.
    """

    def __init__(
        self, clauses: Clauses, word_valences: np.ndarray | None, ratings: np.ndarray | None, cluster_ids: np.ndarray
    ) -> None:
        self._clauses = clauses
        self._ratings = ratings
        self._cluster_ids = cluster_ids
        self._is_negation = mark_negations(clauses)
        self._seed_scores = None
        if word_valences is not None:
            self._seed_scores = compute_token_valences(clauses, word_valences, self._is_negation)

    def score_tokens(self, term_positions: Sequence[np.ndarray]) -> TokenScores:
        """Return the scores, given the positions of each aspect's tokens."""
        clauses = self._clauses
        if self._seed_scores is None and self._ratings is None:
            return TokenScores(None, None)
        features = _build_features(clauses, mark_negated_tokens(clauses, self._is_negation), term_positions)
        if self._ratings is not None:
            learned = _learn_scores(clauses, features, self._ratings[clauses.documents], self._cluster_ids)
            if learned is not None and self._seed_scores is None:
                return TokenScores(_UNSEEDED_WEIGHT * learned, "ratings")
            if learned is not None:
                return TokenScores(self._seed_scores + _RATING_WEIGHT * learned, "ratings")
        if self._seed_scores is None:
            return TokenScores(None, None)
        context_scores = _compute_context_scores(clauses, self._seed_scores)
        learned = _learn_scores(clauses, features, context_scores, self._cluster_ids)
        return TokenScores(self._seed_scores + (0 if learned is None else _CONTEXT_WEIGHT * learned), "seeds")

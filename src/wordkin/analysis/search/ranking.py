"""The score of each text for a query: BM25 and cosine, followed by feedback from the best texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.analysis.keyword_matcher import KeywordMatcher
from wordkin.analysis.search.bm25 import Bm25Scorer, WeightedTerm
from wordkin.analysis.search.query import Query, QueryTerms
from wordkin.common.errors import WordkinError, warn
from wordkin.embeddings.similarity import select_top_k

# Each component is divided by its standard deviation over the texts, and then weighted relative to the BM25 of the
# expanded terms. docs/search.md describes how the weights were chosen.
_EXACT_WEIGHT = 0.1
_SINGLE_WORD_EXACT_WEIGHT = 1.0  # ranks a rare spelling, even in a long text, above the common forms of its term
_COSINE_WEIGHT = 0.25
_PRETRAINED_COSINE_WEIGHT = 0.75  # a model2vec model was trained for retrieval
_FEEDBACK_TERM_WEIGHT = 0.25
_FEEDBACK_COSINE_WEIGHT = 1.0

_FEEDBACK_TEXT_COUNT = 10
_FEEDBACK_TERM_COUNT = 30
_FEEDBACK_POWER = 6  # of a text's score, as its weight. A clear best match then provides nearly all of the feedback
_MIN_MATCH_COSINE = 0.3  # a text with no query term and no neighbor of one matches only above this
_SCORE_DECIMALS = 6  # about the precision of float32


class TextScores(NamedTuple):
    """The score of each text of a collection, and a mask of those that may be listed as hits."""

    scores: np.ndarray
    is_match: np.ndarray


def _standardize_scores(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return `scores`, at least 0, in units of their standard deviation over the texts of `mask`."""
    deviation = round(float(scores.std(where=mask)), _SCORE_DECIMALS)
    return np.maximum(scores, 0) / (deviation or 1)


def _compute_feedback_scores(scorer: Bm25Scorer, scores: np.ndarray, is_match: np.ndarray) -> np.ndarray:
    """Score the similarity of each text to the best matches (Rocchio 1971), by terms and by vectors."""
    mask = scorer.mask
    match_rows = np.flatnonzero(is_match)
    rows = match_rows[select_top_k(scores[match_rows], _FEEDBACK_TEXT_COUNT)]
    weights = np.maximum(scores[rows] - scores.mean(where=mask), 0) ** _FEEDBACK_POWER
    if not weights.any():
        return np.zeros(len(scores))
    weights /= weights.sum()
    term_scores = scorer.compute_scores(scorer.select_feedback_terms(rows, weights, _FEEDBACK_TERM_COUNT))
    mean_vector = weights @ scorer.collection.read_vectors(rows.tolist())
    cosines = scorer.collection.compute_dot_products(mean_vector.astype(np.float32))
    feedback_scores = _FEEDBACK_TERM_WEIGHT * _standardize_scores(term_scores, mask)
    return feedback_scores + _FEEDBACK_COSINE_WEIGHT * _standardize_scores(cosines, mask)


def compute_hybrid_scores(scorer: Bm25Scorer, query: Query, terms: QueryTerms) -> TextScores:
    """Return scores from 0, for a text that does not match, to 1 for the best match."""
    mask = scorer.mask
    expanded_scores = scorer.compute_scores(terms.expanded)
    exact_scores = scorer.compute_scores(terms.exact)
    cosines = scorer.collection.compute_dot_products(query.vector)
    is_match = (expanded_scores > 0) | (exact_scores > 0)
    if terms.has_known_word:  # a vector from spelling alone is near some text even for random letters
        is_match |= cosines >= _MIN_MATCH_COSINE
    is_match &= mask
    if not is_match.any():
        return TextScores(np.zeros(len(mask)), is_match)

    scores = _standardize_scores(expanded_scores, mask)
    exact_weight = _SINGLE_WORD_EXACT_WEIGHT if len(query.words) == 1 else _EXACT_WEIGHT
    scores += exact_weight * _standardize_scores(exact_scores, mask)
    cosine_weight = _PRETRAINED_COSINE_WEIGHT if scorer.table.model.token_vectors else _COSINE_WEIGHT
    scores += cosine_weight * _standardize_scores(cosines, mask)
    scores += _compute_feedback_scores(scorer, scores, is_match)
    scores *= is_match
    return TextScores((scores / scores.max()).round(_SCORE_DECIMALS), is_match)


def compute_semantic_scores(scorer: Bm25Scorer, query: Query, lists_all: bool) -> TextScores:
    """Return the cosines. `lists_all` is whether the texts with no known word are listed too, with a warning."""
    has_known_word = scorer.collection.vector_mask & scorer.mask
    text_count = np.count_nonzero(scorer.mask)
    zero_vector_count = text_count - np.count_nonzero(has_known_word)
    if zero_vector_count == text_count:
        raise WordkinError("The model knows no word of these texts. Train a model on them, or check the text column.")
    if zero_vector_count and lists_all:
        warn(f"{zero_vector_count:,} of {text_count:,} texts have no known word, and get a score of 0.")
    return TextScores(scorer.collection.compute_dot_products(query.vector).round(_SCORE_DECIMALS), has_known_word)


def match_all_words(scorer: Bm25Scorer, matchers: Sequence[KeywordMatcher]) -> np.ndarray:
    """Return a mask of the selected texts that have a form of the word of each of `matchers`."""
    bags = scorer.table.to_bags()
    is_match = scorer.mask.copy()
    for matcher in matchers:
        token_ids = np.flatnonzero(matcher.match_entries(bags)).tolist()
        is_match &= scorer.compute_scores([WeightedTerm(dict.fromkeys(token_ids, 1.0), 1.0)]) > 0
    return is_match

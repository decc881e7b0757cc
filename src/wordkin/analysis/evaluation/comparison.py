"""Compare models: how stable each word's neighbors are, and which words differ most.

These functions have no access to the corpora, so they cannot test for statistical significance. `contrast` can.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import DEFAULT_COMPARISON_LIMIT
from wordkin.common.validation import check_number
from wordkin.embeddings.query_words import Words, find_word_rows, parse_word_list
from wordkin.embeddings.similarity import find_row_neighbors, normalize_rows, solve_procrustes
from wordkin.embeddings.word_vectors import Ranking, WordVectors

_NEIGHBOR_COUNT = 10
_MIN_SHARED_WORDS = 3
_MAX_ALIGNMENT_WEIGHT = 100.0  # a word's weight in the alignment of two models is its count, up to this value
_FREQUENCY_BIN_WIDTH = 0.25  # in log2(count)
_MIN_REFERENCE_WORDS = 20  # words of similar frequency, from which the typical distance is estimated
_MIN_STANDARD_DEVIATION = 0.03  # about that of the distances of frequent words, whose scores are not scaled down


@dataclass(frozen=True)
class WordChange:
    """How one word differs between two models.

    Attributes:
        word: The word.
        score: The ranking key: how far the word's distance exceeds that of words of similar frequency.
        cosine: The cosine between the word's two vectors, after the models are aligned.
        first: The word's nearest neighbors in the first model, with their cosines.
        second: The same in the second model.
        rank: The position by `score`, starting at 1.
        among: The number of words that were ranked.
    """

    word: str
    score: float
    cosine: float
    first: Ranking
    second: Ranking
    rank: int
    among: int


class _SharedVocabulary(NamedTuple):
    """The words that have a nonzero vector in every model, most frequent first."""

    words: list[str]
    counts: np.ndarray  # each word's lowest count in any model
    unit_vectors: list[np.ndarray]  # one matrix per model


def _intersect_vocabularies(models: Sequence[WordVectors], limit: int) -> _SharedVocabulary:
    first_model, *other_models = models
    words = [word for word in first_model.words if all(word in model.index for model in other_models)]
    rows_by_model = [np.array([model.index[word] for word in words], int) for model in models]
    counts_by_model = [model.estimated_counts[rows] for model, rows in zip(models, rows_by_model, strict=True)]
    counts = np.min(counts_by_model, axis=0)
    order = np.argsort(-counts, kind="stable")[:limit]
    matrices = [normalize_rows(model.vectors[rows[order]]) for model, rows in zip(models, rows_by_model, strict=True)]

    is_nonzero = np.all([matrix.any(1) for matrix in matrices], axis=0)
    order = order[is_nonzero]
    if len(order) < _MIN_SHARED_WORDS:
        raise WordkinError(
            f"The models have only {len(order)} words in common, and at least {_MIN_SHARED_WORDS} are required. "
            "Compare models that were trained on similar texts."
        )
    return _SharedVocabulary(
        words=[words[index] for index in order],
        counts=counts[order],
        unit_vectors=[matrix[is_nonzero] for matrix in matrices],
    )


def _compute_neighbor_overlap(first_neighbors: np.ndarray, second_neighbors: np.ndarray) -> np.ndarray:
    """Return, for each row, the fraction of its neighbors in the first matrix that are also in the second."""
    is_match = first_neighbors[:, :, None] == second_neighbors[:, None, :]
    return is_match.any(2).mean(1)


def compute_stability(
    models: Sequence[WordVectors], topn: int = 10, limit: int = DEFAULT_COMPARISON_LIMIT
) -> dict[str, float]:
    """Return each word's overlap of `topn` nearest neighbors, averaged over all pairs of models.

    Only the `limit` most frequent words that all models have are used, and they are returned in that order.
    """
    if len(models) < 2:
        raise WordkinError(
            f"Stability requires at least two models, but got {len(models)}. "
            f"Train again with another {format_option('seed')}."
        )
    check_number("topn", topn, int, 1)
    shared = _intersect_vocabularies(models, check_number("limit", limit, int, _MIN_SHARED_WORDS))
    neighbors_by_model = [find_row_neighbors(matrix, topn)[0] for matrix in shared.unit_vectors]
    overlaps = [_compute_neighbor_overlap(*pair) for pair in itertools.combinations(neighbors_by_model, 2)]
    return dict(zip(shared.words, np.mean(overlaps, axis=0).tolist(), strict=True))


def _compute_row_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _compute_neighborhood_cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the second-order similarity of each word in two models (Hamilton, Leskovec and Jurafsky 2016).

    In each model, a word is described by its cosines with its neighbors from both models. The result is the cosine
    between the two descriptions.
    """
    neighbors = np.hstack([find_row_neighbors(matrix, _NEIGHBOR_COUNT)[0] for matrix in (first, second)])

    def compute_profiles(unit_vectors: np.ndarray) -> np.ndarray:
        cosines = [_compute_row_dots(unit_vectors, unit_vectors[rows]) for rows in neighbors.T]
        return normalize_rows(np.stack(cosines, 1))

    return _compute_row_dots(compute_profiles(first), compute_profiles(second))


def _adjust_for_frequency(distances: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return each distance minus the median distance of words of similar frequency.

    A rare word moves far between any two runs, so raw distances would rank the rarest words first. Where the
    distances of the reference words vary widely, the result is also scaled down.
    """
    scores = np.zeros(len(distances))
    bins = np.round(np.log2(counts) / _FREQUENCY_BIN_WIDTH) * _FREQUENCY_BIN_WIDTH
    for current_bin in np.unique(bins):
        bin_offsets = np.abs(bins - current_bin)
        radius = max(_FREQUENCY_BIN_WIDTH, np.sort(bin_offsets)[:_MIN_REFERENCE_WORDS][-1])
        reference_distances = distances[bin_offsets <= radius]
        low, median, high = np.percentile(reference_distances, [16, 50, 84])  # one standard deviation each way
        scale = _MIN_STANDARD_DEVIATION / max((high - low) / 2, _MIN_STANDARD_DEVIATION)
        is_in_bin = bin_offsets == 0
        scores[is_in_bin] = (distances[is_in_bin] - median) * scale
    return scores


def _find_shared_rows(query_words: list[str], model: WordVectors, shared_words: list[str]) -> list[int]:
    """Return the indices in `shared_words` of the query words, which are normalized as `model` normalizes them."""
    index_by_word = {word: index for index, word in enumerate(shared_words)}

    def find_index(word: str) -> int | None:
        row = model.find_row(word)
        return None if row is None else index_by_word.get(model.words[row])

    cause = f"not among the {len(shared_words):,} most frequent words that both models have"
    return find_word_rows(query_words, find_index, shared_words, cause)


def compare_vectors(
    first: WordVectors, second: WordVectors, topn: int, limit: int, words: Words = ()
) -> list[WordChange]:
    """Return the words that differ most between two models, in descending order of score.

    Args:
        first: One model.
        second: The other model, which may have another dimension.
        topn: The number of words to return.
        limit: Only this many of the most frequent words that both models have are ranked.
        words: If not empty, return these words instead of the top `topn`.
    """
    shared = _intersect_vocabularies([first, second], limit)
    query_words = parse_word_list(words)
    query_rows = _find_shared_rows(query_words, first, shared.words)

    first_vectors, second_vectors = shared.unit_vectors
    alignment_weights = np.minimum(shared.counts, _MAX_ALIGNMENT_WEIGHT)
    rotation = solve_procrustes((first_vectors.T * alignment_weights) @ second_vectors)
    aligned_cosines = _compute_row_dots(first_vectors @ rotation, second_vectors)
    neighborhood_cosines = _compute_neighborhood_cosines(first_vectors, second_vectors)
    scores = _adjust_for_frequency(1 - (aligned_cosines + neighborhood_cosines) / 2, shared.counts)

    order = np.argsort(-scores, kind="stable")
    ranks = np.argsort(order) + 1
    selected_rows = order[np.isin(order, query_rows)] if query_words else order[:topn]
    selected_words = [shared.words[row] for row in selected_rows]
    first_rankings = first.neighbors(selected_words, _NEIGHBOR_COUNT)
    second_rankings = second.neighbors(selected_words, _NEIGHBOR_COUNT)
    return [
        WordChange(
            word=shared.words[row],
            score=float(scores[row]),
            cosine=float(aligned_cosines[row]),
            first=first_ranking,
            second=second_ranking,
            rank=int(ranks[row]),
            among=len(shared.words),
        )
        for row, first_ranking, second_ranking in zip(selected_rows, first_rankings, second_rankings, strict=True)
    ]

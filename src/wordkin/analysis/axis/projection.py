"""The cosines of words with an axis, in one model."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordkin.analysis.axis.poles import PolePair, Poles, format_pole_pair, parse_poles, resolve_poles
from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn
from wordkin.embeddings.query_words import Words, find_word_rows, parse_word_list
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import Ranking, WordVectors

_MIN_PAIR_AGREEMENT = 0.1  # a cosine that two unrelated directions often reach in 100 dimensions


def parse_axis_words(words: Words) -> list[str]:
    """Parse the words to project, of which there must be at least one."""
    query_words = parse_word_list(words)
    if not query_words:
        raise WordkinError(f"There is nothing to project onto the axis. Pass at least one of {format_option('words')}.")
    return query_words


def _get_unit_vectors(model: WordVectors, words: Iterable[str]) -> np.ndarray:
    """Return a row for each word. The row is zero if the word is absent, as it may be from a model of a subsample."""
    zero_vector = np.zeros(model.dim, np.float32)
    vectors = [model.vectors[model.index[word]] if word in model.index else zero_vector for word in words]
    return normalize_rows(np.array(vectors))


def _compute_pair_differences(model: WordVectors, pairs: Sequence[PolePair]) -> np.ndarray:
    first_words, second_words = zip(*pairs, strict=True)
    return np.asarray(_get_unit_vectors(model, first_words) - _get_unit_vectors(model, second_words))


def compute_axis_scores(model: WordVectors, pairs: Sequence[PolePair], words: Sequence[str]) -> np.ndarray:
    """Return the cosine of each word with the sum of the pairs' differences."""
    difference_sum = _compute_pair_differences(model, pairs).sum(0, keepdims=True)
    direction = normalize_rows(difference_sum)[0]
    return np.asarray(_get_unit_vectors(model, words) @ direction)


def _check_pair_agreement(model: WordVectors, pairs: Sequence[PolePair]) -> None:
    """Raise if the pairs cancel out, and warn about each pair that points away from the sum of the others."""
    differences = _compute_pair_differences(model, pairs)
    difference_sum = differences.sum(0)
    if np.allclose(difference_sum, 0, atol=1e-6):
        raise WordkinError(
            f"The poles {format_list(map(format_pole_pair, pairs))} cancel out, and define no axis. "
            "Use pairs of two different words, in the same order in each pair."
        )
    if len(pairs) < 2:
        return
    agreements = np.einsum("ij,ij->i", normalize_rows(differences), normalize_rows(difference_sum - differences))
    outliers = [
        f"{format_value(format_pole_pair(pair))} (cosine {agreement:.2f})"
        for pair, agreement in zip(pairs, agreements, strict=True)
        if agreement < _MIN_PAIR_AGREEMENT
    ]
    if outliers:
        warn(
            f"These poles disagree with the others: {', '.join(outliers)}. "
            "Check the order of the words in each pair, or remove the pair."
        )


def project_onto_axis(model: WordVectors, poles: Poles, words: Words) -> Ranking:
    """Return each word with its cosine with the axis of `poles`, in descending order."""
    query_words = parse_axis_words(words)
    pairs = resolve_poles(parse_poles(poles), model.find_row, model.words)
    _check_pair_agreement(model, pairs)
    rows = find_word_rows(query_words, model.find_row, model.words, "not in the model")
    vocabulary_words = [model.words[row] for row in rows]
    scores = compute_axis_scores(model, pairs, vocabulary_words).tolist()
    return sorted(zip(vocabulary_words, scores, strict=True), key=lambda entry: -entry[1])

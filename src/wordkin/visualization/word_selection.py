"""Selection of the words that a plot, a word map or a report shows."""

import itertools
from collections.abc import Iterable

import numpy as np

from wordkin.analysis.text_utils import is_east_asian
from wordkin.common.errors import WordkinError, format_list, warn
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_MAX_WORDS_IN_WARNING = 50
_MIN_CONTENT_WORD_COUNT = 10  # with fewer content words, stop words are included
_KEYWORD_CANDIDATE_COUNT = 200  # the most frequent content words, from which keywords are selected
_SEGMENT_LENGTH = 100  # tokens: about one review or one paragraph
# A word in fewer segments than this is the topic of one passage and not of the corpus, so its score is reduced.
_SEGMENT_COUNT_SHRINKAGE = 3
_MAX_KEYWORD_COSINES = (0.35, 0.6, 0.9)  # limits on the cosine between keywords, tried in turn until there are enough


def warn_missing_vectors(words: Iterable[str]) -> None:
    warn(f"Skipped words that have no vector: {format_list(words, _MAX_WORDS_IN_WARNING)}.")


def resolve_query_words(embeddings: WordVectors, words: Iterable[str]) -> list[str]:
    """Return the distinct `words` that have a vector, in the model's spelling, and warn about the others.

    Raises:
        WordkinError: `words` is empty, or none of them has a vector.
    """
    resolved_words = []
    errors_by_word = {}
    for word in words:
        try:
            _, row = embeddings.get_query_vector(word)
            resolved_words.append(embeddings.normalize_word(word) if row is None else embeddings.words[row])
        except WordkinError as error:
            errors_by_word[word] = error
    if not resolved_words:
        if errors_by_word:
            raise next(iter(errors_by_word.values()))
        raise WordkinError("There are no words to plot: `words` is empty. Pass at least one word.")
    if errors_by_word:
        warn_missing_vectors(errors_by_word)
    return list(dict.fromkeys(resolved_words))


def select_frequent_rows(embeddings: WordVectors, max_count: int, include_stop_words: bool = False) -> np.ndarray:
    """Return the rows of the `max_count` most frequent words that have a nonzero vector, in ascending order.

    Stop words and numbers are skipped, unless `include_stop_words` is set or the vocabulary has too few other words.

    Raises:
        WordkinError: Every vector is zero.
    """
    candidate_rows: Iterable[int] = range(len(embeddings))
    if not include_stop_words:
        is_content_word = build_content_word_filter(embeddings.words)
        candidate_rows = (row for row in candidate_rows if is_content_word(embeddings.words[row]))
    nonzero_rows = (row for row in candidate_rows if embeddings.vectors[row].any())
    rows = np.fromiter(itertools.islice(nonzero_rows, max_count), int)
    if not include_stop_words and len(rows) < min(max_count, _MIN_CONTENT_WORD_COUNT):
        return select_frequent_rows(embeddings, max_count, include_stop_words=True)
    if not len(rows):
        raise WordkinError("Every vector of this model is zero, so there is nothing to show.")
    return rows


def select_keywords(embeddings: WordVectors, id_blocks: Iterable[np.ndarray], count: int) -> list[str]:
    """Return up to `count` frequent words that name the topics of a corpus and are dissimilar to one another.

    Args:
        embeddings: A model trained on the corpus.
        id_blocks: The tokens of the corpus, as rows of `embeddings`.
        count: The maximum number of keywords.
    """
    rows = select_frequent_rows(embeddings, _KEYWORD_CANDIDATE_COUNT)
    burstiness = _compute_burstiness(rows, id_blocks)
    is_fragment = np.array([_is_fragment(embeddings.words[row]) for row in rows])
    ranked_rows = rows[np.lexsort((-burstiness, is_fragment))]  # the burstiest first, and fragments last
    unit_vectors = normalize_rows(embeddings.vectors[ranked_rows])
    selected_ranks = [0]
    for max_cosine, rank in itertools.product(_MAX_KEYWORD_COSINES, range(1, len(ranked_rows))):
        if len(selected_ranks) >= count:
            break
        cosines = unit_vectors[selected_ranks] @ unit_vectors[rank]
        if cosines.max() < max_cosine:
            selected_ranks.append(rank)
    return [embeddings.words[row] for row in ranked_rows[selected_ranks]]


def _is_fragment(word: str) -> bool:
    """Return whether a word is so short that it is probably a particle or a part of a name."""
    max_length = 1 if is_east_asian(word[:1]) else 2
    return len(word) <= max_length


def _compute_burstiness(rows: np.ndarray, id_blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Score each word by how many fewer segments of the corpus contain it than if it were distributed at random.

    In any language, a text repeats the word for its topic within a few lines. Words such as "really" and "said" are
    as frequent, but are distributed evenly.

    Args:
        rows: The vocabulary rows to score, in ascending order.
        id_blocks: The tokens of the corpus, as vocabulary rows.
    """
    word_count = len(rows)
    token_counts = np.zeros(word_count)
    segment_counts = np.zeros(word_count)  # the number of segments that contain each word
    total_segments = 0.0
    for ids in id_blocks:
        positions = np.flatnonzero(np.isin(ids, rows))
        word_indices = np.searchsorted(rows, ids[positions])
        segment_indices = positions // _SEGMENT_LENGTH
        distinct_pair_keys = np.unique(segment_indices * word_count + word_indices)
        token_counts += np.bincount(word_indices, minlength=word_count)
        segment_counts += np.bincount(distinct_pair_keys % word_count, minlength=word_count)
        total_segments += len(ids) / _SEGMENT_LENGTH
    expected_segment_counts = total_segments * -np.expm1(-token_counts / total_segments)  # under a Poisson model
    return (expected_segment_counts - segment_counts) * segment_counts / (segment_counts + _SEGMENT_COUNT_SHRINKAGE)

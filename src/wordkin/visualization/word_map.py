"""The data of the interactive word map: a 2-D layout of the frequent words, their clusters, and neighbor lists.

To bound the size of the page, it has three nested sets of words:

- *mapped* words have a point on the map;
- *listed* words, which include the model's phrases, have a list of nearest neighbors and a `TermUsage`;
- *searchable* words can be found with the search box.
"""

import base64
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from wordkin.common.errors import escape_control_characters
from wordkin.common.progress import show_progress
from wordkin.embeddings.neighbor_lists import NeighborSelector
from wordkin.embeddings.phrase_lists import PhraseVocabulary
from wordkin.embeddings.similarity import find_row_neighbors, normalize_rows
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.visualization.formatting import build_word_formatter
from wordkin.visualization.projection import project_tsne
from wordkin.visualization.word_selection import select_frequent_rows
from wordkin.visualization.word_usage import CorpusUsageIndex, TermUsage, find_model_usages

_MAX_CLUSTER_COUNT = 9  # the number of colors in drawing.js
_MIN_MEAN_CLUSTER_SIZE = 8
_KMEANS_ITERATION_COUNT = 30
# A cluster is labeled with those of its most frequent words that are nearest to its centroid.
_LABEL_CANDIDATE_COUNT = 15
_LABEL_WORD_COUNT = 4
_NEIGHBOR_COUNT = 10
_NO_NEIGHBOR = -1  # pads a list that is shorter
_SMOOTHING_STEP_COUNT = 4  # each step averages a vector with its neighbors, so that similar words share a cluster
_WORDS_PER_SMOOTHING_NEIGHBOR = 20  # on a small map, averaging over ten neighbors would merge all clusters
_MIN_LISTED_WORDS = 20_000  # at 55 bytes each; this covers the vocabulary of a corpus of a few million tokens
_MAX_SEARCHABLE_WORDS = 100_000  # at about 10 bytes each
_QUOTE_COUNT = 3  # at about 100 bytes each
_UNMAPPED_QUOTE_COUNT = 1
# Coordinates and cosines are stored as fixed-point integers. data.js divides by the same factors.
_COORDINATE_SCALE = 10_000
_COSINE_SCALE = 1000


@dataclass(frozen=True, kw_only=True)
class WordMap:
    """The data that the map's script displays. Here and in the script, a word id is an index into `words`.

    Attributes:
        words: The display text of the mapped words, the other listed words, the phrases, and the other searchable
            words, in this order.
        vocab_size: The size of the model's vocabulary, which may exceed `len(words)`.
        phrase_count: The number of phrases, which are the last of the listed words.
        points: The x and y of each mapped word, from -0.5 to 0.5.
        cluster_ids: The cluster of each mapped word. Cluster 0 is the largest.
        cluster_labels: The ids of the words that label each cluster.
        counts: The corpus frequency of each listed word, or None if the model has no counts.
        neighbor_ids: The ids of the nearest neighbors, with one row for each listed word, padded with -1.
        neighbor_cosines: The cosine of each entry of `neighbor_ids`.
        usages: The usage of each listed word, or None if nothing is known of it.
        text_count: The number of texts in the corpus of the quotes, or None if there is no such corpus.
    """

    words: list[str]
    vocab_size: int
    phrase_count: int
    points: np.ndarray
    cluster_ids: np.ndarray
    cluster_labels: list[list[int]]
    counts: list[int] | None
    neighbor_ids: np.ndarray
    neighbor_cosines: np.ndarray
    usages: list[TermUsage | None]
    text_count: int | None

    @property
    def mapped_count(self) -> int:
        return len(self.points)

    def to_payload(self) -> dict[str, object]:
        """Return the JSON object that map.html embeds and data.js decodes."""
        return {
            "words": self.words,
            "mapped": self.mapped_count,
            "listed": len(self.neighbor_ids),
            "vocabulary": self.vocab_size,
            "points": _encode_integers(np.rint(_COORDINATE_SCALE * self.points)),
            "clusters": _encode_integers(self.cluster_ids),
            "typical": self.cluster_labels,
            "counts": self.counts,
            "neighbours": _encode_integers(self.neighbor_ids),
            "cosines": _encode_integers(np.rint(_COSINE_SCALE * self.neighbor_cosines)),
            "phrases": self.phrase_count,
            "usages": [_encode_usage(usage) if usage else 0 for usage in self.usages],
            "texts": self.text_count,
        }


def _encode_usage(usage: TermUsage) -> dict[str, object]:
    """Return the `Usage` of data.js."""
    encoded: dict[str, object] = {
        relation: [(escape_control_characters(text), count) for text, count in collocates]
        for relation, collocates in usage.collocates.items()
    }
    if usage.text_count:
        encoded |= {"texts": usage.text_count, "quotes": usage.quotes}
    return encoded


def _encode_integers(values: np.ndarray) -> dict[str, str]:
    """Encode an array as little-endian integers in Base64, which takes a third of the space of a JSON array."""
    dtype_name = "int16" if np.abs(values).max(initial=0) < 2**15 else "int32"
    little_endian_values = values.astype(np.dtype(dtype_name).newbyteorder("<"))
    return {"kind": dtype_name, "base64": base64.b64encode(little_endian_values.tobytes()).decode()}


def _compute_layout(unit_vectors: np.ndarray, seed: int) -> np.ndarray:
    """Return t-SNE coordinates whose bounding box is centered on the origin and has a longer side of 1."""
    points = project_tsne(unit_vectors, seed)
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    longer_side = np.ptp(points, axis=0).max() or 1
    return (points - center) / longer_side


def _standardize_features(features: np.ndarray) -> np.ndarray:
    """Center the columns, and scale the matrix to a Frobenius norm of 1."""
    centered = features - features.mean(axis=0)
    return centered / (np.linalg.norm(centered) or 1)


def _build_cluster_features(unit_vectors: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Concatenate smoothed vectors and map coordinates with equal weight.

    The coordinates keep each cluster compact on the map, so that the page can zoom to it.
    """
    neighbor_count = min(_NEIGHBOR_COUNT, len(unit_vectors) // _WORDS_PER_SMOOTHING_NEIGHBOR)
    neighbor_ids, _ = find_row_neighbors(unit_vectors, neighbor_count)
    smoothed = unit_vectors
    for _ in range(_SMOOTHING_STEP_COUNT):
        neighbor_sums = sum(smoothed[column] for column in neighbor_ids.T)
        smoothed = normalize_rows(smoothed + neighbor_sums)
    return np.hstack([_standardize_features(smoothed), _standardize_features(points)], dtype=np.float32)


def _cluster_words(features: np.ndarray, seed: int) -> tuple[np.ndarray, list[list[int]]]:
    """Cluster the mapped words by k-means, and number the clusters by descending size.

    Returns:
        The cluster of each word, and the ids of the words that label each cluster.
    """
    cluster_count = max(1, min(_MAX_CLUSTER_COUNT, len(features) // _MIN_MEAN_CLUSTER_SIZE))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")  # the page hides empty clusters
        centroids, assignments = kmeans2(
            features, cluster_count, iter=_KMEANS_ITERATION_COUNT, minit="points", rng=seed
        )
    clusters_by_size = np.argsort(-np.bincount(assignments), kind="stable")
    cluster_labels = []
    for cluster in clusters_by_size:
        candidate_ids = np.flatnonzero(assignments == cluster)[:_LABEL_CANDIDATE_COUNT]
        distances = np.linalg.norm(features[candidate_ids] - centroids[cluster], axis=1)
        label_ids = candidate_ids[np.argsort(distances)[:_LABEL_WORD_COUNT]]
        cluster_labels.append(sorted(label_ids.tolist()))
    size_ranks = np.argsort(clusters_by_size)
    return size_ranks[assignments], cluster_labels


def _find_neighbor_rows(
    embeddings: WordVectors, rows: np.ndarray, candidate_rows: np.ndarray | None, plain: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and the cosines of the lists that `similar` would give for `rows` among `candidate_rows`."""
    neighbor_rows = np.full((len(rows), _NEIGHBOR_COUNT), _NO_NEIGHBOR)
    cosines = np.zeros(neighbor_rows.shape)
    indices = np.flatnonzero(embeddings.inverse_norms[rows])
    entry_lists = NeighborSelector(embeddings, candidate_rows, plain).select_entries(
        embeddings.vectors[rows[indices]], rows[indices].tolist(), _NEIGHBOR_COUNT
    )
    for index, entries in zip(indices, entry_lists, strict=True):
        neighbor_rows[index, : len(entries)] = [embeddings.index[entry.word] for entry in entries]
        cosines[index, : len(entries)] = [entry.score for entry in entries]
    return neighbor_rows, cosines


def _select_listed_rows(vocab_size: int, mapped_rows: np.ndarray, neighbor_rows: np.ndarray) -> np.ndarray:
    """Return the rows that get a neighbor list: `mapped_rows`, followed by the others in ascending order.

    The others are the most frequent words, and the mapped words' `neighbor_rows`.
    """
    frequent_rows = np.arange(min(vocab_size, max(_MIN_LISTED_WORDS, len(mapped_rows))))
    unmapped_rows = np.setdiff1d(np.union1d(frequent_rows, neighbor_rows), mapped_rows)
    return np.concatenate([mapped_rows, unmapped_rows])


class _PhraseLists(NamedTuple):
    """The phrases of a model, and their lists. Here the row of phrase i is the vocabulary size plus i."""

    texts: list[str]
    counts: list[int]
    neighbor_rows: np.ndarray
    cosines: np.ndarray


def _has_contact_word(embeddings: WordVectors, term: str) -> bool:
    return any(map(embeddings.tokenizer.is_contact_word, {term, *term.split(" ")}))


def _list_phrases(embeddings: WordVectors, listed_rows: np.ndarray, plain: bool) -> _PhraseLists:
    """Find the neighbors of each phrase among the phrases and `listed_rows`. Phrases with contact data are omitted."""
    if not embeddings.phrase_vectors:
        return _NO_PHRASES
    vocabulary = PhraseVocabulary(embeddings)
    word_count = vocabulary.word_count
    is_shown = [not _has_contact_word(embeddings, text) for text in vocabulary.words[word_count:]]
    rows = word_count + np.flatnonzero(is_shown)
    candidate_rows = np.concatenate([listed_rows[listed_rows < word_count], rows])
    neighbor_rows, cosines = _find_neighbor_rows(vocabulary, rows, candidate_rows, plain)
    is_phrase = neighbor_rows >= word_count
    neighbor_rows[is_phrase] = len(embeddings) + np.searchsorted(rows, neighbor_rows[is_phrase])
    texts = [vocabulary.words[row] for row in rows]
    return _PhraseLists(texts, vocabulary.estimated_counts[rows].tolist(), neighbor_rows, cosines)


def _find_usages(
    embeddings: WordVectors, quote_counts: dict[str, int], texts: Iterable[str] | None
) -> tuple[dict[str, TermUsage], int | None]:
    """Return the usages of the terms in `quote_counts`, from `texts` or else from the model, and the text count."""
    quote_counts = {term: count for term, count in quote_counts.items() if not _has_contact_word(embeddings, term)}
    if texts is None:
        return find_model_usages(embeddings, quote_counts), None
    with CorpusUsageIndex(embeddings, quote_counts) as index, show_progress("Finding quotes"):
        index.add_texts(texts)
        return index.find_usages(quote_counts), index.text_count


_NO_PHRASES = _PhraseLists([], [], np.zeros((0, _NEIGHBOR_COUNT), int), np.zeros((0, _NEIGHBOR_COUNT)))


def build_word_map(
    embeddings: WordVectors,
    max_words: int,
    include_stop_words: bool,
    seed: int,
    extra_words: Sequence[str] = (),
    plain: bool = False,
    texts: Iterable[str] | None = None,
    single_words_only: bool = False,
) -> WordMap:
    """Lay out and cluster the most frequent words, and find the neighbors that the page lists.

    Args:
        embeddings: The vectors to map.
        max_words: The number of frequent words to map.
        include_stop_words: Whether the frequent words include stop words and numbers.
        seed: The seed of t-SNE and k-means.
        extra_words: Words to map regardless of their frequency. Their vectors must be nonzero.
        plain: Whether to select the neighbors by cosine alone.
        texts: A corpus to quote. It also replaces the model as the source of the describing words.
        single_words_only: Omit phrases and describing words, which are short excerpts of the text.
    """
    vocab_size = len(embeddings)
    extra_rows = np.array([embeddings.index[word] for word in extra_words if word in embeddings.index], int)
    mapped_rows = np.union1d(select_frequent_rows(embeddings, max_words, include_stop_words), extra_rows)
    unit_vectors = normalize_rows(embeddings.vectors[mapped_rows])
    points = _compute_layout(unit_vectors, seed)
    cluster_ids, cluster_labels = _cluster_words(_build_cluster_features(unit_vectors, points), seed)

    mapped_neighbor_rows, mapped_cosines = _find_neighbor_rows(embeddings, mapped_rows, None, plain)
    listed_rows = _select_listed_rows(vocab_size, mapped_rows, mapped_neighbor_rows[mapped_neighbor_rows >= 0])
    # Unmapped words are compared with the listed words only. This way every neighbor has a list of its own, and the
    # time does not grow with the vocabulary.
    unmapped_rows = listed_rows[len(mapped_rows) :]
    unmapped_neighbor_rows, unmapped_cosines = _find_neighbor_rows(embeddings, unmapped_rows, listed_rows, plain)
    phrases = _NO_PHRASES if single_words_only else _list_phrases(embeddings, listed_rows, plain)
    neighbor_rows = np.concatenate([mapped_neighbor_rows, unmapped_neighbor_rows, phrases.neighbor_rows])

    listed_words = [embeddings.words[row] for row in listed_rows.tolist()]
    quote_counts = dict.fromkeys(listed_words, _UNMAPPED_QUOTE_COUNT)
    quote_counts |= dict.fromkeys(listed_words[: len(mapped_rows)] + phrases.texts, _QUOTE_COUNT)
    usages, text_count = ({}, None) if single_words_only else _find_usages(embeddings, quote_counts, texts)

    unlisted_rows = np.setdiff1d(np.arange(min(vocab_size, _MAX_SEARCHABLE_WORDS)), listed_rows)
    searchable_rows = np.concatenate([listed_rows, vocab_size + np.arange(len(phrases.texts)), unlisted_rows])
    row_to_id = np.zeros(vocab_size + len(phrases.texts), int)
    row_to_id[searchable_rows] = np.arange(len(searchable_rows))
    terms = embeddings.words + phrases.texts
    format_word = build_word_formatter(embeddings)
    return WordMap(
        words=[format_word(terms[row]) for row in searchable_rows.tolist()],
        vocab_size=vocab_size,
        phrase_count=len(phrases.texts),
        points=points,
        cluster_ids=cluster_ids,
        cluster_labels=cluster_labels,
        counts=None if embeddings.counts is None else embeddings.counts[listed_rows].tolist() + phrases.counts,
        neighbor_ids=np.where(neighbor_rows == _NO_NEIGHBOR, _NO_NEIGHBOR, row_to_id[neighbor_rows]),
        neighbor_cosines=np.concatenate([mapped_cosines, unmapped_cosines, phrases.cosines]),
        usages=[usages.get(term) for term in listed_words + phrases.texts],
        text_count=text_count,
    )

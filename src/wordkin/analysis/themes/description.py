"""The words and the quotes that describe one theme."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from wordkin.analysis.quotes import select_distinct_quotes
from wordkin.analysis.text_utils import join_tokens, split_text_into_sentences, truncate_text
from wordkin.analysis.themes.clustering import SmoothedKMeans
from wordkin.analysis.themes.embedder import MaskedEmbedder
from wordkin.corpus.readers.records import Document
from wordkin.corpus.tokenization.redaction import redact_pii
from wordkin.corpus.tokenization.sentences import clean_markup
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.embeddings.text_embedding import embed_texts
from wordkin.embeddings.word_forms import are_word_forms
from wordkin.embeddings.word_vectors import WordVectors

_WORD_COUNT = 6
_QUOTE_COUNT = 3
_MAX_CANDIDATES = 100  # words or sentences that are considered for one theme
# The preferred length of a quote, in characters.
_MIN_QUOTE_LENGTH = 40
_MAX_QUOTE_LENGTH = 200
_LENGTH_PENALTY = 0.15  # is subtracted from the cosine of a quote outside that range
_MAX_QUOTE_SIMILARITY = 0.7  # difflib's ratio, above which two quotes are duplicates


def select_theme_words(
    model: WordVectors,
    cluster_frequencies: np.ndarray,
    corpus_frequencies: np.ndarray,
    centroid: np.ndarray,
    is_content_word: Callable[[str], bool],
) -> list[str]:
    """Return the content words that are most overrepresented in a cluster, with one form of each.

    Args:
        model: The word vectors.
        cluster_frequencies: For each word, the number of the cluster's texts that contain it.
        corpus_frequencies: The same for all clusters together.
        centroid: The cluster's centroid.
        is_content_word: The filter for words that may be returned.
    """
    # The expectation scales with the cluster's total, because a cluster of long texts has more of every word.
    expected_frequencies = corpus_frequencies * cluster_frequencies.sum() / max(corpus_frequencies.sum(), 1)
    rows = np.flatnonzero(cluster_frequencies > expected_frequencies)
    observed = cluster_frequencies[rows]
    expected = expected_frequencies[rows]
    log_likelihood_ratios = observed * np.log(observed / expected) - (observed - expected)  # for Poisson counts
    top_indices = np.argsort(-log_likelihood_ratios, kind="stable")[:_MAX_CANDIDATES]
    candidates = [model.words[row] for row in rows[top_indices]]

    # In a small cluster many words are overrepresented by chance, but those are not close to the centroid.
    cosines = embed_texts(model, [[word] for word in candidates]) @ centroid
    scores = log_likelihood_ratios[top_indices] * cosines
    is_cluster_content_word = build_content_word_filter(candidates)  # the cluster may be in a second language
    words: list[str] = []
    for index in np.argsort(-scores, kind="stable"):
        candidate = candidates[index]
        is_content = is_content_word(candidate) and is_cluster_content_word(candidate)
        if not is_content or model.tokenizer.is_contact_word(candidate):
            continue
        if not any(are_word_forms(model, candidate, word) for word in words):
            words.append(candidate)
    return words[:_WORD_COUNT]


class _QuoteCandidate(NamedTuple):
    """The order of the fields is the sort key."""

    score: float
    text: str
    record_number: int


def _is_duplicate(candidate: _QuoteCandidate, other: _QuoteCandidate) -> bool:
    if candidate.record_number == other.record_number:
        return True
    similarity = SequenceMatcher(None, candidate.text.lower(), other.text.lower()).ratio()
    return similarity > _MAX_QUOTE_SIMILARITY


def _iter_quotable_parts(documents: Iterable[Document]) -> Iterator[Document]:
    """Yield each short document whole and each long one by sentence, redacted and on one line."""
    for document in documents:
        text = redact_pii(clean_markup(join_tokens(document.text)))
        parts = [text] if len(text) <= _MAX_QUOTE_LENGTH else split_text_into_sentences(text)
        for part in parts:
            yield document._replace(text=" ".join(part.split()))


def select_theme_quotes(
    embedder: MaskedEmbedder, clustering: SmoothedKMeans, cluster: int, documents: Iterable[Document]
) -> list[str]:
    """Return the sentences of `documents` that are closest to the centroid of `cluster`, at most one per record."""
    candidates = []
    for batch, _, vectors in embedder.iter_batches(_iter_quotable_parts(documents)):
        cosines = clustering.compute_cosines(vectors)[:, cluster].tolist()
        for part, cosine in zip(batch, cosines, strict=True):
            has_preferred_length = _MIN_QUOTE_LENGTH <= len(part.text) <= _MAX_QUOTE_LENGTH
            score = cosine if has_preferred_length else cosine - _LENGTH_PENALTY
            text = truncate_text(join_tokens(part.text), _MAX_QUOTE_LENGTH)
            candidates.append(_QuoteCandidate(score, text, part.number))
    ranked = heapq.nlargest(_MAX_CANDIDATES, candidates)
    return [candidate.text for candidate in select_distinct_quotes(ranked, _QUOTE_COUNT, _is_duplicate)]

"""Merge vectors trained on a corpus with pretrained ones, to keep general senses and add the corpus's own.

The corpus vectors are trained independently and then rotated into the pretrained space. Each word gets the sum of its
two unit vectors, with the corpus vector weighted by the word's count. The result lies in the pretrained space, so a
word that the corpus lacks keeps its position relative to the others, and the token vectors of a model2vec model stay
valid for unseen words.
"""

import itertools
from typing import NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError, format_option
from wordkin.corpus.tokenization.normalization import to_lowercase
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.lemmas import Lemmatizer
from wordkin.embeddings.similarity import normalize_rows, solve_procrustes
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors

# The pretrained vector has the weight 1, so a frequent word takes the sense that it has in the corpus.
_MAX_CORPUS_WEIGHT = 1.15
# The same for each token that a model2vec model splits a word into. Neighbors are equally good from 0.55 to 0.9, and
# a lower weight is better for texts, on the development set of the STS Benchmark.
_MAX_TOKEN_CORPUS_WEIGHT = 0.6
# The word count and the corpus size at each of which a corpus vector has half of its full squared weight. In a corpus
# of a few pages, even the vector of a frequent word is mostly noise.
_HALF_WEIGHT_WORD_COUNT = 20
_HALF_WEIGHT_TOKEN_COUNT = 10_000
# The weight of the direction from the pretrained mean to the mean of the corpus's words. Adding it to all of them
# ranks "charger" above "artillery" as a neighbor of "battery". At 0.4, general similarity gets worse.
_DOMAIN_WEIGHT = 0.2
_MIN_SHARED_WORD_COUNT = 2
_MAX_GENERAL_WORD_COUNT = 30_000  # taken from a model2vec model's tokens; other words get their vectors on demand
_MIN_GENERAL_WORD_LENGTH = 3  # shorter tokens are mostly fragments


class MergedVectors(NamedTuple):
    """The words of the corpus, followed by those that only the pretrained vectors have."""

    words: list[str]
    vectors: np.ndarray
    pretrained_vectors: np.ndarray  # unchanged, with zeros for the words that they lack
    pretrained_counts: np.ndarray | None  # None for token vectors, which have their own word weights


def _select_general_words(token_vectors: TokenVectors, corpus_words: list[str], tokenizer: Tokenizer) -> list[str]:
    """Return the tokens that a dictionary of the corpus's language lists, or all alphabetic ones if it has none."""
    if tokenizer.kind == "ids":
        return []
    texts = map(str.strip, token_vectors.decode_tokens())
    candidates = dict.fromkeys(texts if tokenizer.keep_case else map(to_lowercase, texts))
    words = (word for word in candidates if len(word) >= _MIN_GENERAL_WORD_LENGTH and word.isalpha())
    lemmatizer = Lemmatizer(corpus_words, tokenizer)
    if lemmatizer.languages:
        words = (word for word in words if lemmatizer.find_lemma(word).is_listed)
    return list(itertools.islice(words, _MAX_GENERAL_WORD_COUNT))


def add_token_words(pretrained: WordVectors, corpus_words: list[str], tokenizer: Tokenizer) -> WordVectors:
    """Return `pretrained` with a row for each of `corpus_words` if it has token vectors, and otherwise unchanged."""
    token_vectors = pretrained.token_vectors
    if token_vectors is None:
        return pretrained
    if pretrained.vectors is token_vectors.matrix:  # the model2vec model itself, whose rows are tokens and not words
        words = list(dict.fromkeys(corpus_words + _select_general_words(token_vectors, corpus_words, tokenizer)))
        vectors = token_vectors.compute_vectors(words)
    else:
        new_words = [word for word in corpus_words if word not in pretrained.index]
        words = pretrained.words + new_words
        vectors = np.vstack([pretrained.vectors, token_vectors.compute_vectors(new_words)])
    return WordVectors(words, vectors, estimates_oov=True, token_vectors=token_vectors)


def find_pretrained_rows(words: list[str], pretrained: WordVectors) -> np.ndarray:
    """Return each word's row in `pretrained`: the exact match, else the first case-insensitive match, else -1.

    Raises:
        WordkinError: Too few words match to align the two spaces.
    """
    lowercase_index = {word.lower(): row for word, row in reversed(pretrained.index.items())}
    rows = np.array([pretrained.index.get(word, lowercase_index.get(word.lower(), -1)) for word in words])
    shared_count = np.count_nonzero(pretrained.inverse_norms[rows[rows >= 0]])
    if shared_count < _MIN_SHARED_WORD_COUNT:
        raise WordkinError(
            f"The {format_option('start_from')} vectors contain {shared_count} of the corpus's {len(words):,} words, "
            "too few to align the two. Use vectors of the same language and tokenization."
        )
    return rows


def _compute_corpus_confidence(counts: np.ndarray) -> float:
    token_count = int(counts.sum())
    return token_count / (token_count + _HALF_WEIGHT_TOKEN_COUNT)


def _compute_corpus_weights(words: list[str], counts: np.ndarray, token_vectors: TokenVectors | None) -> np.ndarray:
    confidence = _compute_corpus_confidence(counts) * counts / (counts + _HALF_WEIGHT_WORD_COUNT)
    max_weights = np.array(_MAX_CORPUS_WEIGHT)
    if token_vectors:  # a sum of several fragments, as for "bokeh", says less about a word than a token of its own
        max_weights = _MAX_TOKEN_CORPUS_WEIGHT * np.maximum(token_vectors.count_tokens(words).sum(axis=1), 1)
    return (max_weights * np.sqrt(confidence)).astype(np.float32)


def _center_on_domain(vectors: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return unit `vectors` centered on the mean of the corpus's words, which come first, and the domain offset.

    A component common to all words would inflate every cosine. The words of a few sentences are no domain, so the
    center moves away from the mean of all words only as the corpus grows.
    """
    is_pretrained = vectors.any(axis=1)
    corpus_rows = slice(len(counts))
    global_mean = vectors[is_pretrained].mean(axis=0)
    domain_direction = vectors[corpus_rows][is_pretrained[corpus_rows]].mean(axis=0) - global_mean
    confidence = _compute_corpus_confidence(counts)
    center = global_mean + confidence * domain_direction
    domain_offset = _DOMAIN_WEIGHT * confidence * normalize_rows(domain_direction[None])
    return normalize_rows(vectors - is_pretrained[:, None] * center), domain_offset


def merge_with_pretrained(
    words: list[str], counts: np.ndarray, corpus_vectors: np.ndarray, pretrained: WordVectors, rows: np.ndarray
) -> MergedVectors:
    """Return unit vectors for the union of both vocabularies.

    Args:
        words: The vocabulary of the corpus.
        counts: The occurrences of each of `words`.
        corpus_vectors: The unit vector of each of `words`.
        pretrained: Vectors of the same dimension.
        rows: The result of `find_pretrained_rows`.
    """
    corpus_words = set(words)
    extra_rows = [row for row, word in enumerate(pretrained.words) if word not in corpus_words]
    merged_words = words + [pretrained.words[row] for row in extra_rows]
    merged_rows = np.r_[rows, extra_rows].astype(int)
    pretrained_vectors = pretrained.vectors[merged_rows]
    pretrained_vectors[merged_rows < 0] = 0

    vectors = normalize_rows(pretrained_vectors)
    domain_offset = np.zeros(pretrained.dim, np.float32)
    pretrained_counts = None
    if pretrained.token_vectors is None:  # token vectors are centered already, and unseen words must match them
        vectors, domain_offset = _center_on_domain(vectors, counts)
        pretrained_counts = np.where(merged_rows < 0, 0, pretrained.total_counts[merged_rows]).astype(np.int64)

    corpus_rows = slice(len(words))
    weighted_vectors = corpus_vectors * _compute_corpus_weights(words, counts, pretrained.token_vectors)[:, None]
    rotation = solve_procrustes(weighted_vectors.T @ vectors[corpus_rows])
    combined_vectors = normalize_rows(vectors[corpus_rows] + weighted_vectors @ rotation)
    vectors[corpus_rows] = normalize_rows(combined_vectors + domain_offset)
    return MergedVectors(merged_words, vectors, pretrained_vectors, pretrained_counts)

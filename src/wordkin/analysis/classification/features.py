"""The features of a text: TF-IDF weights of its lemmas, lemma bigrams and character n-grams, and its vector."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from wordkin.analysis.duplicates import encode_token_lists
from wordkin.corpus.tokenization.queries import Text
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.text_embedding import embed_texts
from wordkin.embeddings.word_vectors import WordVectors

_CHARACTER_NGRAM_LENGTH = 4  # adding the lengths 3 and 5 doubles the time of the SVM, for 0.2 points of accuracy
_MAX_NGRAM_WORD_LENGTH = 40  # a longer token is a code or a hash, whose characters say nothing


class EncodedTexts(NamedTuple):
    """Text i consists of the `words` whose indices are `token_ids[indptr[i] : indptr[i + 1]]`."""

    token_ids: np.ndarray
    indptr: np.ndarray
    words: list[str]


class Features(NamedTuple):
    """Two matrices with a row for each text."""

    ngrams: Any  # sparse
    vectors: np.ndarray

    def select_rows(self, rows: np.ndarray) -> Features:
        return Features(self.ngrams[rows], self.vectors[rows])


class _NgramCounts(NamedTuple):
    matrix: Any  # sparse, texts by distinct n-grams
    keys: np.ndarray  # the hash of each column's n-gram, ascending


def _remove_sentence_ends(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token != SENTENCE_END]


def encode_texts(model: WordVectors, texts: Sequence[Text]) -> EncodedTexts:
    token_lists = map(model.query_tokenizer.tokenize, texts)
    if model.tokenizer.boundary == "sentence":
        token_lists = map(_remove_sentence_ends, token_lists)
    return EncodedTexts(*encode_token_lists(token_lists))


def _hash_strings(strings: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(string.encode(errors="surrogatepass")) for string in strings], np.uint64)


def _count_ids(ids: np.ndarray, indptr: np.ndarray, column_count: int) -> Any:
    entries = np.ones(len(ids), np.float32), ids.astype(np.int32), indptr.astype(np.int32)
    matrix = sparse.csr_array(entries, (len(indptr) - 1, column_count))
    matrix.sum_duplicates()
    return matrix


def _count_keys(keys: np.ndarray, indptr: np.ndarray) -> _NgramCounts:
    distinct_keys, ids = np.unique_inverse(keys)
    return _NgramCounts(_count_ids(ids, indptr, len(distinct_keys)), distinct_keys)


def _split_character_ngrams(word: str) -> list[str]:
    padded = f"<{word[:_MAX_NGRAM_WORD_LENGTH]}>"
    ngram_count = max(1, len(padded) - _CHARACTER_NGRAM_LENGTH + 1)
    return [padded[start : start + _CHARACTER_NGRAM_LENGTH] for start in range(ngram_count)]


def _count_ngrams(model: WordVectors, texts: EncodedTexts) -> list[_NgramCounts]:
    """Return the counts of lemmas, of lemma bigrams and, unless the words are ids, of character n-grams."""
    token_ids, indptr, words = texts
    lemma_keys = _hash_strings([model.word_forms.find_lemma(word).text for word in words])[token_ids]
    previous_keys = np.r_[np.uint64(0), lemma_keys]
    previous_keys[indptr] = 0  # the first word of a text forms a bigram with its start
    counts = [_count_keys(lemma_keys, indptr), _count_keys(previous_keys[:-1] << 32 | lemma_keys, indptr)]
    if model.tokenizer.kind == "ids":
        return counts
    ngram_lists = list(map(_split_character_ngrams, words))
    ngram_keys = _hash_strings([ngram for ngrams in ngram_lists for ngram in ngrams])
    by_word = _count_keys(ngram_keys, np.cumsum([0, *map(len, ngram_lists)]))
    return [*counts, _NgramCounts(_count_ids(token_ids, indptr, len(words)) @ by_word.matrix, by_word.keys)]


@dataclass(frozen=True)
class _TfidfVocabulary:
    """The n-grams of one kind that are features."""

    keys: np.ndarray  # ascending
    document_frequencies: np.ndarray
    text_count: int

    @classmethod
    def from_counts(cls, counts: _NgramCounts, max_size: int) -> Self:
        frequencies = np.bincount(counts.matrix.indices)
        columns = np.sort(np.argsort(-frequencies, kind="stable")[:max_size])
        return cls(counts.keys[columns], frequencies[columns], counts.matrix.shape[0])

    def transform(self, counts: _NgramCounts) -> Any:
        """Return the TF-IDF weights of the known n-grams.

        Unknown n-grams count toward the norm of a row, as those of a held-out text do in cross-validation. Otherwise
        a new text would get larger scores than the calibration saw.
        """
        columns = np.searchsorted(self.keys, counts.keys).clip(max=len(self.keys) - 1).astype(np.int32)
        is_known = self.keys[columns] == counts.keys
        frequencies = np.where(is_known, self.document_frequencies[columns], 1)
        idf = (1 + np.log((1 + self.text_count) / (1 + frequencies))).astype(np.float32)
        matrix = counts.matrix
        matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
        norms = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data *= is_known[matrix.indices] / norms.repeat(np.diff(matrix.indptr))
        matrix.eliminate_zeros()
        return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), (len(norms), len(self.keys)))


class FeatureExtractor:
    """Converts texts to `Features`, with the tokenizer and the vectors of `model`. It never sees a label."""

    def __init__(self, model: WordVectors) -> None:
        self.model = model
        self._vocabularies: list[_TfidfVocabulary] = []
        self._vector_mean = np.zeros(model.dim, np.float32)

    def fit_transform(self, texts: Sequence[Text], encoded_texts: EncodedTexts, max_vocab_size: int) -> Features:
        """Select up to `max_vocab_size` n-grams of each kind from `texts`, and return their features."""
        counts = _count_ngrams(self.model, encoded_texts)
        self._vocabularies = [_TfidfVocabulary.from_counts(kind_counts, max_vocab_size) for kind_counts in counts]
        vectors = self._embed_texts(texts)
        self._vector_mean = vectors.mean(axis=0)
        return self._build_features(counts, vectors)

    def transform(self, texts: Sequence[Text]) -> Features:
        counts = _count_ngrams(self.model, encode_texts(self.model, texts))
        return self._build_features(counts, self._embed_texts(texts))

    def _embed_texts(self, texts: Sequence[Text]) -> np.ndarray:
        # A corpus's frequent words, such as "not" and "food", tell its classes apart, so weighting by rarity costs
        # accuracy. The weights of a pretrained model do not come from the corpus, and they help.
        return normalize_rows(embed_texts(self.model, texts, weighted=self.model.token_vectors is not None))

    def _build_features(self, counts: list[_NgramCounts], vectors: np.ndarray) -> Features:
        blocks = list(map(_TfidfVocabulary.transform, self._vocabularies, counts, strict=True))
        ngrams = sparse.hstack(blocks, format="csr")
        ngrams.data /= np.sqrt(len(blocks))
        has_vector = vectors.any(axis=1, keepdims=True)  # a text without one stays at the mean, and favors no class
        return Features(ngrams, vectors - has_vector * self._vector_mean)

"""Character n-grams as in fastText, which give a vector to a word that is not in the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_array

lazy from wordkin.compute.thread_pool import ThreadPool

MIN_NGRAM_LENGTH = 3  # fastText's defaults
MAX_NGRAM_LENGTH = 6
_MAX_WORD_LENGTH = 100  # a longer token is not a word, and gets no n-grams
_WORD_BATCH_SIZE = 10_000  # bounds the temporary arrays to a few MB
_FNV_OFFSET_BASIS = np.uint32(2166136261)
_FNV_PRIME = np.uint32(16777619)
_MAX_CHARACTER_SIZE = 100  # bytes that are hashed; only a word that is not UTF-8 has more than 4
_MIN_LEAD_BYTE = -64  # as int8, the continuation bytes of UTF-8 are -128 to -65


def hash_ngrams(words: Sequence[str | bytes], min_length: int, max_length: int) -> tuple[np.ndarray, np.ndarray]:
    """Hash the n-grams of each "<word>" as fastText does: 32-bit FNV-1a over UTF-8, with each byte sign-extended.

    A word that is given as bytes is hashed as it is, even if it is not valid UTF-8.

    Returns:
        The hashes, word by word, and the index of the word that each is from.
    """
    encoded_words = [word if isinstance(word, bytes) else word.encode(errors="surrogatepass") for word in words]
    text = b"".join([b"<%b>" % word for word in encoded_words])
    data = np.frombuffer(text + b"\0" * _MAX_CHARACTER_SIZE, np.int8)
    byte_offsets = np.flatnonzero(data[: len(text) + 1] >= _MIN_LEAD_BYTE)  # of each character, and of the end
    word_end_offsets = np.cumsum([len(word) + 2 for word in encoded_words], dtype=np.int64)
    word_lengths = np.diff(np.searchsorted(byte_offsets, word_end_offsets), prepend=0)

    # An n-gram may start at any character. All are extended together, by one character per iteration.
    word_indices = np.arange(len(words)).repeat(word_lengths)
    starts = np.arange(word_lengths.sum())
    remaining_lengths = np.cumsum(word_lengths)[word_indices] - starts
    is_bracket = (remaining_lengths == 1) | (remaining_lengths == word_lengths[word_indices])
    state = np.full(len(starts), _FNV_OFFSET_BASIS, np.uint32)
    hashes = np.zeros((len(starts), max_length), np.uint32)
    is_ngram = np.zeros((len(starts), max_length), bool)
    for length in range(1, max_length + 1):
        last_characters = np.minimum(starts + length - 1, len(starts) - 1)
        first_bytes = byte_offsets[last_characters]
        byte_counts = byte_offsets[last_characters + 1] - first_bytes
        for byte_index in range(min(byte_counts.max(initial=0), _MAX_CHARACTER_SIZE)):
            next_state = (state ^ data[first_bytes + byte_index].astype(np.uint32)) * _FNV_PRIME
            state = np.where(byte_index < byte_counts, next_state, state)
        is_lone_bracket = (length == 1) & is_bracket
        hashes[:, length - 1] = state
        is_ngram[:, length - 1] = (length >= min_length) & (length <= remaining_lengths) & ~is_lone_bracket
    return hashes[is_ngram], word_indices.repeat(is_ngram.sum(1))


def search_sorted_keys(keys: np.ndarray, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of each hash among the sorted `keys`, and whether the key at that index equals it."""
    indices = np.minimum(np.searchsorted(keys, hashes), len(keys) - 1)
    return indices, keys[indices] == hashes


@dataclass(frozen=True)
class Subwords:
    """N-gram vectors. A word's vector is the mean of its n-gram rows and its own row, if any, minus `mean`.

    The names of the three arrays are keys in model files.

    Attributes:
        min_length: The length of the shortest n-grams, in characters.
        max_length: The length of the longest.
        matrix: A row for each n-gram, or for each of fastText's hash buckets.
        keys: The sorted hash of each row, or None if the rows are buckets.
        mean: The vector that centers the word vectors, if they are centered.
    """

    min_length: int
    max_length: int
    matrix: np.ndarray
    keys: np.ndarray | None = None
    mean: np.ndarray | None = None

    def find_ngram_rows(self, words: Sequence[str | bytes]) -> tuple[np.ndarray, np.ndarray]:
        """Return `(rows, indptr)`, where the known n-grams of word i have `rows[indptr[i] : indptr[i + 1]]`."""
        hashes, word_indices = hash_ngrams(words, self.min_length, self.max_length)
        if self.keys is None:
            rows = hashes % np.uint32(len(self.matrix))
        else:
            rows, is_known = search_sorted_keys(self.keys, hashes)
            rows = rows[is_known]
            word_indices = word_indices[is_known]
        indptr = np.searchsorted(word_indices, np.arange(len(words) + 1))
        return rows.astype(np.int32), indptr.astype(np.int32)

    def sum_ngram_rows(self, words: Sequence[str | bytes]) -> tuple[np.ndarray, np.ndarray]:
        """Return the sum of each word's n-gram rows, and a column with their number."""
        rows, indptr = self.find_ngram_rows(words)
        selection = csr_array((np.ones(len(rows), np.float32), rows, indptr), (len(words), len(self.matrix)))
        return selection @ self.matrix, np.diff(indptr)[:, None]

    def compose_vectors(self, words: Sequence[str | bytes], word_rows: np.ndarray) -> np.ndarray:
        """Return the vectors of in-vocabulary words, given each word's own row."""
        vectors = np.array(word_rows)
        for start in range(0, len(words), _WORD_BATCH_SIZE):
            batch = slice(start, start + _WORD_BATCH_SIZE)
            sums, ngram_counts = self.sum_ngram_rows(words[batch])
            vectors[batch] += sums
            vectors[batch] /= ngram_counts + np.float32(1)
        return vectors if self.mean is None else vectors - self.mean

    def compute_oov_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the vectors of out-of-vocabulary words, with zeros for a word that has no known n-gram."""
        sums, ngram_counts = self.sum_ngram_rows(words)
        vectors = sums / np.maximum(ngram_counts, 1).astype(np.float32)
        return vectors if self.mean is None else vectors - self.mean * (ngram_counts > 0)


def build_ngram_table(
    words: Sequence[str], min_length: int, max_length: int, pool: ThreadPool | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Index the n-grams of a vocabulary.

    Returns:
        The sorted distinct hashes; and for each occurrence of an n-gram, its index among them and its word's index.
    """

    def hash_batch(start: int) -> tuple[np.ndarray, np.ndarray]:
        batch = [word if len(word) <= _MAX_WORD_LENGTH else "" for word in words[start : start + _WORD_BATCH_SIZE]]
        hashes, word_indices = hash_ngrams(batch, min_length, max_length)
        return hashes, word_indices + start

    starts = range(0, len(words), _WORD_BATCH_SIZE)
    batches = pool.map_bounded(hash_batch, starts) if pool else map(hash_batch, starts)
    hashes, word_indices = zip(*batches, strict=True)
    keys, ngram_ids = np.unique(np.concatenate(hashes), return_inverse=True)
    return keys, ngram_ids, np.concatenate(word_indices)

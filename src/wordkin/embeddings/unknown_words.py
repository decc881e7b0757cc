"""Hash vectors for the words of a text that have no vector, so that texts that share such a word are more alike.

Like a hashed feature, a hash vector is nearly orthogonal to every other vector, and so claims no meaning.
"""

import hashlib

import numpy as np
lazy from scipy.sparse import csr_array

from wordkin.embeddings.bag_of_words import BagOfWordsBatch
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_WEIGHT = 0.7  # tuned on the development set of the STS Benchmark


def sum_unknown_word_vectors(model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
    """Return, for each text, the weighted sum of the hash vectors of its words that have no other vector."""
    if not bags.oov_words or not model.borrows_oov_vectors:
        return np.zeros((bags.text_count, model.dim), np.float32)
    hash_vectors = np.zeros((len(bags.oov_words), model.dim), np.float32)
    for index, word in enumerate(bags.oov_words):
        if word and word.isprintable() and model.word_forms.find_known_row(word) is None:
            digest = hashlib.shake_128(model.word_forms.find_lemma(word).text.encode()).digest(model.dim)
            hash_vectors[index] = np.frombuffer(digest, np.int8)
    positions = np.flatnonzero(bags.ids >= len(model))
    weights = np.float32(_WEIGHT) * np.sqrt(bags.counts[positions])
    entries = weights, bags.ids[positions] - len(model), np.searchsorted(positions, bags.indptr)
    return csr_array(entries, (bags.text_count, len(hash_vectors))) @ normalize_rows(hash_vectors)

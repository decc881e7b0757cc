"""The tokens of the indexed texts, and their terms: the stems that BM25 matches."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import Stemmer
from scipy.sparse import csc_array, csr_array

from wordkin.analysis.search.storage import Page, decode_json_values, encode_json_page
from wordkin.corpus.token_index import TokenIndex
from wordkin.corpus.tokenization.stop_words import ENGLISH_STOP_WORDS, detect_languages
from wordkin.embeddings.bag_of_words import BagOfWordsBatch
from wordkin.embeddings.word_vectors import WordVectors

_COMPOUND_DELIMITER = re.compile("[-_]")  # of "battery-powered", and of a joined phrase
_ENGLISH_STOP_WORDS = frozenset(word for word in ENGLISH_STOP_WORDS if len(word) > 1)  # "vitamin d" needs its letter


class TermTable:
    """Maps each token to the terms of its parts. A term is the Snowball stem of a lemma, and a stop word has none.

    Args:
        model: The model that tokenizes the texts, and whose vocabulary determines the language.
        arrays: The result of `to_arrays`, or None for an empty table.

    Attributes:
        tokens: The tokens of the texts, whether or not the model has them.
        terms: Their terms.
        token_terms: A sparse matrix with a row for each token and a column for each term.
    """

    def __init__(self, model: WordVectors, arrays: Page | None = None) -> None:
        self.model = model
        self.tokens = TokenIndex[str]()
        self.terms = TokenIndex[str]()
        term_ids = np.zeros(0, np.int64)
        indptr = np.zeros(1, np.int64)
        if arrays:
            tokens, terms = decode_json_values(arrays["data"])
            self.tokens.encode(tokens)
            self.terms.encode(terms)
            term_ids = arrays["term_ids"]
            indptr = arrays["indptr"]
        self._set_matrix(term_ids, indptr)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "data": encode_json_page([self.tokens.tokens, self.terms.tokens])["data"],
            "term_ids": self.token_terms.indices.astype(np.int64),
            "indptr": self.token_terms.indptr.astype(np.int64),
        }

    def encode_bags(self, bags: BagOfWordsBatch) -> np.ndarray:
        """Return the token id of each item of `bags.ids`. Call `add_missing_terms` after the last batch."""
        words = self.model.words
        token_ids = np.zeros(len(words) + len(bags.oov_words), np.int32)
        token_ids[bags.ids] = 1
        rows = np.flatnonzero(token_ids[: len(words)])
        token_ids[rows] = self.tokens.encode([words[row] for row in rows.tolist()])
        token_ids[len(words) :] = self.tokens.encode(bags.oov_words)
        return token_ids.take(bags.ids)

    def add_missing_terms(self) -> None:
        """Extend `token_terms` to the tokens that `encode_bags` added."""
        matrix = self.token_terms
        new_terms = list(map(self._compute_terms, self.tokens.tokens[matrix.shape[0] :]))
        new_term_ids = self.terms.encode([term for terms in new_terms for term in terms])
        new_indptr = matrix.nnz + np.cumsum(list(map(len, new_terms)), dtype=np.int64)
        self._set_matrix(np.r_[matrix.indices, new_term_ids], np.r_[matrix.indptr, new_indptr])

    def find_terms(self, token: str) -> list[str]:
        """Return the terms of any `token`. Those of an indexed one need no dictionary, which is slow to load."""
        if token not in self.tokens:
            return self._compute_terms(token)
        return [self.terms.tokens[term_id] for term_id in _get_indices(self.token_terms, self.tokens.add(token))]

    def get_token_ids(self, term_id: int) -> list[int]:
        """Return the ids of the tokens that have a term."""
        return _get_indices(self._term_tokens, term_id)

    def to_bags(self) -> BagOfWordsBatch:
        """Return the tokens as the bag of words of one text, in order of their ids."""
        ids = np.array([self.model.index.get(token, -1) for token in self.tokens.tokens], np.int32)
        oov_token_ids = np.flatnonzero(ids < 0)
        ids[oov_token_ids] = len(self.model) + np.arange(len(oov_token_ids))
        oov_words = [self.tokens.tokens[token_id] for token_id in oov_token_ids.tolist()]
        return BagOfWordsBatch(ids, np.ones(len(ids), np.float32), np.array([0, len(ids)]), oov_words)

    def _set_matrix(self, term_ids: np.ndarray, indptr: np.ndarray) -> None:
        shape = len(self.tokens.tokens), len(self.terms.tokens)
        self.token_terms = csr_array((np.ones(len(term_ids), np.float32), term_ids, indptr), shape)
        self._term_tokens = self.token_terms.tocsc()

    def _compute_terms(self, token: str) -> list[str]:
        if self.model.tokenizer.kind == "ids":
            return [token]
        find_lemma = self.model.word_forms.find_lemma
        parts = _COMPOUND_DELIMITER.split(token.encode(errors="replace").decode().lower())
        return [self._stem_word(find_lemma(part).text) for part in parts if part and part not in self._stop_words]

    @cached_property
    def _language(self) -> str:
        return next(iter(detect_languages(self.model.words)), "en")

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        """The lists of other languages have content words, so their stop words only get BM25's low weight."""
        return _ENGLISH_STOP_WORDS if self._language == "en" else frozenset()

    @cached_property
    def _stem_word(self) -> Callable[[str], str]:
        """The stemmer of the vocabulary's main language. Without a stemmer, a lemma is its own stem."""
        try:
            stem_word: Callable[[str], str] = Stemmer.Stemmer(self._language, maxCacheSize=0).stemWord
        except KeyError:
            return str
        return stem_word


def _get_indices(matrix: csr_array | csc_array, index: int) -> list[int]:
    indices: list[int] = matrix.indices[matrix.indptr[index] : matrix.indptr[index + 1]].tolist()
    return indices

"""`WordVectors`: a vocabulary with its matrix, and the queries on them.

A query that gensim also has keeps gensim's name and results.
"""

import numbers
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
lazy from numpy.typing import ArrayLike

from wordkin.common.errors import UnknownWordError, WordkinError, format_option, format_value, warn
from wordkin.common.validation import check_number
from wordkin.corpus.tokenization.queries import QueryTokenizer
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.query_terms import parse_query_terms
from wordkin.embeddings.query_words import UnknownWordMessage, ensure_list
from wordkin.embeddings.similarity import (
    compute_cosines,
    compute_cosmul,
    compute_inverse_norms,
    find_nearest_rows,
    normalize_rows,
    select_top_k_excluding,
)
from wordkin.embeddings.subwords import Subwords
lazy from wordkin.embeddings.neighbor_lists import NeighborList, NeighborSelector
lazy from wordkin.embeddings.phrase_lists import PhraseVocabulary
lazy from wordkin.embeddings.text_weighting import TextWeighting
lazy from wordkin.embeddings.token_vectors import TokenVectors
lazy from wordkin.embeddings.word_forms import WordForms

type Key = str | np.ndarray
type Keys = Key | Iterable[Key | tuple[Key, float]] | None
type Ranking = list[tuple[str, float]]

_MAX_SKIPPED_FORMS = 100  # of the three words of an analogy together
_ASSUMED_MIN_COUNT = 5  # the count of the last word in a file without counts: the common default of `min_count`


class _QueryTerms(NamedTuple):
    vectors: np.ndarray
    weights: np.ndarray
    rows: set[int | None]  # None stands for a term that is not in the vocabulary


def _to_read_only_matrix(vectors: ArrayLike) -> np.ndarray:
    """Return a read-only float32 array, which is a copy unless `vectors` already is one."""
    is_read_only = isinstance(vectors, np.ndarray) and not vectors.flags.writeable
    try:
        matrix = np.array(vectors, np.float32, order="C", copy=None if is_read_only else True)
    except (TypeError, ValueError) as error:
        raise WordkinError(f"The vectors are not a matrix of numbers ({error}).") from error
    matrix.flags.writeable = False
    return matrix


def make_read_only_view(matrix: np.ndarray) -> np.ndarray:
    """Return a view that cannot modify the matrix. `WordVectors` accepts it without a copy."""
    view = matrix.view()
    view.flags.writeable = False
    return view


def _to_string_list(words: Iterable[str]) -> list[str]:
    """Return the words as a list of `str`, converting subclasses such as NumPy's strings."""
    words = list(words)
    if set(map(type, words)) == {str}:
        return words
    for word in words:
        if not isinstance(word, str):
            raise WordkinError(f"The word {format_value(word)} is not a string. Convert the words with str.")
    return list(map(str, words))


class WordVectors:
    """The base of the public `Embeddings`, and the type that the lower packages accept."""

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        counts: np.ndarray | None = None,
        subwords: Subwords | None = None,
        tokenizer: Tokenizer | None = None,
        *,
        estimates_oov: bool = False,
        lemma_ids: np.ndarray | None = None,
        phrase_vectors: WordVectors | None = None,
        token_vectors: TokenVectors | None = None,
        pretrained_counts: np.ndarray | None = None,
    ) -> None:
        """Create word vectors from a vocabulary and a matrix.

        Args:
            words: Distinct strings, most frequent first.
            vectors: A matrix with a row for each word. It is copied, unless it is a read-only float32 array.
            counts: How often each word occurred.
            subwords: Character n-gram vectors, which cover out-of-vocabulary words.
            tokenizer: How the training corpus was tokenized, so that queries are tokenized alike.
            estimates_oov: Give an out-of-vocabulary inflection or typo of a known word that word's vector.
            lemma_ids: The result of `Lemmatizer.compute_lemma_ids`, which saves loading a dictionary for `similar`.
            phrase_vectors: Phrases of `words`, such as "battery life", which can be queried but are not rows.
            token_vectors: The model2vec model in whose space the vectors lie, which covers out-of-vocabulary words.
            pretrained_counts: How often each word occurred in the text of the vectors that training started from.

        Raises:
            WordkinError: A word is repeated, the shapes do not match, or a value is not finite.
        """
        self.words = _to_string_list(words)
        self.vectors = _to_read_only_matrix(vectors)
        self.counts = counts
        self.subwords = subwords
        self.estimates_oov = estimates_oov
        self.lemma_ids = lemma_ids
        self.phrase_vectors = phrase_vectors
        self.token_vectors = token_vectors
        self.pretrained_counts = pretrained_counts
        self.tokenizer = tokenizer or Tokenizer()
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words) or not self.vectors.size:
            raise WordkinError(
                f"There are {len(self.words):,} words, and vectors of shape {self.vectors.shape}. "
                "Pass one row for each word."
            )
        self.index = dict(zip(self.words, range(len(self.words)), strict=True))
        if len(self.index) < len(self.words):
            repeated_word, _ = Counter(self.words).most_common(1)[0]
            raise WordkinError(f"The word {format_value(repeated_word)} is repeated. Keep one row.")
        if self.vectors is not vectors:  # a user's matrix: reject NaN now, and not at the first query
            _ = self.inverse_norms

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached properties, which are recomputed on demand."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.vectors.flags.writeable = False

    @property
    def dim(self) -> int:
        """The number of values in each vector."""
        return int(self.vectors.shape[1])

    @property
    def borrows_oov_vectors(self) -> bool:
        """Whether only inflections and typos of known words get a vector, and not any out-of-vocabulary word."""
        return self.estimates_oov and not self.subwords and not self.token_vectors

    @cached_property
    def query_tokenizer(self) -> QueryTokenizer:
        """Tokenizes a query as the training corpus was tokenized."""
        return QueryTokenizer(self.tokenizer, self.index)

    @cached_property
    def inverse_norms(self) -> np.ndarray:
        """1 / norm of each vector, and 0 for a vector of zeros."""
        return compute_inverse_norms(self.vectors)

    @cached_property
    def estimated_counts(self) -> np.ndarray:
        """The counts, raised to at least 1. If there are none, Zipf's law estimates them from the word order."""
        if self.counts is None:
            return _ASSUMED_MIN_COUNT * len(self) / np.arange(1, len(self) + 1)
        return np.maximum(self.counts, 1)

    @property
    def total_counts(self) -> np.ndarray:
        """`estimated_counts`, including the text of any pretrained vectors."""
        if self.pretrained_counts is None:
            return self.estimated_counts
        return np.maximum(self.counts + self.pretrained_counts, 1)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Each word's fraction of the corpus."""
        return self.estimated_counts / self.estimated_counts.sum()

    @cached_property
    def text_weighting(self) -> TextWeighting:
        """The word weights, mean and whitening that `embed` applies."""
        return TextWeighting.from_model(self)

    @cached_property
    def word_forms(self) -> WordForms:
        """Tells which words are inflections or typos of one word."""
        return WordForms(self)

    def get_metadata(self) -> dict[str, Any]:
        """Return what is known of how the vectors were made, as JSON values."""
        return {} if self.tokenizer == Tokenizer() else self.tokenizer.to_json()

    def get_weight_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays, other than the vectors, that a model file stores for prediction and further training."""
        return {}

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Return whether the word is in the vocabulary or a known phrase, as given or after normalization."""
        word = self.query_tokenizer.stringify_ids(word)
        return isinstance(word, str) and (self.find_row(word) is not None or self.find_phrase(word) is not None)

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """Return the vector of one word, or a matrix with a row for each of several.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
        """
        is_single_word = isinstance(words, str) or not isinstance(words, Iterable)
        keys = ensure_list(words)
        lookups = [self._look_up(key) for key in keys]
        if self.estimates_oov and any(
            row is None and key not in self for key, (_, row) in zip(keys, lookups, strict=True)
        ):
            warn("A word that the model lacks got a vector from its spelling. `word in model` tells such words apart.")
        vectors = [vector for vector, _ in lookups]
        return vectors[0] if is_single_word else np.array(vectors, np.float32).reshape(-1, self.dim)

    def normalize_word(self, word: str) -> str:
        """Return the word as the vocabulary would spell it."""
        return self.query_tokenizer.normalize_word(word)

    def find_row(self, word: str) -> int | None:
        """Return the row of a word, as given or else normalized, or None if it is not in the vocabulary."""
        word = self.query_tokenizer.stringify_ids(word)
        row = self.index.get(word)
        return self.index.get(self.normalize_word(word)) if row is None else row

    def find_phrase(self, text: Key) -> str | None:
        """Return the key in `phrase_vectors` of a text that is not itself in the vocabulary, or None if it has none."""
        if not self.phrase_vectors or not isinstance(text, str) or self.find_row(text) is not None:
            return None
        phrase = " ".join(token for token in self.query_tokenizer.tokenize(text) if token != SENTENCE_END)
        return phrase if phrase in self.phrase_vectors.index else None

    def estimate_oov_vector(self, word: str) -> np.ndarray | None:
        """Return a vector from the spelling of an out-of-vocabulary word, or None if the model cannot estimate one."""
        if len(word.split()) != 1:
            return None
        if self.subwords:
            vector = self.subwords.compute_oov_vectors([word])[0]
        elif self.token_vectors and (row := self.word_forms.find_known_row(word)) is not None:
            vector = self.vectors[row]  # the tokens of a typo are unrelated fragments
        else:
            vector = self.estimate_oov_unit_vectors([word])[0]
        return vector if vector.any() else None

    def estimate_oov_unit_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the normalized `estimate_oov_vector` of each word, with zeros where there is none."""
        unit_vectors = np.zeros((len(words), self.dim), np.float32)
        indices = [index for index, word in enumerate(words) if word.isprintable() and " " not in word]
        single_words = [words[index] for index in indices]
        if single_words and self.subwords:
            unit_vectors[indices] = normalize_rows(self.subwords.compute_oov_vectors(single_words))
        elif single_words and self.token_vectors:
            unit_vectors[indices] = normalize_rows(self.token_vectors.compute_vectors(single_words))
        elif single_words and self.estimates_oov:
            for index, row in zip(indices, map(self.word_forms.find_known_row, single_words), strict=True):
                if row is not None:
                    unit_vectors[index] = self.vectors[row] * self.inverse_norms[row]
        return unit_vectors

    def _look_up(self, word: str) -> tuple[np.ndarray, int | None]:
        """Return a word's vector and its row, which is None for a phrase and for an estimated vector."""
        word = self.query_tokenizer.stringify_ids(word)
        if not isinstance(word, str):
            raise WordkinError(f"{format_value(word)} is not a word. Pass a string.")
        if (row := self.find_row(word)) is not None:
            return self.vectors[row], row
        if self.phrase_vectors and (phrase := self.find_phrase(word)):
            return self.phrase_vectors[phrase], None
        if (vector := self.estimate_oov_vector(self.normalize_word(word))) is not None:
            return vector, None
        raise UnknownWordError(UnknownWordMessage(word, self.words))

    def get_query_vector(self, key: Key) -> tuple[np.ndarray, int | None]:
        """Return a word's unit vector and its row. A vector is returned unnormalized, with the row None."""
        if isinstance(key, np.ndarray):
            if key.shape != (self.dim,) or key.dtype.kind not in "fiu" or not np.isfinite(key).all():
                raise WordkinError(f"A query vector must be {self.dim} finite numbers; this has the shape {key.shape}.")
            return key.astype(np.float32), None
        vector, row = self._look_up(key)
        if row is None and self.estimates_oov and key not in self:
            warn(f"{UnknownWordMessage(key, self.words)} Its vector is guessed from its spelling.")
        if not vector.any():
            raise WordkinError(
                f"The vector of {format_value(key)} is all zeros, as it had no context. Query another word."
            )
        return normalize_rows(vector[None])[0], row

    def _resolve_terms(self, positive: Keys, negative: Keys) -> _QueryTerms:
        positive = self.query_tokenizer.stringify_ids(positive)
        if not isinstance(negative, numbers.Number):  # a number here is more likely a misplaced `topn` than an id
            negative = self.query_tokenizer.stringify_ids(negative)
        keys, weights = parse_query_terms(positive, negative)
        vectors, rows = zip(*map(self.get_query_vector, keys), strict=True)
        return _QueryTerms(np.array(vectors), weights, set(rows))

    def _restrict_rows(self, restrict_vocab: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors and inverse norms of the first `restrict_vocab` words."""
        stop = None if restrict_vocab is None else check_number("restrict_vocab", restrict_vocab, int, 1)
        return self.vectors[:stop], self.inverse_norms[:stop]

    def _rank_words(self, scores: np.ndarray, topn: int, excluded_rows: set[int | None]) -> Ranking:
        topn = check_number("topn", topn, int, 1)
        return [(self.words[row], score) for row, score in select_top_k_excluding(scores, topn, excluded_rows)]

    @overload
    def most_similar(
        self, positive: Keys = None, negative: Keys = None, topn: int = 10, *, restrict_vocab: int | None = None
    ) -> Ranking: ...

    @overload
    def most_similar(
        self, positive: Keys = None, negative: Keys = None, *, topn: None, restrict_vocab: int | None = None
    ) -> np.ndarray: ...

    def most_similar(
        self, positive: Keys = None, negative: Keys = None, topn: int | None = 10, *, restrict_vocab: int | None = None
    ) -> Ranking | np.ndarray:
        """Find the words with the highest cosine similarity to the positive terms minus the negative ones.

        Args:
            positive: A word or a vector, or a list of words, vectors and `(word, weight)` pairs.
            negative: The terms to subtract, in the same forms.
            topn: The number of results, or None for the cosine of every word.
            restrict_vocab: Search only this many of the most frequent words.

        Returns:
            `(word, cosine)` pairs, best first, without the query's own words. With `topn=None`, an array.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
            WordkinError: There are no terms, or they sum to zero.
        """
        terms = self._resolve_terms(positive, negative)
        query = normalize_rows((terms.weights @ terms.vectors)[None])[0]
        if not query.any():
            raise WordkinError("The positive and negative terms sum to zero. Change one of them.")
        scores = compute_cosines(query, *self._restrict_rows(restrict_vocab))
        return scores if topn is None else self._rank_words(scores, topn, terms.rows)

    def most_similar_cosmul(
        self, positive: Keys = None, negative: Keys = None, topn: int = 10, *, restrict_vocab: int | None = None
    ) -> Ranking:
        """Find the nearest words by 3CosMul (Levy and Goldberg 2014), which multiplies and divides similarities.

        Args:
            positive: A word or a vector, or a list of them, whose similarities are multiplied.
            negative: The terms whose similarities divide the product.
            topn: The number of results.
            restrict_vocab: Search only this many of the most frequent words.

        Returns:
            `(word, score)` pairs, best first, without the query's own words.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
        """
        terms = self._resolve_terms(positive, negative)
        scores = compute_cosmul(terms.vectors, terms.weights, *self._restrict_rows(restrict_vocab))
        return self._rank_words(scores, topn, terms.rows)

    def analogy(self, a: str, b: str, c: str, topn: int = 10) -> Ranking:
        """Complete the analogy "a is to b as c is to what?".

        Args:
            a, b, c: The three words, such as "man", "king" and "woman".
            topn: The number of results.

        Returns:
            `(word, cosine)` pairs for the words nearest to b - a + c. Unless `a` and `b` are forms of one word, the
            forms of all three are skipped.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
        """
        topn = check_number("topn", topn, int, 1)
        ranking = self.most_similar([b, c], [a], topn + _MAX_SKIPPED_FORMS)
        rows = [self.find_row(word) if isinstance(word, str) else None for word in (a, b, c)]
        get_group_id = self.word_forms.get_group_id
        group_ids = [None if row is None else get_group_id(row) for row in rows]
        if group_ids[0] != group_ids[1]:
            ranking = [(word, score) for word, score in ranking if get_group_id(self.index[word]) not in group_ids]
        return ranking[:topn]

    def neighbors(self, words: Iterable[Key], topn: int = 10) -> list[Ranking]:
        """Find the nearest neighbors of many words at once, in bounded memory.

        Args:
            words: Words or vectors.
            topn: The number of neighbors of each.

        Returns:
            The result of `most_similar` for each word.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
        """
        keys = ensure_list(self.query_tokenizer.stringify_ids(words))
        topn = check_number("topn", topn, int, 1)
        lookups = [self.get_query_vector(key) for key in keys]
        queries = np.array([vector for vector, _ in lookups], np.float32).reshape(-1, self.dim)
        rows, scores = find_nearest_rows(normalize_rows(queries), self.vectors, self.inverse_norms, topn + 1)
        rankings = []
        for (_, query_row), nearest_rows, nearest_scores in zip(lookups, rows.tolist(), scores.tolist(), strict=True):
            pairs = zip(nearest_rows, nearest_scores, strict=True)
            ranking = [(self.words[row], score) for row, score in pairs if row != query_row]
            rankings.append(ranking[:topn])
        return rankings

    def similar(
        self,
        words: str | Iterable[str],
        topn: int = 10,
        *,
        min_count: int | None = None,
        plain: bool = False,
        distinct: bool = True,
    ) -> list[NeighborList]:
        """List the nearest neighbors of words for display, with their counts.

        The forms of a word share one entry, the query's own are listed separately, and frequent words are preferred.

        Args:
            words: One word or several.
            topn: The number of entries in each list.
            min_count: Exclude words that occur fewer times than this.
            plain: Rank every word by its cosine alone, as `most_similar` does. Ids are always ranked this way.
            distinct: False is the same as `plain=True`.

        Returns:
            A `NeighborList` for each word.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
            WordkinError: `min_count` excludes every word, or the model has no counts.
        """
        check_number("topn", topn, int, 1)
        query_words = ensure_list(self.query_tokenizer.stringify_ids(words))
        plain = plain or not distinct
        if any(map(self.find_phrase, query_words)):
            return [self._list_word_or_phrase(word, topn, min_count, plain) for word in query_words]
        candidate_rows = None if min_count is None else self._find_frequent_rows(min_count)
        lookups = [self.get_query_vector(word) for word in query_words]
        queries = np.array([vector for vector, _ in lookups], np.float32).reshape(-1, self.dim)
        own_rows = [
            self.word_forms.find_known_row(self.normalize_word(word)) if self.is_guessed(word) and not plain else row
            for word, (_, row) in zip(query_words, lookups, strict=True)
        ]
        selector = NeighborSelector(self, candidate_rows, plain)
        entry_lists = selector.select_entries(queries, own_rows, topn)
        form_lists = selector.find_own_forms(queries, own_rows)
        return [
            NeighborList(entries, [form for form in forms if self.index[form] != row], self.is_guessed(word))
            for word, (_, row), entries, forms in zip(query_words, lookups, entry_lists, form_lists, strict=True)
        ]

    def _list_word_or_phrase(self, query: str, topn: int, min_count: int | None, plain: bool) -> NeighborList:
        """Only the list of a phrase includes other phrases."""
        phrase = self.find_phrase(query)
        candidates = self if phrase is None else PhraseVocabulary(self)
        return candidates.similar([phrase or query], topn, min_count=min_count, plain=plain)[0]

    def is_guessed(self, key: Key) -> bool:
        """Return whether `key` is a word whose vector, if it has one, is estimated from its spelling."""
        return isinstance(key, str) and key not in self

    def _find_frequent_rows(self, min_count: int) -> np.ndarray:
        if self.counts is None:
            raise WordkinError(f"These vectors came without counts, so {format_option('min_count')} cannot be used.")
        rows = np.flatnonzero(self.counts >= check_number("min_count", min_count, int, 1))
        if not len(rows):
            raise WordkinError(f"No word occurs {min_count:,} times. Lower {format_option('min_count')}.")
        return rows

    def similarity(self, first: str, second: str) -> float:
        """Compute the cosine similarity of two words.

        Args:
            first, second: The words.

        Returns:
            The cosine, from -1 to 1.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
        """
        first_vector, second_vector = normalize_rows(self[first, second])
        return float(first_vector @ second_vector)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """Find the word that fits least with the others.

        Args:
            words: Two or more words.

        Returns:
            The word with the lowest cosine to the mean of all.

        Raises:
            UnknownWordError: A word is not in the vocabulary, and its vector cannot be estimated.
            WordkinError: There are fewer than two words.
        """
        words = ensure_list(words)
        if len(words) < 2:
            raise WordkinError(f"doesnt_match needs a list of at least two words, and got {format_value(words)}.")
        unit_vectors = normalize_rows(self[words])
        return words[int(np.argmin(unit_vectors @ unit_vectors.mean(0)))]

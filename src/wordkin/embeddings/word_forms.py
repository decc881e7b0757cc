"""Which words are forms of one word: its inflections according to a dictionary, and its typos."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache

from wordkin.embeddings.lemmas import Lemma, Lemmatizer
from wordkin.embeddings.similarity import compute_cosines
lazy from wordkin.embeddings.word_vectors import WordVectors

_MAX_LEMMATIZED_WORDS = 200_000  # the most frequent, which take about a second
_CACHE_SIZE = 1 << 16  # a stream of texts repeats its out-of-vocabulary words
_MAX_TYPO_SOURCES = 30_000  # the most frequent words. A typo of a rarer word is unlikely
_MIN_TYPO_SOURCE_LENGTH = 5  # one edit turns a shorter word into another: "ipod" and "ipad"
_MIN_TYPO_RARITY = 10  # a typo in the vocabulary is this many times rarer than its word,
_MIN_TYPO_COSINE = 0.3  # and is used like it, whereas a name that merely resembles it is not


def _list_deletions(word: str) -> set[str]:
    """Return `word` and its variants without a later letter. Words that are one edit apart share one of these."""
    return {word[:index] + word[index + 1 :] for index in range(1, len(word) + 1)}


def _is_one_edit_apart(first: str, second: str) -> bool:
    """Return whether inserting, deleting or replacing one letter, or swapping two, turns `first` into `second`."""
    while first and first[0] == second[:1]:
        first = first[1:]
        second = second[1:]
    is_swap = first[1::-1] + first[2:] == second
    return first != second and (is_swap or first[1:] in (second, second[1:]) or first == second[1:])


class WordForms:
    """Groups the words of one model by the word that they are a form of. Everything is computed on demand."""

    def __init__(self, model: WordVectors) -> None:
        self._model = model
        self._lemma_ids: dict[Lemma, int] = {}  # for a model that stores none
        self._group_ids: dict[int, int] = {}
        self._deletion_indexes: dict[str, dict[str, list[int]]] = {}  # by first letter

    @cached_property
    def _lemmatizer(self) -> Lemmatizer:
        return Lemmatizer(self._model.words, self._model.tokenizer)

    @cached_property
    def find_lemma(self) -> Callable[[str], Lemma]:
        """Return the lemma of any word."""
        return lru_cache(_CACHE_SIZE)(self._lemmatizer.find_lemma)

    @cached_property
    def find_known_row(self) -> Callable[[str], int | None]:
        """Return the row of the word that an out-of-vocabulary word is an inflection or a typo of, if any."""
        return lru_cache(_CACHE_SIZE)(self._find_known_row)

    @cached_property
    def _rows_by_lemma(self) -> dict[str, int]:
        """The row of the most frequent form of each lemma."""
        rows = reversed(range(min(len(self._model), _MAX_LEMMATIZED_WORDS)))
        return {self._lemmatizer.find_lemma(self._model.words[row]).text: row for row in rows}

    def get_group_id(self, row: int) -> int:
        """Return an id that the word of `row` shares with its inflections, its typos and its unhyphenated spelling."""
        if row not in self._group_ids:
            self._group_ids[row] = self._get_lemma_id(self._find_standard_spelling(row))
        return self._group_ids[row]

    def has_known_lemma(self, word: str) -> bool:
        """Return whether any `word` is an inflection of a word of the vocabulary."""
        return self.find_lemma(word).text in self._rows_by_lemma

    def _find_known_row(self, word: str) -> int | None:
        lemma = self.find_lemma(word)
        if lemma.text in self._rows_by_lemma:
            return self._rows_by_lemma[lemma.text]
        if lemma.is_listed or not self._has_dictionary:
            return None
        return min(self._find_typo_sources(word), default=None)

    def find_forms(self, word: str) -> list[str]:
        """Return the forms of any `word` that are in the vocabulary, most frequent first."""
        row = self._model.index.get(word)
        if row is None and (row := self.find_known_row(word)) is None:
            return []
        group_id = self.get_group_id(row)
        words = self._model.words[:_MAX_LEMMATIZED_WORDS]
        # A typo keeps the first letter, so of the words with another one only the lemma has to be compared.
        initials = {form[:1] for index, form in enumerate(words) if self._get_lemma_id(index) == group_id}
        candidates = ((index, form) for index, form in enumerate(words) if form[:1] in initials)
        return [form for index, form in candidates if self.get_group_id(index) == group_id]

    def _get_lemma_id(self, row: int) -> int:
        if self._model.lemma_ids is not None:
            return int(self._model.lemma_ids[row])
        return self._lemmatizer.assign_lemma_id(self._model.words[row], self._lemma_ids)

    def _find_standard_spelling(self, row: int) -> int:
        """Return the row of the word that `row` is a typo or a hyphenated spelling of, or else `row`."""
        model = self._model
        word = model.words[row]
        if not self._has_dictionary:
            return row
        if "-" in word and (joined_word := word.replace("-", "")).isalpha():  # "2-3" is not "23"
            return model.index.get(joined_word, row)
        if self._get_lemma_id(row) >= 0:
            return row
        sources = sorted(self._find_typo_sources(word))
        if not sources:
            return row
        cosines = compute_cosines(model.vectors[row], model.vectors[sources], model.inverse_norms[sources])
        source = sources[cosines.argmax()]
        is_rare = model.estimated_counts[source] >= _MIN_TYPO_RARITY * model.estimated_counts[row]
        return source if is_rare and cosines.max() * model.inverse_norms[row] >= _MIN_TYPO_COSINE else row

    @cached_property
    def _has_dictionary(self) -> bool:
        """Without a dictionary, a typo cannot be told from a rare word."""
        lemma_ids = self._model.lemma_ids
        return bool(self._lemmatizer.languages if lemma_ids is None else lemma_ids.max() >= 0)

    def _find_typo_sources(self, word: str) -> set[int]:
        """Return the rows of the frequent words that are one edit from `word`, and have the same first letter."""
        if not word.isalpha():  # d700 and d750 are different products
            return set()
        if word[0] not in self._deletion_indexes:
            self._deletion_indexes[word[0]] = self._build_deletion_index(word[0])
        deletion_index = self._deletion_indexes[word[0]]
        rows = {row for deletion in _list_deletions(word) for row in deletion_index.get(deletion, ())}
        return {row for row in rows if _is_one_edit_apart(word, self._model.words[row])}

    def _build_deletion_index(self, initial: str) -> dict[str, list[int]]:
        deletion_index = defaultdict(list)
        for row, word in enumerate(self._model.words[:_MAX_TYPO_SOURCES]):
            if word[:1] == initial and len(word) >= _MIN_TYPO_SOURCE_LENGTH and word.isalpha():
                for deletion in _list_deletions(word):
                    deletion_index[deletion].append(row)
        return deletion_index


def are_word_forms(model: WordVectors, first: str, second: str) -> bool:
    """Return whether two words of the vocabulary are forms of one word."""
    return model.word_forms.get_group_id(model.index[first]) == model.word_forms.get_group_id(model.index[second])

"""The lemma of each word, from simplemma's dictionaries for the languages of a vocabulary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY, SUPPORTED_LANGUAGES

from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER
from wordkin.corpus.tokenization.stop_words import detect_languages
from wordkin.corpus.tokenization.tokenizer import Tokenizer

_DICTIONARY_CODES = {"hr": "hbs", "no": "nb"}  # where simplemma's language code is not that of Stopwords ISO
# A vocabulary without stop words is English if the dictionary lists this fraction of its most frequent words.
_MIN_ENGLISH_FRACTION = 0.5
_TOP_WORD_COUNT = 100
_MAX_CHAIN_LENGTH = 3  # a lemma may have a lemma itself: "lenses", "lense", "lens"
_MIN_SINGULAR_LENGTH = 3  # "ios" and "gps" are not plurals
# Frequent words for which the English dictionary gives a wrong or an unlikely base form, such as "gin" for "gone".
_ENGLISH_CORRECTIONS = {"worse": "bad", "gone": "go", "leds": "led"} | {
    word: word for word in ("bare", "dice", "gamer", "lan", "led", "media", "outing", "span")
}


class Lemma(NamedTuple):
    """What all inflections of one word have in common.

    Attributes:
        text: The base form, in lower case.
        is_listed: Whether a dictionary lists the base form. Typos, and many names and technical terms, are unlisted.
    """

    text: str
    is_listed: bool


def _select_languages(words: Sequence[str]) -> list[str]:
    """Return the codes of the dictionaries that apply to a vocabulary."""
    if languages := detect_languages(words):
        codes = [_DICTIONARY_CODES.get(language, language) for language in languages]
        return [code for code in codes if code in SUPPORTED_LANGUAGES]
    top_words = words[:_TOP_WORD_COUNT]
    english_dictionary = DEFAULT_DICTIONARY_FACTORY.get_dictionary("en")
    listed_count = sum(word.isalpha() and word.lower() in english_dictionary for word in top_words)  # it lists numbers
    return ["en"] if listed_count >= _MIN_ENGLISH_FRACTION * len(top_words) else []


class Lemmatizer:
    """Lemmatizes words in the languages of one vocabulary. Loading a dictionary takes 0.2 s or more.

    Args:
        words: The vocabulary, most frequent first.
        tokenizer: The tokenizer that produced it.

    Attributes:
        languages: The codes of the dictionaries. Empty for ids, and for a language that has no dictionary.
    """

    def __init__(self, words: Sequence[str], tokenizer: Tokenizer) -> None:
        self.languages = [] if tokenizer.kind == "ids" else _select_languages(words)
        self._words = words
        self._ranks = {word.lower(): rank for rank, word in reversed(list(enumerate(words)))}
        self._dictionaries = list(map(DEFAULT_DICTIONARY_FACTORY.get_dictionary, self.languages))

    def find_lemma(self, word: str) -> Lemma:
        """Return the lemma of any word or phrase. Without a language, each word is its own unlisted lemma."""
        if not self.languages:
            return Lemma(word, is_listed=False)
        if PHRASE_DELIMITER in word:
            texts, flags = zip(*map(self.find_lemma, word.split(PHRASE_DELIMITER)), strict=True)
            return Lemma(PHRASE_DELIMITER.join(texts), all(flags))
        text = word.lower()
        base_form = self._look_up(text)
        if base_form is None and (stem := self._strip_suffix(text)) != text:
            text, base_form = stem, self._look_up(stem)
        for _ in range(_MAX_CHAIN_LENGTH):
            if base_form is None or base_form == text:
                return Lemma(text, is_listed=base_form is not None)
            text, base_form = base_form, self._look_up(base_form)
        return Lemma(text, is_listed=True)

    def compute_lemma_ids(self) -> np.ndarray:
        """Return an int32 for each word of the vocabulary: equal for equal lemmas, and negative for unlisted ones."""
        ids: dict[Lemma, int] = {}
        return np.array([self.assign_lemma_id(word, ids) for word in self._words], np.int32)

    def assign_lemma_id(self, word: str, ids: dict[Lemma, int]) -> int:
        """Return the id of the lemma of `word` in `ids`, to which a new lemma is added."""
        lemma = self.find_lemma(word)
        return ids.setdefault(lemma, len(ids) if lemma.is_listed else ~len(ids))

    def _look_up(self, word: str) -> str | None:
        """Return the base form that the first dictionary with `word` gives, or None if none has it.

        In lower case, German "tage" is a form of both "Tag" and "tagen". The more frequent base form is chosen.
        """
        if word in _ENGLISH_CORRECTIONS and self.languages[0] == "en":
            return _ENGLISH_CORRECTIONS[word]
        for dictionary in self._dictionaries:
            entries = dictionary.get(word), dictionary.get(word.capitalize())
            if base_forms := [entry.lower() for entry in entries if entry]:
                return min(base_forms, key=lambda base_form: self._ranks.get(base_form, len(self._words)))
        return None

    def _strip_suffix(self, word: str) -> str:
        """Return an unlisted word without the ending of a possessive, or of a plural such as "dslrs".

        simplemma's own rules for unlisted words are not used, as they turn "hi-res" into "hire" and "2-3" into "23".
        """
        if word.endswith("'s"):
            return word.removesuffix("'s") or word
        singular = word.removesuffix("s")
        return singular if len(singular) >= _MIN_SINGULAR_LENGTH and singular in self._ranks else word

"""Parsing the words that a user passes, and the messages for those that are not in the vocabulary."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
lazy import difflib

from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn

Words = str | Iterable[str]
RowFinder = Callable[[str], int | None]

_MAX_SEARCHED_WORDS = 300_000  # the most frequent, so that suggestions stay fast in a huge model
_MIN_SUGGESTION_RATIO = 0.7  # difflib's ratio: one typo in a word of four letters passes
_MAX_SUGGESTIONS = 3
_MAX_LISTED_UNKNOWN_WORDS = 50
_KEY_SAMPLE_SIZE = 1000  # words that are inspected to tell whether a model's keys may contain spaces


def ensure_list(value: Any) -> list[Any]:
    """Return an iterable as a list, and a string or a scalar as a list of one item."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def parse_word_list(words: Words) -> list[str]:
    """Return the distinct words of a list, or of a comma-separated string, without surrounding spaces."""
    items = words.split(",") if isinstance(words, str) else list(words)
    for item in items:
        if not isinstance(item, str):
            raise WordkinError(
                f"{format_option('words')} contains {format_value(item)}, which is not a word. Pass strings."
            )
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def find_word_rows(words: list[str], find_row: RowFinder, vocabulary: Sequence[str], reason: str) -> list[int]:
    """Return the distinct rows of the words that `find_row` finds, and warn of the others.

    Args:
        words: The user's words.
        find_row: Returns a word's row, or None if the word cannot be used.
        vocabulary: The words from which spellings are suggested.
        reason: Why a word may be unusable, for the message.

    Raises:
        WordkinError: None of the words is found.
    """
    row_by_word = {word: find_row(word) for word in words}
    unknown_words = [word for word, row in row_by_word.items() if row is None]
    if unknown_words and unknown_words == words:
        suggestions = [word for word in suggest_spellings(words[0], vocabulary) if find_row(word) is not None]
        if suggestions:
            hint = f"Did you mean {format_list(suggestions)}?"
        else:
            hint = f"Pass more frequent words to {format_option('words')}."
        raise WordkinError(f"Cannot use {format_list(unknown_words)}: {reason}. {hint}")
    if unknown_words:
        warn(f"Left out {format_list(unknown_words, _MAX_LISTED_UNKNOWN_WORDS)}: {reason}.")
    return list(dict.fromkeys(row for row in row_by_word.values() if row is not None))


def suggest_spellings(word: str, vocabulary: Sequence[str]) -> list[str]:
    """Return the word in other letter cases, or else a few words with a similar spelling."""
    word = word.lower()

    def is_candidate(other: str) -> bool:
        """Filter cheaply before difflib: a typo keeps the length close, and one end of the word intact."""
        has_similar_length = abs(len(other) - len(word)) < 3
        return has_similar_length and (other[:1].lower() == word[:1] or other[-2:] == word[-2:])

    candidates = list(filter(is_candidate, vocabulary[:_MAX_SEARCHED_WORDS]))
    case_variants = [candidate for candidate in candidates if candidate.lower() == word]
    return case_variants or difflib.get_close_matches(word, candidates, _MAX_SUGGESTIONS, _MIN_SUGGESTION_RATIO)


class UnknownWordMessage:
    """The message of an `UnknownWordError`. Suggestions are computed only when it is converted to a string."""

    def __init__(self, word: str, vocabulary: Sequence[str]) -> None:
        self._word = word
        self._vocabulary = vocabulary

    def __str__(self) -> str:
        part_count = len(self._word.split())
        keys_contain_spaces = any(" " in key for key in self._vocabulary[:_KEY_SAMPLE_SIZE])  # as product names do
        if part_count > 1 and not keys_contain_spaces:
            number = "two" if part_count == 2 else part_count
            return (
                f"{format_value(self._word)} is {number} words, and the model has no such phrase. "
                "Query each by itself. The default method learns frequent phrases, and the others need "
                f"{format_option('phrases', True)}."
            )
        if suggestions := suggest_spellings(self._word, self._vocabulary):
            hint = f"Did you mean {format_list(suggestions)}?"
        else:
            hint = f"The text lacks it, or it is below {format_option('min_count')}."
        return f"The model has no word {format_value(self._word)}. {hint}"

    __repr__ = __str__

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Pickle as a plain string, so that the vocabulary is not sent to another process with the error."""
        return str, (str(self),)

"""Parsing and lookup of the pairs of opposite words that define an axis."""

from collections.abc import Iterable, Sequence

from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn
from wordkin.embeddings.query_words import RowFinder, parse_word_list

type PolePair = tuple[str, str]
type Poles = str | Iterable[str | Sequence[str]]

_FORMAT_HINT = 'Write them as "she:he,woman:man".'
_MAX_LISTED_WORDS = 50  # in one warning


def format_pole_pair(pair: PolePair) -> str:
    return ":".join(pair)


def parse_poles(poles: Poles) -> list[PolePair]:
    """Parse a string such as "she:he,woman:man", or a list of pairs or of strings such as "she:he"."""
    items = poles.split(",") if isinstance(poles, str) else poles
    pairs = []
    for item in items:
        parts = item.split(":") if isinstance(item, str) else item
        words = parse_word_list(parts) if isinstance(parts, Iterable) else []
        if len(words) != 2:
            raise WordkinError(
                f"{format_option('poles')} contains {format_value(item)}, which is not a pair of two words. "
                f"{_FORMAT_HINT}"
            )
        pairs.append((words[0], words[1]))
    if not pairs:
        raise WordkinError(f"An axis needs {format_option('poles')}. {_FORMAT_HINT}")
    return pairs


def resolve_poles(pairs: Sequence[PolePair], find_row: RowFinder, vocabulary: Sequence[str]) -> list[PolePair]:
    """Return the distinct pairs as `vocabulary` spells them.

    A pair with one missing word is excluded with a warning, because the other word alone would bias the axis.
    """
    rows = {word: find_row(word) for pair in pairs for word in pair}
    spellings = {word: vocabulary[row] for word, row in rows.items() if row is not None}
    missing_words = [word for word in rows if word not in spellings]
    complete_pairs = [
        (spellings[first], spellings[second]) for first, second in pairs if first in spellings and second in spellings
    ]
    if not complete_pairs:
        raise WordkinError(
            f"No pair of poles is complete, because these words are too rare or absent: {format_list(missing_words)}. "
            f"Pass more frequent words as {format_option('poles')}."
        )
    if missing_words:
        word_list = format_list(missing_words, _MAX_LISTED_WORDS)
        warn(f"These poles are too rare or absent, so their pairs are excluded: {word_list}.")
    return list(dict.fromkeys(complete_pairs))

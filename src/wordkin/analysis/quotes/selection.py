"""Selection of the best few quotes from many candidates."""

import operator
import re
from collections.abc import Callable, Iterable

from wordkin.analysis.quotes.extraction import Quote
from wordkin.analysis.text_utils import is_east_asian

# The preferred length of an example sentence, in characters.
_MIN_PREFERRED_LENGTH = 45
_MAX_PREFERRED_LENGTH = 130
_ARTIFACT = re.compile(r"[<…]| hidden]| [,.]|://")  # markup, truncation, redaction, detached punctuation or a URL


def select_distinct_quotes[T](ranked: Iterable[T], count: int, is_duplicate: Callable[[T, T], bool]) -> list[T]:
    """Return the first `count` candidates that do not duplicate a selected one.

    Args:
        ranked: The candidates, best first.
        count: The maximum number to select.
        is_duplicate: Called with a candidate and with each one that is already selected.
    """
    selected: list[T] = []
    for candidate in ranked:
        if len(selected) == count:
            break
        if not any(is_duplicate(candidate, other) for other in selected):
            selected.append(candidate)
    return selected


def _count_defects(text: str) -> int:
    """Count the ways in which `text` is not one complete, clean sentence of the preferred length."""
    length = len(text) + sum(map(is_east_asian, text))  # a Chinese or Japanese character conveys as much as two
    has_unusual_length = not _MIN_PREFERRED_LENGTH <= length <= _MAX_PREFERRED_LENGTH
    has_artifact = bool(_ARTIFACT.search(text))
    starts_mid_sentence = text[0].islower()
    ends_mid_sentence = text[-1].isalnum()
    return sum([has_unusual_length, has_artifact, starts_mid_sentence, ends_mid_sentence])


def select_cleanest_quotes(quotes: list[Quote], count: int) -> list[Quote]:
    """Return up to `count` different sentences, those with the fewest defects first."""
    ranked_texts = sorted((quote.text for quote in quotes), key=_count_defects)
    quote_by_text = {quote.text: quote for quote in quotes}
    return [quote_by_text[text] for text in select_distinct_quotes(ranked_texts, count, operator.eq)]

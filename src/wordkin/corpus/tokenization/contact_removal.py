"""Removal of URLs, email addresses and phone numbers. The last two may contain whitespace.

The patterns of `mask_pii` are far slower than the rest of reading, so they see only a window around each anchor.
"""

import re
from collections.abc import Iterator
from typing import Any

from wordkin.corpus.tokenization.normalization import decode_entities, normalize_characters
from wordkin.corpus.tokenization.patterns import compile_patterns
from wordkin.corpus.tokenization.redaction import MASKED_RUN, mask_pii
lazy from wordkin.corpus.tokenization.contact_anchors import find_anchors

_MIN_SCANNED_LENGTH = 500  # characters; a shorter text, such as a query, is not worth importing Numba for
# In characters. It reaches from a number's seventh digit to its first. A window is then extended to whitespace.
_WINDOW_RADIUS = 48
_NUMBER_LIST = re.compile(r"[\d\s,]*+")
_CHUNK_TAIL = re.compile(r"\S*")


def remove_urls(text: str) -> str:
    """Replace each URL with a space. Its trailing punctuation is kept, because it may end a sentence."""
    if "://" not in text and "www." not in text.lower():
        return text
    cleaned_text: str = compile_patterns().url.sub(_replace_url, text)
    return cleaned_text


def _replace_url(match: Any) -> str:
    url: str = match[0]
    trailing_punctuation = url[len(url.rstrip(".!?")) :]
    return " " + trailing_punctuation


def remove_contact_details(text: str) -> str:
    """Replace each email address and phone number with a space. `text` must be free of markup.

    A text of only digits, whitespace and commas is a list of ids, and is returned unchanged.
    """
    if _NUMBER_LIST.fullmatch(text):
        return text
    fragments = []
    position = 0
    for start, stop in _iter_windows(text):
        window = remove_urls(decode_entities(text[start:stop]))  # a space in a URL would turn its rest into words
        masked_window = mask_pii(normalize_characters(window))
        cleaned_window, match_count = MASKED_RUN.subn(" ", masked_window)
        if match_count:
            fragments += [text[position:start], cleaned_window]
            position = stop
    return "".join([*fragments, text[position:]]) if fragments else text


def _iter_windows(text: str) -> Iterator[tuple[int, int]]:
    """Yield disjoint spans of `text`, which start and stop at whitespace and include all of its contact details."""
    if len(text) < _MIN_SCANNED_LENGTH:
        yield 0, len(text)
        return
    window_start = window_stop = 0
    for anchor in find_anchors(text):
        if anchor + _WINDOW_RADIUS <= window_stop:
            continue
        if anchor - _WINDOW_RADIUS > window_stop:
            previous_space = max(text.rfind(space, window_stop, anchor - _WINDOW_RADIUS) for space in " \n")
            if previous_space >= 0:
                yield window_start, window_stop
                window_start = previous_space
        chunk_tail = _CHUNK_TAIL.match(text, min(anchor + _WINDOW_RADIUS, len(text)))
        window_stop = chunk_tail.end() if chunk_tail else len(text)
    yield window_start, window_stop

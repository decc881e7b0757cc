"""Detection of the pieces of email addresses and phone numbers in a corpus that the default rules did not tokenize.

Other tokenizers and token lists keep every token. Once a number is split, no piece of it is recognizable alone, so
the pieces are identified while their context is available, and the model stores them.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

import numpy as np

from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.corpus.tokenization.phone_numbers import MIN_PHONE_DIGITS
from wordkin.corpus.tokenization.redaction import MASKED_RUN, mask_pii
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.corpus.vocabulary import gather_word_lists

_WINDOW_RADIUS = 8  # tokens; "( 202 ) 555 - 0142" and "ann . lee @ mail . example . org" fit
_EMAIL_MARKER = re.compile(r".[@＠]|[@＠](?:$|\w+\.\w)|%40|[(\[{]at[)\]}]", re.IGNORECASE)  # but not "@user"


def find_contact_words(text: EncodedText, process_group: ProcessGroup, threads: int | None) -> set[str]:
    """Return the words that, on some rank, have at least half of their occurrences within contact details."""
    local_words = [text.words[word_id] for word_id in _find_contact_word_ids(text, threads)]
    return set().union(*gather_word_lists(local_words, process_group))


def exclude_words(text: EncodedText, words: Set[str]) -> EncodedText:
    """Return `text` with a count of 0 for each of `words`, so that no vocabulary selects them."""
    if not words:
        return text
    is_excluded = np.array([word in words for word in text.words])
    return replace(text, counts=np.where(is_excluded, 0, text.counts))


def record_contact_words(tokenizer: Tokenizer, contact_words: Set[str], vocabulary: Iterable[str]) -> Tokenizer:
    """Return `tokenizer` with those `contact_words` that the model contains anyway, as words or in phrases."""
    if not contact_words:
        return tokenizer
    model_words = itertools.chain(vocabulary, *tokenizer.phrases)
    return replace(tokenizer, contact_words=frozenset(contact_words).intersection(model_words))


def _find_contact_word_ids(text: EncodedText, threads: int | None) -> list[int]:
    weights = np.array([*map(_get_anchor_weight, text.words), 0], np.uint8)  # the last item is for `BOUNDARY_ID`
    weighted_token_count = text.counts[weights[:-1] > 0].sum()
    if not weighted_token_count or 2 * weighted_token_count > text.token_count:  # a majority of numbers means ids
        return []
    contact_counts = Counter[int]()
    with ThreadPool(threads) as pool:
        windows_by_block = pool.map_bounded(lambda ids: list(_iter_windows(ids, weights)), text.ids.iter_blocks())
        for window in itertools.chain.from_iterable(windows_by_block):
            contact_counts.update(_iter_masked_ids(window, text.words))
    return [word_id for word_id, count in contact_counts.items() if 2 * count >= text.counts[word_id]]


def _get_anchor_weight(word: str) -> int:
    """Return the number of digits in `word`, up to `MIN_PHONE_DIGITS`, which is also the weight of an "@"."""
    if word.isalpha():
        return MIN_PHONE_DIGITS if word in ("dot", "DOT") else 0
    if _EMAIL_MARKER.search(word):
        return MIN_PHONE_DIGITS
    return min(sum(map(str.isdecimal, word)), MIN_PHONE_DIGITS)


def _iter_windows(ids: np.ndarray, weights: np.ndarray) -> Iterator[list[int]]:
    """Yield the disjoint slices of `ids` around each position from which a few tokens weigh `MIN_PHONE_DIGITS`."""
    token_weights = weights.take(ids)
    positions = np.flatnonzero(token_weights > 0)  # several times as fast for booleans
    cumulative_weights = np.r_[0, np.cumsum(token_weights[positions], dtype=np.int64)]
    window_stops = np.searchsorted(positions, positions + _WINDOW_RADIUS)
    window_weights = cumulative_weights[window_stops] - cumulative_weights[:-1]
    anchors = positions[window_weights >= MIN_PHONE_DIGITS]
    for group in np.split(anchors, np.flatnonzero(np.diff(anchors) > 2 * _WINDOW_RADIUS) + 1):
        if len(group):
            yield ids[max(group[0] - _WINDOW_RADIUS, 0) : group[-1] + _WINDOW_RADIUS + 1].tolist()


def _iter_masked_ids(window: list[int], words: list[str]) -> Iterator[int]:
    """Yield the ids of the tokens of `window` that overlap contact details."""
    tokens = ["\n" if word_id == BOUNDARY_ID else words[word_id] for word_id in window]
    masked_text = mask_pii(" ".join(tokens))
    start = 0
    for word_id, token in zip(window, tokens, strict=True):
        if MASKED_RUN.search(masked_text, start, start + len(token)):
            yield word_id
        start += len(token) + 1

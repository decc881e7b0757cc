"""Detection of frequent phrases of two or three words.

Unlike `wordkin.corpus.phrases`, this leaves the corpus unchanged, so phrases may overlap and words keep their counts.
A phrase is identified by an int64 key that packs its word ids.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.pair_counts import PairCounts, reduce_pair_counts
from wordkin.corpus.phrases import compute_npmi
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.corpus.tokenization.stop_words import build_content_word_filter

MIN_COUNT = 8  # fewer contexts do not determine a vector
PHRASE_LENGTHS = 2, 3
BLOCK_PADDING = 16  # ids on each side of a block, so that it contains the ends and the contexts of its phrases

_MAX_PHRASE_COUNT = 5000  # the most frequent, which bounds the time and the file size
_MIN_NPMI = 0.25  # in reviews, "great camera" just reaches this value
# A pair is only a fragment, as "war ii" is, if this fraction of its occurrences are inside one phrase of three words.
_MIN_FRAGMENT_FRACTION = 0.85
# A longer corpus is searched at evenly spaced positions. This many contain its most frequent phrases 10 times or more.
_MAX_SEARCHED_POSITIONS = 5_000_000
_MAX_CANDIDATES = 4_000_000  # distinct word sequences in memory, 64 MB
_BLOCK_SIZE = 1 << 19  # ids
_ID_BITS = 21
_NO_WORD = (1 << _ID_BITS) - 1  # the middle id of a two-word phrase. Only lower ids can be part of a phrase


class PhraseIds(NamedTuple):
    first: np.ndarray
    middle: np.ndarray
    last: np.ndarray


def _pack_keys(first_ids: np.ndarray, middle_ids: np.ndarray | int, last_ids: np.ndarray) -> np.ndarray:
    return (first_ids.astype(np.int64) << _ID_BITS | middle_ids) << _ID_BITS | last_ids


def unpack_keys(keys: np.ndarray) -> PhraseIds:
    return PhraseIds(keys >> 2 * _ID_BITS, keys >> _ID_BITS & _NO_WORD, keys & _NO_WORD)


def format_phrases(keys: np.ndarray, words: Sequence[str]) -> list[str]:
    """Return the text of each phrase, with a space between its words."""
    rows = np.column_stack(unpack_keys(keys)).tolist()
    return [" ".join(words[word_id] for word_id in row if word_id != _NO_WORD) for row in rows]


def encode_phrases(phrases: Sequence[str], words: Sequence[str]) -> np.ndarray:
    """Return the sorted keys of those `phrases` that consist of `words`."""
    word_ids = {word: word_id for word_id, word in enumerate(words[:_NO_WORD])}
    rows = [[word_ids.get(word, -1) for word in phrase.split(" ")] for phrase in phrases]
    triples = [(row[0], row[1] if len(row) == 3 else _NO_WORD, row[-1]) for row in rows if min(row) >= 0]
    return np.unique(_pack_keys(*np.array(triples, np.int64).reshape(-1, 3).T))


def build_id_mask(word_ids: np.ndarray, vocab_size: int) -> np.ndarray:
    """Return a mask that is true for `word_ids`. The negative `OOV_ID` and `BOUNDARY_ID` index its last two items."""
    mask = np.zeros(vocab_size + 2, bool)
    mask[word_ids] = True
    return mask


def iter_padded_blocks(ids: TokenIdBuffer) -> Iterator[np.ndarray]:
    """Yield consecutive blocks of `ids`, each with `BLOCK_PADDING` more ids on both sides."""
    for start in range(0, len(ids), _BLOCK_SIZE):
        padded_start = start - BLOCK_PADDING
        padded_end = min(start + _BLOCK_SIZE, len(ids)) + BLOCK_PADDING
        block = ids.read(max(padded_start, 0), min(padded_end, len(ids)))
        yield np.pad(block, (max(-padded_start, 0), max(padded_end - len(ids), 0)), constant_values=BOUNDARY_ID)


def find_sequences(
    block: np.ndarray, start_positions: np.ndarray, length: int, can_be_last: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the start positions and the keys of the sequences of `length` words whose last word the mask allows."""
    positions = start_positions[can_be_last.take(block.take(start_positions + (length - 1)))]
    middle_ids: np.ndarray | int = _NO_WORD
    if length == 3:
        positions = positions[block.take(positions + 1).view(np.uint32) < _NO_WORD]  # also excludes negative ids
        middle_ids = block.take(positions + 1)
    return positions, _pack_keys(block.take(positions), middle_ids, block.take(positions + (length - 1)))


def _count_candidates(text: EncodedText, process_group: ProcessGroup, pool: ThreadPool) -> PairCounts:
    """Return the estimated counts of the frequent word sequences that start and end with a content word."""
    is_content = build_content_word_filter(text.words)
    frequent_ids = np.flatnonzero(text.counts[:_NO_WORD] >= MIN_COUNT).tolist()
    content_ids = [word_id for word_id in frequent_ids if is_content(text.words[word_id])]
    is_eligible = build_id_mask(np.array(content_ids, int), len(text.words))
    stride = max(1, math.ceil(text.token_count / _MAX_SEARCHED_POSITIONS))

    def count_block(indexed_block: tuple[int, np.ndarray]) -> PairCounts:
        block_index, block = indexed_block
        start = BLOCK_PADDING + block_index % stride  # varies, in case all lines have the same length
        positions = start + stride * np.flatnonzero(is_eligible.take(block[start:-BLOCK_PADDING:stride]))
        keys = [find_sequences(block, positions, length, is_eligible)[1] for length in PHRASE_LENGTHS]
        distinct_keys, counts = PairCounts.from_keys(np.concatenate(keys))
        return PairCounts(distinct_keys, counts.astype(np.int32))

    block_counts = pool.map_bounded(count_block, enumerate(iter_padded_blocks(text.ids)))
    keys, counts = reduce_pair_counts(block_counts, _MAX_CANDIDATES, process_group, pool).filter_min_count(MIN_COUNT)
    return PairCounts(keys, np.minimum(stride * counts, text.counts[unpack_keys(keys).first]))


def _find_fragments(phrases: PairCounts) -> np.ndarray:
    """Return a mask of the two-word phrases that rarely occur outside one of the three-word phrases."""
    ids = unpack_keys(phrases.keys)
    is_fragment = np.zeros(len(phrases.keys), bool)
    for pair_keys in _pack_keys(ids.first, _NO_WORD, ids.middle), _pack_keys(ids.middle, _NO_WORD, ids.last):
        indices = np.minimum(np.searchsorted(phrases.keys, pair_keys), len(phrases.keys) - 1)
        is_dominant = phrases.counts >= _MIN_FRAGMENT_FRACTION * phrases.counts[indices]
        is_fragment[indices[(phrases.keys[indices] == pair_keys) & is_dominant]] = True
    return is_fragment


def find_frequent_phrases(text: EncodedText, process_group: ProcessGroup, pool: ThreadPool) -> PairCounts:
    """Return the keys and the estimated counts of phrases such as "battery life" and "ease of use"."""
    keys, counts = _count_candidates(text, process_group, pool)
    ids = unpack_keys(keys)
    is_associated = (compute_npmi(counts, ids.first, ids.last, text.counts) >= _MIN_NPMI) & (ids.first != ids.last)
    phrases = PairCounts(keys[is_associated], counts[is_associated])
    indices = np.flatnonzero(~_find_fragments(phrases))
    indices = np.sort(indices[np.argsort(-phrases.counts[indices], kind="stable")[:_MAX_PHRASE_COUNT]])
    return PairCounts(phrases.keys[indices], phrases.counts[indices])

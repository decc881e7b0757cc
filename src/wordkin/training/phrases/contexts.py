"""Sampling of the contexts in which phrases and words occur."""

from typing import NamedTuple

import numpy as np

from wordkin.common import limits
from wordkin.compute.process_group import ProcessGroup
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.pair_counts import PairCounts
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.training.phrases.detection import (
    BLOCK_PADDING,
    PHRASE_LENGTHS,
    build_id_mask,
    find_sequences,
    iter_padded_blocks,
    unpack_keys,
)

CONTEXT_RADIUS = 4  # words on each side
_TARGET_SAMPLE_SIZE = 100  # contexts of one item; more hardly change its neighbors


class ContextSample(NamedTuple):
    """Occurrences of items, which are phrases or words."""

    item_indices: np.ndarray
    context_ids: np.ndarray  # for each occurrence, 2 * `CONTEXT_RADIUS` ids in text order. Negative ids are no words
    item_counts: np.ndarray  # for each item, the number of all its occurrences, sampled or not


def _read_contexts(block: np.ndarray, positions: np.ndarray, length: int) -> np.ndarray:
    """Return the ids around the `length` words at each position, up to the ends of the segment."""
    contexts = np.empty((len(positions), 2 * CONTEXT_RADIUS), np.int32)
    sides = (contexts[:, CONTEXT_RADIUS - 1 :: -1], -1, -1), (contexts[:, CONTEXT_RADIUS:], length, 1)
    for columns, first_offset, direction in sides:
        is_outside = np.zeros(len(positions), bool)
        for distance in range(CONTEXT_RADIUS):
            ids = block.take(positions + (first_offset + direction * distance))
            is_outside |= ids == BOUNDARY_ID
            columns[:, distance] = np.where(is_outside, BOUNDARY_ID, ids)
    return contexts


def sample_contexts(
    text: EncodedText,
    phrases: PairCounts,
    word_ids: np.ndarray,
    seed: int,
    process_group: ProcessGroup,
    pool: ThreadPool,
) -> ContextSample:
    """Sample the occurrences, on all ranks, of the items: `phrases`, followed by the words `word_ids`."""
    vocab_size = len(text.words)
    phrase_ids = unpack_keys(phrases.keys)
    can_be_first = build_id_mask(phrase_ids.first, vocab_size)
    can_be_last = build_id_mask(phrase_ids.last, vocab_size)
    is_item = build_id_mask(word_ids, vocab_size)
    item_by_word_id = np.zeros(vocab_size, np.int32)
    item_by_word_id[word_ids] = len(phrases.keys) + np.arange(len(word_ids))
    keep_probabilities = (_TARGET_SAMPLE_SIZE / np.r_[phrases.counts, text.counts[word_ids]]).astype(np.float32)

    def sample_block(indexed_block: tuple[int, np.ndarray]) -> list[ContextSample]:
        block_index, block = indexed_block
        rng = np.random.default_rng([seed, process_group.rank, block_index])

        def sample_occurrences(positions: np.ndarray, items: np.ndarray, length: int) -> ContextSample:
            is_kept = rng.random(len(items), np.float32) < keep_probabilities.take(items)
            counts = np.bincount(items, minlength=len(keep_probabilities))
            return ContextSample(items[is_kept], _read_contexts(block, positions[is_kept], length), counts)

        inner_ids = block[BLOCK_PADDING:-BLOCK_PADDING]
        positions = BLOCK_PADDING + np.flatnonzero(is_item.take(inner_ids))
        samples = [sample_occurrences(positions, item_by_word_id.take(block.take(positions)), 1)]
        start_positions = BLOCK_PADDING + np.flatnonzero(can_be_first.take(inner_ids))
        for length in PHRASE_LENGTHS:
            positions, keys = find_sequences(block, start_positions, length, can_be_last)
            items = np.searchsorted(phrases.keys, keys).astype(np.int32)
            is_phrase = phrases.keys.take(items, mode="clip") == keys
            samples.append(sample_occurrences(positions[is_phrase], items[is_phrase], length))
        return samples

    item_blocks = [np.zeros(0, np.int32)]  # a rank's shard may be empty
    context_blocks = [np.zeros((0, 2 * CONTEXT_RADIUS), np.int32)]
    item_counts = np.zeros(len(keep_probabilities), np.int64)
    for samples in pool.map_bounded(sample_block, enumerate(iter_padded_blocks(text.ids))):
        for sample in samples:
            item_blocks.append(sample.item_indices)
            context_blocks.append(sample.context_ids)
            item_counts += sample.item_counts
    context_ids = np.concatenate(context_blocks)
    del context_blocks
    limits.release_memory()
    return ContextSample(
        np.concatenate(process_group.all_gather(np.concatenate(item_blocks))),
        np.concatenate(process_group.all_gather(context_ids)),
        np.sum(process_group.all_gather(item_counts), axis=0),
    )

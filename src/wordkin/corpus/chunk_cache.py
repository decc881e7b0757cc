"""The fast path for text: split it at whitespace into chunks, and tokenize each distinct chunk only once.

Threads look up the chunks of several blocks in parallel. A single thread then inserts the new chunks in text order,
so the result does not depend on the thread count.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import LOW_32_BITS, as_pointer, generate_random_bits, load_int64
from wordkin.compute.jit import jit_inline, jit_kernel
from wordkin.compute.simd import prefetch
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.token_ids import BOUNDARY_ID, ensure_capacity

CHUNK_END_ID = -3  # follows the ids of each chunk in the output of the `encode_chunks` callback

_PREFETCH_DISTANCE = 16  # chunks
_MIN_SLOT_COUNT = 1 << 19
_MAX_SLOT_COUNT = 1 << 24
_MAX_STORED_BYTES = 1 << 28
_MAX_LOAD_FACTOR = 0.75
_PADDING = b" " * 9  # terminates a block's last chunk, and lets an 8-byte load start at any of its bytes
_TAB = 9
_NEWLINE = 10
_SPACE = 32


class _ChunkTable(NamedTuple):
    """A hash table with linear probing, from the bytes of a chunk to its id. Chunk 0 is the end of a document.

    Attributes:
        slots: Two int64 per slot: the chunk's key, and `length << 32 | chunk_id`, which is 0 in an empty slot.
        data: The bytes of all chunks, each followed by a newline.
        offsets: Chunk i is `data[offsets[i] : offsets[i + 1]]`.
    """

    slots: np.ndarray
    data: np.ndarray
    offsets: np.ndarray


class _ScannedBlock(NamedTuple):
    """A block whose chunks have been looked up.

    Attributes:
        text: The UTF-8 bytes, with padding.
        chunk_ids: The id of each chunk, and 0 for each newline.
        misses: A row for each chunk that was not in the table: its index in `chunk_ids`, its start in `text`, its
            length and its key.
    """

    text: np.ndarray
    chunk_ids: np.ndarray
    misses: np.ndarray


@jit_inline
def _split_chunks(text: np.ndarray, text_length: int, separators: np.ndarray, keys: np.ndarray) -> int:
    """Write the position of each whitespace byte and the key of the chunk before it, and return their number.

    The key of a chunk of up to 8 bytes is those bytes. The key of a longer one is a hash.
    """
    text_pointer = as_pointer(text)
    positions = as_pointer(separators)
    separator_count = 0
    for i in range(text_length):
        positions[separator_count] = i
        separator_count += (text_pointer[i] == _SPACE) | (np.uint8(text_pointer[i] - _TAB) < 5)  # \t \n \v \f \r
    start = 0
    for i in range(separator_count):
        key = 0
        while positions[i] - start > 8:
            key = generate_random_bits(key ^ load_int64(text, start), 1)
            start += 8
        half_bit_count = 4 * (positions[i] - start)  # shift twice, because a shift by 64 bits is undefined
        tail_mask = ~(-1 << half_bit_count << half_bit_count)
        keys[i] = key ^ (load_int64(text, start) & tail_mask)
        start = positions[i] + 1
    return separator_count


@jit_inline
def _find_slot(text: np.ndarray, start: int, length: int, key: int, table: _ChunkTable) -> int:
    """Return the index in `table.slots` of the chunk's slot, or of the empty slot in which to insert it."""
    slots = as_pointer(table.slots)
    slot_mask = len(table.slots) - 2
    slot = generate_random_bits(key, 1) & slot_mask
    while slots[slot + 1]:
        if slots[slot] == key and slots[slot + 1] >> 32 == length:
            difference = 0
            for j in range(0, length - 8, 8):  # with equal keys, the last 8 bytes are equal if the others are
                stored_start = table.offsets[slots[slot + 1] & LOW_32_BITS]
                difference |= load_int64(text, start + j) ^ load_int64(table.data, stored_start + j)
            if not difference:
                break
        slot = (slot + 2) & slot_mask
    return slot


@jit_kernel
def _look_up_chunks(
    block: _ScannedBlock, text_length: int, separators: np.ndarray, keys: np.ndarray, table: _ChunkTable
) -> tuple[int, int]:
    """Fill `block.chunk_ids` and `block.misses`, and return their lengths. `separators` and `keys` are scratch."""
    text_pointer = as_pointer(block.text)
    slots = as_pointer(table.slots)
    chunk_ids = as_pointer(block.chunk_ids)
    chunk_count = 0
    miss_count = 0
    start = 0
    for i in range(_split_chunks(block.text, text_length, separators, keys)):
        prefetch(table.slots, generate_random_bits(keys[i + _PREFETCH_DISTANCE], 1) & (len(table.slots) - 2))
        length = separators[i] - start
        if length:
            slot = _find_slot(block.text, start, length, keys[i], table)
            chunk_ids[chunk_count] = slots[slot + 1] & LOW_32_BITS
            if not chunk_ids[chunk_count]:
                miss = block.misses[miss_count]
                miss[0] = chunk_count
                miss[1] = start
                miss[2] = length
                miss[3] = keys[i]
                miss_count += 1
            chunk_count += 1
        chunk_ids[chunk_count] = 0  # written without a branch, and kept only after a newline
        chunk_count += text_pointer[separators[i]] == _NEWLINE
        start = separators[i] + 1
    return chunk_count, miss_count


@jit_kernel
def _insert_misses(block: _ScannedBlock, table: _ChunkTable, chunk_count: int) -> int:
    """Insert the block's new chunks into a table of `chunk_count` chunks, and return the new count.

    This completes `block.chunk_ids`.
    """
    slots, data, offsets = table
    for i in range(len(block.misses)):
        position = block.misses[i, 0]
        start = block.misses[i, 1]
        length = block.misses[i, 2]
        key = block.misses[i, 3]
        slot = _find_slot(block.text, start, length, key, table)
        if not slots[slot + 1]:
            slots[slot] = key
            slots[slot + 1] = length << 32 | chunk_count
            for j in range(length):
                data[offsets[chunk_count] + j] = block.text[start + j]
            data[offsets[chunk_count] + length] = _NEWLINE
            offsets[chunk_count + 1] = offsets[chunk_count] + length + 1
            chunk_count += 1
        block.chunk_ids[position] = slots[slot + 1] & LOW_32_BITS
    return chunk_count


@jit_kernel
def _expand_chunks(chunk_ids: np.ndarray, indptr: np.ndarray, word_ids: np.ndarray, output: np.ndarray) -> int:
    """Write the word ids of the chunks to `output` until it is full, and return the length that all of them need."""
    indptr_pointer = as_pointer(indptr)
    word_id_pointer = as_pointer(word_ids)
    length = 0
    for chunk_id in chunk_ids:
        for j in range(indptr_pointer[chunk_id], indptr_pointer[chunk_id + 1]):
            if length < len(output):
                output[length] = word_id_pointer[j]
            length += 1
    return length


class ChunkCache:
    """Converts UTF-8 text to word ids, with `BOUNDARY_ID` for each newline.

    Args:
        encode_chunks: Takes new chunks, one per line, and returns their word ids with `CHUNK_END_ID` after each chunk.
    """

    def __init__(self, encode_chunks: Callable[[str], np.ndarray]) -> None:
        self._encode_chunks = encode_chunks
        self._reset(_MIN_SLOT_COUNT)

    def encode_block(self, text: bytes) -> np.ndarray:
        """Return the word ids of `text`. If the cache is full, it is first replaced by an empty, larger one."""
        block = self._scan_block(text)
        if not self._has_capacity([block]):
            grown_slot_count = min(4 * self._slot_count, _MAX_SLOT_COUNT)
            required_slot_count = 2 << len(block.chunk_ids).bit_length()
            self._reset(max(grown_slot_count, required_slot_count))
            block = self._scan_block(text)
        self._add_new_chunks(block)
        return self._expand_block(block)

    def encode_blocks(self, texts: Sequence[bytes], thread_pool: ThreadPool) -> list[np.ndarray]:
        """Return the word ids of each of `texts`, computed in parallel."""
        blocks = thread_pool.map_eager(self._scan_block, texts)
        if not self._has_capacity(blocks):
            return [self.encode_block(text) for text in texts]
        for block in blocks:
            self._add_new_chunks(block)
        return thread_pool.map_eager(self._expand_block, blocks)

    def _reset(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._table = _ChunkTable(
            slots=np.zeros(2 * slot_count, np.int64),
            data=np.zeros(0, np.uint8),
            offsets=np.zeros(slot_count + 2, np.int32),
        )
        self._chunk_count = 1
        # Chunk i has the word ids `_word_ids[_word_indptr[i] : _word_indptr[i + 1]]`.
        self._word_ids = np.array([BOUNDARY_ID], np.int32)
        self._word_indptr = np.zeros(slot_count + 2, np.int32)
        self._word_indptr[1] = 1

    def _scan_block(self, text: bytes) -> _ScannedBlock:
        padded_text = np.frombuffer(text + _PADDING, np.uint8)
        capacity = len(padded_text)
        separators = np.empty(capacity, np.int32)
        keys = np.empty(capacity + _PREFETCH_DISTANCE, np.int64)
        buffers = _ScannedBlock(padded_text, np.empty(capacity, np.uint32), np.empty((capacity // 2, 4), np.int64))
        chunk_count, miss_count = _look_up_chunks(buffers, len(text) + 1, separators, keys, self._table)
        return _ScannedBlock(padded_text, buffers.chunk_ids[:chunk_count].copy(), buffers.misses[:miss_count].copy())

    def _has_capacity(self, blocks: Sequence[_ScannedBlock]) -> bool:
        max_chunk_count = self._chunk_count + sum(len(block.misses) for block in blocks)
        stored_bytes = self._table.offsets[self._chunk_count]
        return max_chunk_count <= _MAX_LOAD_FACTOR * self._slot_count and stored_bytes <= _MAX_STORED_BYTES

    def _add_new_chunks(self, block: _ScannedBlock) -> None:
        first_new_id = self._chunk_count
        data_start = int(self._table.offsets[first_new_id])
        self._table = self._table._replace(data=ensure_capacity(self._table.data, data_start + len(block.text)))
        self._chunk_count = _insert_misses(block, self._table, first_new_id)
        if self._chunk_count > first_new_id:
            data_end = self._table.offsets[self._chunk_count]
            new_chunks = self._table.data[data_start:data_end].tobytes().decode()
            self._store_word_ids(first_new_id, self._encode_chunks(new_chunks))

    def _store_word_ids(self, first_chunk_id: int, ids: np.ndarray) -> None:
        """Store the word ids of the chunks from `first_chunk_id` on, as `encode_chunks` returned them."""
        start = int(self._word_indptr[first_chunk_id])
        is_chunk_end = ids == CHUNK_END_ID
        end_positions = np.flatnonzero(is_chunk_end)
        cumulative_lengths = end_positions - np.arange(len(end_positions))
        self._word_indptr[first_chunk_id + 1 : self._chunk_count + 1] = start + cumulative_lengths
        word_ids = ids[~is_chunk_end]
        self._word_ids = ensure_capacity(self._word_ids, start + len(word_ids))
        self._word_ids[start : start + len(word_ids)] = word_ids

    def _expand_block(self, block: _ScannedBlock) -> np.ndarray:
        length = len(block.chunk_ids) + len(block.chunk_ids) // 4  # an estimate: few chunks contain several words
        while True:
            ids = np.empty(length, np.int32)
            length = _expand_chunks(block.chunk_ids, self._word_indptr, self._word_ids, ids)
            if length <= len(ids):
                return ids[:length]

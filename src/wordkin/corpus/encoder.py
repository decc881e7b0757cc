"""Conversion of text, token lists and integer arrays to word ids, and accumulation of the ids into one sequence."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from wordkin.compute.jit import jit_kernel
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.chunk_cache import CHUNK_END_ID, ChunkCache
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer, ensure_capacity
from wordkin.corpus.token_index import TokenIndex
from wordkin.corpus.tokenization.splitter import WordSplitter
lazy from wordkin.corpus.integer_cache import IntegerCache


class Encoder:
    """Converts each form of input to the ids of one `TokenIndex`.

    Args:
        index: Assigns the ids. Its markers must map `LINE_END` to `CHUNK_END_ID`, and must include `SENTENCE_END`.
        splitter: The rules for raw text.
        split_chunks: Replaces `splitter.split` for whitespace-delimited chunks, which it receives one per line.
    """

    def __init__(
        self, index: TokenIndex[str], splitter: WordSplitter, split_chunks: Callable[[str], list[str]] | None = None
    ) -> None:
        self.index = index
        self._splitter = splitter
        self._split_chunks = split_chunks or splitter.split

    def encode_text(self, text: str) -> np.ndarray:
        """Return the ids of raw text, with `BOUNDARY_ID` for each newline."""
        return self._chunk_cache.encode_block(self._prepare_text(text))

    def encode_texts(self, texts: Sequence[str], thread_pool: ThreadPool) -> list[np.ndarray]:
        """Return `encode_text` of each of `texts`, computed in parallel."""
        return self._chunk_cache.encode_blocks([self._prepare_text(text) for text in texts], thread_pool)

    def encode_tokens(self, tokens: list[str]) -> np.ndarray:
        """Return the ids of `tokens`, omitting the markers that `index` maps to `CHUNK_END_ID`."""
        ids = self.index.encode(tokens)
        return ids[ids != CHUNK_END_ID]

    def encode_integers(self, values: np.ndarray) -> np.ndarray:
        """Return the ids of the decimal strings of int64 `values`, with `BOUNDARY_ID` for each `SEQUENCE_END`."""
        return self._integer_cache.encode(values)

    def _prepare_text(self, text: str) -> bytes:
        return self._splitter.strip_markup(text).encode()

    @cached_property
    def _chunk_cache(self) -> ChunkCache:
        # The callback does not refer to `self`: a reference cycle would keep the cache alive during training.
        index = self.index
        split_chunks = self._split_chunks
        return ChunkCache(lambda chunks: index.encode(split_chunks(chunks)))

    @cached_property
    def _integer_cache(self) -> IntegerCache:
        return IntegerCache(self.index.encode)


@jit_kernel
def _count_and_compact(ids: np.ndarray, previous_id: int, keep_empty_segments: bool, counts: np.ndarray) -> int:
    """Add the words in `ids` to `counts`, remove the boundaries of empty segments in place, and return the length."""
    length = 0
    for word_id in ids:
        counts[max(word_id, 0)] += word_id >= 0  # without branches, which would be mispredicted
        ids[length] = word_id
        length += (word_id != BOUNDARY_ID) | (previous_id != BOUNDARY_ID) | keep_empty_segments
        previous_id = word_id
    return length


class SequenceBuilder:
    """Accumulates blocks of word ids into one sequence, and counts each word.

    Args:
        keep_empty_segments: Keep the `BOUNDARY_ID` of a segment that has no words. By default it is dropped.

    Attributes:
        ids: The sequence so far.
    """

    def __init__(self, *, keep_empty_segments: bool = False) -> None:
        self.ids = TokenIdBuffer()
        self._keep_empty_segments = keep_empty_segments
        self._counts = np.zeros(0, np.int64)
        self._vocab_size = 0
        self._last_id = BOUNDARY_ID

    @property
    def counts(self) -> np.ndarray:
        """The number of occurrences of each word id."""
        return self._counts[: self._vocab_size]

    def append(self, ids: np.ndarray, vocab_size: int) -> None:
        """Append int32 `ids`, which are overwritten. `vocab_size` is the number of word ids assigned so far."""
        self._vocab_size = vocab_size
        self._counts = ensure_capacity(self._counts, vocab_size + 1)  # never empty: a boundary adds 0 to item 0
        length = _count_and_compact(ids, self._last_id, self._keep_empty_segments, self._counts)
        self.ids.append(ids[:length])
        if length:
            self._last_id = int(ids[length - 1])

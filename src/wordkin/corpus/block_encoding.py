"""Encoding of a corpus's stream of blocks, in one pass and within the resource limits."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.compute.thread_pool import ThreadPool, consume_in_background
from wordkin.corpus.chunk_cache import CHUNK_END_ID
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.encoder import Encoder, SequenceBuilder
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.readers.sequences import IntegerBlock
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.corpus.token_index import TokenIndex
from wordkin.corpus.tokenization.splitter import LINE_END, SENTENCE_END, WordSplitter
lazy from wordkin.corpus.segments import SegmentRecorder

_MARKER_IDS = {LINE_END: CHUNK_END_ID, SENTENCE_END: BOUNDARY_ID, "": CHUNK_END_ID}  # an empty token is dropped
_BLOCKS_PER_THREAD = 2  # in one batch, so that a thread rarely waits for the others


class _WordIndex(TokenIndex[str]):
    """A `TokenIndex` that raises `WordkinError` for a token that is not a string, and at the resource limits."""

    def encode(self, tokens: Sequence[str]) -> np.ndarray:
        previous_size = len(self)
        try:
            ids = super().encode(tokens)
            longest_word = max(self.tokens[previous_size:], key=str.__len__, default="")  # also checks the type
        except TypeError:
            invalid_token = next(token for token in tokens if not isinstance(token, str))
            raise WordkinError(
                f"a token is {format_value(invalid_token)}, not a string. Pass each document as a list of str, "
                f"or for ids pass {format_option('ids', True)}."
            ) from None
        if len(longest_word) > limits.MAX_WORD_LENGTH:
            raise WordkinError(
                f"the word {format_value(longest_word, 30)} has {len(longest_word):,} characters, and the limit is "
                f"{limits.MAX_WORD_LENGTH:,}. Remove it, or check that the source is text."
            )
        if len(self) > limits.MAX_DISTINCT_WORDS:
            raise WordkinError(
                f"there are more than {limits.MAX_DISTINCT_WORDS:,} distinct words, which is the limit. "
                f"Remove ids, hashes and links from the text, or check {format_option('field')}."
            )
        return ids


class _EncodedBatch(NamedTuple):
    id_blocks: list[np.ndarray]
    vocab_size: int  # after this batch; the index itself may be ahead by the time the batch is stored


def encode_blocks(
    blocks: Iterable[TextBlock | IntegerBlock],
    splitter: WordSplitter,
    thread_pool: ThreadPool,
    segment_recorder: SegmentRecorder | None = None,
) -> EncodedText:
    """Encode `blocks` as one sequence, without empty segments. Every word is kept, in order of first occurrence.

    One batch is counted and stored in the background while the next is read and encoded.

    Args:
        blocks: The corpus.
        splitter: The rules for blocks of raw text.
        thread_pool: Encodes blocks of raw text in parallel.
        segment_recorder: The recorder that produced `blocks`, if any. It is told which segments have words.

    Raises:
        WordkinError: If a token is invalid, or a resource limit is exceeded.
    """
    index = _WordIndex(_MARKER_IDS)
    builder = SequenceBuilder()

    def store_batch(batch: _EncodedBatch) -> None:
        for ids in batch.id_blocks:
            if segment_recorder:
                segment_recorder.record_boundaries(ids)
            builder.append(ids, batch.vocab_size)

    consume_in_background(store_batch, _iter_encoded_batches(blocks, index, splitter, thread_pool))
    return EncodedText(index.tokens, builder.counts, builder.ids)


def _iter_encoded_batches(
    blocks: Iterable[TextBlock | IntegerBlock], index: _WordIndex, splitter: WordSplitter, thread_pool: ThreadPool
) -> Iterator[_EncodedBatch]:
    """Encode batches of consecutive blocks that have the same source and the same type of content."""
    encoder = Encoder(index, splitter)

    def encode_batch(contents: Sequence[Any]) -> list[np.ndarray]:
        if isinstance(contents[0], list):
            return [encoder.encode_tokens(tokens) for tokens in contents]
        if isinstance(contents[0], np.ndarray):
            return [encoder.encode_integers(values) for values in contents]
        for text in contents:
            splitter.check_script(text)
        return encoder.encode_texts(contents, thread_pool)

    for (source, content_type), group in itertools.groupby(blocks, lambda block: (block.source, type(block.content))):
        batch_size = _BLOCKS_PER_THREAD * thread_pool.thread_count if content_type is str else 1
        for contents in itertools.batched((block.content for block in group), batch_size, strict=False):
            try:
                id_blocks = encode_batch(contents)
            except WordkinError as error:
                raise WordkinError(f"{source}: {error}") from error
            yield _EncodedBatch(id_blocks, len(index))

"""Conversion of texts to bags of a model's words, in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.compute.jit import jit_kernel
from wordkin.corpus.chunk_cache import CHUNK_END_ID
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.encoder import Encoder
from wordkin.corpus.readers.blocks import BLOCK_SIZE, CHARACTERS_PER_TOKEN
from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer, ensure_capacity
from wordkin.corpus.token_index import TokenIndex
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER
from wordkin.corpus.tokenization.queries import QueryTokenizer, Text
from wordkin.corpus.tokenization.splitter import LINE_END, SENTENCE_END, to_single_line
from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.corpus.phrases import join_phrases

_MAX_BATCH_TEXTS = 4096  # limits the vectors of a batch to a few MB, however short its texts are
_MAX_OOV_WORDS = 200_000  # the caches are cleared above this, as a stream of ids or typos has unboundedly many
_TEXT_END = "\ud806"  # a marker token; decoded text never contains a lone surrogate
_SENTENCE_END_ID = OOV_ID  # separates the words of a phrase, and is not counted
_MARKER_IDS = {LINE_END: CHUNK_END_ID, SENTENCE_END: _SENTENCE_END_ID, _TEXT_END: BOUNDARY_ID}


class BagOfWordsBatch(NamedTuple):
    """The word counts of a batch of texts, in CSR form.

    Attributes:
        ids: Text i has the distinct words `ids[indptr[i] : indptr[i + 1]]`, in order of first occurrence. An id below
            `len(model)` is a row of the model, and `len(model) + j` is `oov_words[j]`.
        counts: The count of each item of `ids` in its text, as float32.
        indptr: The offset of each text in `ids`, followed by `len(ids)`.
        oov_words: The batch's words that are not in the model's vocabulary.
    """

    ids: np.ndarray
    counts: np.ndarray
    indptr: np.ndarray
    oov_words: list[str]

    @property
    def text_count(self) -> int:
        return len(self.indptr) - 1

    def any_per_text(self, mask: np.ndarray) -> np.ndarray:
        """Return, for each text, whether `mask` is true for any of its items. `mask` is aligned with `ids`."""
        true_counts_before = np.searchsorted(np.flatnonzero(mask), self.indptr)
        return np.diff(true_counts_before) > 0


def batch_by_text_size[Item](items: Iterable[Item], get_text: Callable[[Item], object]) -> Iterator[list[Item]]:
    """Yield lists of consecutive `items` whose texts total about `BLOCK_SIZE` characters."""
    batch: list[Item] = []
    character_count = 0
    for item in items:
        batch.append(item)
        text = get_text(item)
        if isinstance(text, str):
            character_count += len(text)
        elif isinstance(text, list):
            character_count += CHARACTERS_PER_TOKEN * len(text)
        if character_count >= BLOCK_SIZE or len(batch) == _MAX_BATCH_TEXTS:
            yield batch
            batch = []
            character_count = 0
    if batch:
        yield batch


def iter_bag_of_words_batches[Item](
    model: WordVectors, items: Iterable[Item], get_text: Callable[[Item], Text]
) -> Iterator[tuple[list[Item], BagOfWordsBatch]]:
    """Yield each batch of `items` with the bags of words of their texts, as `model.query_tokenizer` splits them."""
    vectorizer = _CountVectorizer(model)
    for batch in batch_by_text_size(items, get_text):
        yield batch, vectorizer.transform([get_text(item) for item in batch])


@jit_kernel
def _count_tokens_per_text(
    sequence: np.ndarray, last_positions: np.ndarray, ids: np.ndarray, counts: np.ndarray, indptr: np.ndarray
) -> int:
    """Write the CSR arrays `ids`, `counts` and `indptr` for the texts in `sequence`, and return the length of `ids`.

    `last_positions` is scratch with an item for each token id. It is never cleared: a stale item is detected, so it
    may start with any non-negative values.
    """
    length = 0
    text_start = 0
    text_count = 0
    for token_id in sequence:
        if token_id == BOUNDARY_ID:
            text_count += 1
            indptr[text_count] = length
            text_start = length
        elif token_id != _SENTENCE_END_ID:
            position = last_positions[token_id]
            if text_start <= position < length and ids[position] == token_id:
                counts[position] += 1
            else:
                last_positions[token_id] = length
                ids[length] = token_id
                counts[length] = 1
                length += 1
    return length


def _split_chunks_by_vocabulary(query_tokenizer: QueryTokenizer, chunks: str) -> list[str]:
    """Return the tokens of each line of `chunks`, with `LINE_END` after each line."""
    tokens: list[str] = []
    for chunk in chunks.split("\n")[:-1]:
        tokens += query_tokenizer.tokenize(chunk)
        tokens.append(LINE_END)
    return tokens


class _CountVectorizer:
    """Converts batches of texts to bags of words, caching the tokenization from one batch to the next.

    Texts are encoded with a `TokenIndex` of their own, whose ids are then mapped to the model's rows.
    """

    def __init__(self, model: WordVectors) -> None:
        self._model = model
        self._tokenizer = model.tokenizer
        self._last_positions = np.zeros(0, np.int32)
        self._clear_caches()

    def transform(self, texts: Sequence[Text]) -> BagOfWordsBatch:
        if self._oov_count > _MAX_OOV_WORDS:
            self._clear_caches()
        raw_texts = [text for text in texts if isinstance(text, str)]
        # Allocating the encoder's cache takes longer than tokenizing a single query.
        use_encoder = len(texts) > 1 or self._encoder is not None
        can_use_encoder = not self._tokenizer.function and self._tokenizer.kind != "ids"  # an id may contain spaces
        if use_encoder and can_use_encoder and len(raw_texts) == len(texts):
            sequence = self._encode_as_block(raw_texts)
        else:
            sequence = self._encode_individually(texts)
        self._look_up_new_tokens()
        return self._build_batch(sequence, len(texts))

    def _clear_caches(self) -> None:
        self._index = TokenIndex(_MARKER_IDS)
        self._encoder: Encoder | None = None
        self._model_rows = np.zeros(0, np.int32)  # for each id of `_index`: its row in the model, or `OOV_ID`
        self._oov_count = 0

    def _create_encoder(self) -> Encoder:
        if self._tokenizer.kind != "given":
            return Encoder(self._index, self._tokenizer.splitter)
        # The model's rules are unknown, so its vocabulary determines how each chunk is split.
        chunk_tokenizer = QueryTokenizer(replace(self._tokenizer, phrases=()), self._model.index)
        return Encoder(self._index, self._tokenizer.splitter, partial(_split_chunks_by_vocabulary, chunk_tokenizer))

    def _encode_individually(self, texts: Sequence[Text]) -> np.ndarray:
        tokens: list[str] = []
        for text in texts:
            tokens += [token for token in self._model.query_tokenizer.tokenize(text) if token not in _MARKER_IDS]
            tokens.append(_TEXT_END)
        return self._index.encode(tokens)

    def _encode_as_block(self, texts: list[str]) -> np.ndarray:
        if self._encoder is None:
            self._encoder = self._create_encoder()
        block = "\n".join(map(to_single_line, texts)) + "\n"
        sequence = self._encoder.encode_text(block)
        return self._join_phrases(sequence) if self._tokenizer.phrases else sequence

    def _join_phrases(self, sequence: np.ndarray) -> np.ndarray:
        phrases = self._tokenizer.phrases
        # Index every joined token first, so that `join_phrases` assigns no ids of its own.
        self._index.encode([PHRASE_DELIMITER.join(phrase) for phrase in phrases])
        ids = TokenIdBuffer()
        ids.append(sequence)
        text = EncodedText(words=self._index.tokens, counts=np.zeros(0, np.int64), ids=ids)  # the counts are not read
        joined_ids = join_phrases(text, phrases).ids
        return joined_ids.read(0, len(joined_ids))

    def _look_up_new_tokens(self) -> None:
        new_tokens = self._index.tokens[len(self._model_rows) :]
        new_rows = np.array([self._model.index.get(token, OOV_ID) for token in new_tokens], np.int32)
        self._model_rows = np.concatenate([self._model_rows, new_rows])
        self._oov_count += int(np.count_nonzero(new_rows == OOV_ID))

    def _build_batch(self, sequence: np.ndarray, text_count: int) -> BagOfWordsBatch:
        self._last_positions = ensure_capacity(self._last_positions, len(self._index))
        token_ids = np.empty(len(sequence), np.int32)
        counts = np.empty(len(sequence), np.float32)
        indptr = np.zeros(text_count + 1, np.int64)
        length = _count_tokens_per_text(sequence, self._last_positions, token_ids, counts, indptr)
        token_ids = token_ids[:length]

        ids = self._model_rows.take(token_ids)
        oov_positions = np.flatnonzero(ids == OOV_ID)
        oov_token_ids, oov_indices = np.unique(token_ids[oov_positions], return_inverse=True)
        ids[oov_positions] = len(self._model) + oov_indices
        tokens = self._index.tokens
        oov_words = [tokens[token_id] for token_id in oov_token_ids.tolist()]
        return BagOfWordsBatch(ids, counts[:length], indptr, oov_words)

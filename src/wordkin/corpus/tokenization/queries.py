"""Tokenization of queries by the rules that the model's corpus was read with."""

import itertools
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from wordkin.common.errors import WordkinError, format_value
from wordkin.common.validation import is_missing
from wordkin.corpus.tokenization.identifiers import format_ids, is_integer
from wordkin.corpus.tokenization.phrases import PHRASE_DELIMITER, join_phrase_tokens
from wordkin.corpus.tokenization.splitter import SENTENCE_END, to_single_line
from wordkin.corpus.tokenization.tokenizer import Tokenizer, call_custom_tokenizer

Text = str | Sequence[str]  # raw text, or tokens

MASK_TOKEN = "\ud802"  # marks the position to predict; decoded text never contains a lone surrogate
_MASK_PATTERN = re.compile(r"_{2,}|\[MASK\]")
_SYMBOL_PATTERN = re.compile(r"[+#$%@*=^~]")
_CHUNK_CACHE_SIZE = 1 << 18  # about the number of distinct whitespace-delimited chunks in a few million words


class QueryTokenizer:
    """Converts the texts, words and ids of a query to tokens as one model's vocabulary spells them."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Container[str]) -> None:
        self._kind = tokenizer.kind
        self._custom_function = tokenizer.function
        self._splitter = tokenizer.splitter
        self._phrases = set(tokenizer.phrases)
        self._vocabulary = vocabulary
        self._split_chunk_cached = lru_cache(_CHUNK_CACHE_SIZE)(self._split_chunk)

    def stringify_ids(self, query: Any) -> Any:
        """For a model of ids, convert an integer to its word, and a 1-D integer array to a list of words.

        Any other `query` is returned unchanged, as is every query to a model of text.
        """
        if self._kind != "ids":
            return query
        if isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind in "iu":
            return list(map(str, query.tolist()))
        return str(query) if is_integer(query) else query

    def normalize_word(self, word: str) -> str:
        """Return the vocabulary's spelling of one word or phrase, whether or not the vocabulary contains it."""
        if self._kind == "words" or self._phrases:
            tokens = [token for token in self._splitter(word) if token != SENTENCE_END]
            is_single_entry = len(tokens) == 1 or bool(tokens and self._phrases)
            normalized = PHRASE_DELIMITER.join(tokens)
            # "$5" is not "5": only quotes and sentence punctuation may be dropped.
            keeps_symbols = _SYMBOL_PATTERN.findall(word) == _SYMBOL_PATTERN.findall(normalized)
            if is_single_entry and keeps_symbols:
                return normalized
        if self._kind in ("whitespace", "ids"):
            return word
        return unicodedata.normalize("NFC", word)

    def tokenize(self, text: Text) -> list[str]:
        """Split a string into tokens, or normalize a list of tokens. Phrases are joined in both cases.

        Raises:
            WordkinError: If `text` is not a string, a list of tokens or a missing value.
        """
        if self._kind == "ids":
            return self._tokenize_ids(text)
        if isinstance(text, str):
            tokens = self._split_text(text)
        elif is_missing(text):
            tokens = []
        elif isinstance(text, Iterable) and all(isinstance(token, str) for token in text):
            tokens = [
                token if token in self._vocabulary or token == MASK_TOKEN else self.normalize_word(token)
                for token in text
            ]
        else:
            raise WordkinError(f"{format_value(text)} is neither text nor a list of tokens.")
        return join_phrase_tokens(tokens, self._phrases)

    def tokenize_with_masks(self, query: Text) -> list[str]:
        """Tokenize a query for `predict`, with `MASK_TOKEN` for each "___" or "[MASK]".

        A list of words without a mask gets one in the middle, and a sequence of ids gets one at the end.

        Raises:
            WordkinError: If `query` is text without a mask.
        """
        if self._kind == "ids":
            return self._tokenize_masked_ids(query)
        tokens = self._tokenize_masked_text(query) if isinstance(query, str) else self._tokenize_masked_words(query)
        if MASK_TOKEN not in tokens:
            raise WordkinError(
                f"The query {format_value(query)} has no gap to predict. "
                'Mark the position with underscores: "the zoom ___ is sharp".'
            )
        return tokens

    def is_query_batch(self, query: Any) -> bool:
        """Return whether `query` is a list of several `predict` queries, and not the words of a single one."""
        return not isinstance(query, str) and any(map(self._is_complete_query, query))

    def _split_text(self, text: str) -> list[str]:
        if self._custom_function:
            return call_custom_tokenizer(self._custom_function, text)
        chunks = self._splitter.strip_markup(to_single_line(text)).split()
        return list(itertools.chain.from_iterable(map(self._split_chunk_cached, chunks)))

    def _split_chunk(self, chunk: str) -> list[str]:
        """Split one whitespace-delimited chunk. If the model's rules are unknown, prefer its vocabulary's spelling."""
        if self._kind != "given":
            return self._splitter.split(chunk)
        if chunk in self._vocabulary:
            return [chunk]
        return [word if word in self._vocabulary else word.lower() for word in self._splitter.split(chunk)]

    def _tokenize_ids(self, sequence: Any) -> list[str]:
        """Return the words for ids. A string is split unless it is one id of the vocabulary, such as "whole milk"."""
        if isinstance(sequence, str):
            return [sequence] if sequence in self._vocabulary else sequence.split()
        try:
            return format_ids(sequence if isinstance(sequence, Iterable) else [sequence])
        except WordkinError as error:
            raise WordkinError(f"Cannot read {format_value(sequence)}: {error}.") from None

    def _tokenize_masked_ids(self, query: Text) -> list[str]:
        tokens = [
            MASK_TOKEN if _is_mask(token) and token not in self._vocabulary else token
            for token in self._tokenize_ids(query)
        ]
        return tokens if MASK_TOKEN in tokens else [*tokens, MASK_TOKEN]

    def _tokenize_masked_text(self, query: str) -> list[str]:
        first_part, *later_parts = _MASK_PATTERN.split(query)
        tokens = self.tokenize(first_part)
        for part in later_parts:
            tokens += [MASK_TOKEN, *self.tokenize(part)]
        return tokens

    def _tokenize_masked_words(self, query: Sequence[str]) -> list[str]:
        words = [MASK_TOKEN if _is_mask(word) else word for word in query]
        if MASK_TOKEN not in words and not any(map(self._is_multiword_text, words)):
            words.insert((len(words) + 1) // 2, MASK_TOKEN)
        return self.tokenize(words)

    def _is_multiword_text(self, item: object) -> bool:
        return isinstance(item, str) and " " in item and item not in self._vocabulary

    def _is_complete_query(self, item: object) -> bool:
        """Return whether a list item is a sequence, or a string that contains a mask and its context."""
        if not isinstance(item, str):
            return isinstance(item, Iterable)
        # An id such as "user__1" contains no mask.
        parts = self._tokenize_ids(item) if self._kind == "ids" else _MASK_PATTERN.findall(item)
        return any(map(_is_mask, parts)) and not _is_mask(item)


def _is_mask(token: object) -> bool:
    return isinstance(token, str) and bool(_MASK_PATTERN.fullmatch(token))

"""One pass over a corpus in gensim's form: lists of tokens, which may be any hashable values and are not changed."""

import logging
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordkin.common.errors import format_value
from wordkin.common.files import PathLike
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.corpus.token_index import TokenIndex
from wordkin.gensim.sentences import LineSentence
lazy from wordkin.corpus.encoder import SequenceBuilder

type Sentences = Iterable[Sequence[Hashable]]

_TOKENS_PER_BATCH = 1 << 18


@dataclass(frozen=True)
class ScanResult:
    """An encoded corpus before its vocabulary is selected.

    Attributes:
        tokens: The distinct tokens, in order of first occurrence.
        counts: The count of each of `tokens`.
        ids: The corpus as indices into `tokens`, with `BOUNDARY_ID` after each sentence.
        sentence_count: The number of sentences, including empty ones.
        max_sentence_length: The number of tokens in the longest sentence.
    """

    tokens: list[Hashable]
    counts: np.ndarray
    ids: TokenIdBuffer
    sentence_count: int
    max_sentence_length: int

    @property
    def token_count(self) -> int:
        """The length of the corpus in tokens."""
        return int(self.counts.sum())


def resolve_sentences(corpus_iterable: Sentences | None, corpus_file: PathLike | None) -> Sentences:
    """Return the sentences that gensim's two alternative corpus arguments specify.

    Raises:
        TypeError: If both or neither are passed, or if `corpus_iterable` is a string or a path.
    """
    if corpus_iterable is None and corpus_file is not None:
        return LineSentence(corpus_file)
    if corpus_iterable is None or corpus_file is not None:
        raise TypeError("Pass either an iterable of sentences or corpus_file, but not both.")
    if isinstance(corpus_iterable, str | os.PathLike):
        raise TypeError(
            f"{format_value(corpus_iterable)} is not a list of sentences. If it is a path, pass it as corpus_file."
        )
    return corpus_iterable


def _iter_token_batches(sentences: Sentences) -> Iterator[tuple[list[Hashable], list[int]]]:
    """Yield the concatenated tokens of consecutive sentences, and the index at which each sentence ends.

    Each sentence is copied at once, because an iterator may yield the same list with new contents.
    """
    tokens: list[Hashable] = []
    sentence_ends: list[int] = []
    for sentence_index, sentence in enumerate(sentences):
        if sentence_index == 0 and isinstance(sentence, str):
            logging.getLogger("wordkin").warning(
                "Each 'sentences' item should be a list of words (usually unicode strings). "
                "The first item is a string, so its characters are treated as words."
            )
        sentence_ends.append(len(tokens) + len(sentence))
        tokens.extend(sentence)
        if len(tokens) >= _TOKENS_PER_BATCH:
            yield tokens, sentence_ends
            tokens = []
            sentence_ends = []
    yield tokens, sentence_ends


def scan_sentences(sentences: Sentences) -> ScanResult:
    """Count and encode the tokens of `sentences`, iterating over them once."""
    index = TokenIndex[Hashable]()
    builder = SequenceBuilder(keep_empty_segments=True)
    sentence_count = 0
    max_sentence_length = 0
    for tokens, sentence_ends in _iter_token_batches(sentences):
        ids = np.insert(index.encode(tokens), sentence_ends, BOUNDARY_ID)
        builder.append(ids, len(index))
        sentence_count += len(sentence_ends)
        max_sentence_length = int(np.diff(sentence_ends, prepend=0).max(initial=max_sentence_length))
    return ScanResult(index.tokens, builder.counts, builder.ids, sentence_count, max_sentence_length)

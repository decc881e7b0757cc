"""Quotes for any word, from anywhere in a corpus."""

import itertools
import random
from collections.abc import Container, Iterable, Iterator

from wordkin.analysis.document_assembler import DocumentAssembler, render_block
from wordkin.analysis.quotes.extraction import (
    CUT_MARKER,
    SCAN_RADIUS,
    Quote,
    Tokenize,
    iter_literal_quotes,
    iter_tokenized_quotes,
)
from wordkin.analysis.quotes.selection import select_cleanest_quotes
from wordkin.analysis.text_store import SpooledTextStore
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.tokenization.sentences import clean_markup, fold_case

_OVERLAP_LENGTH = 4 * SCAN_RADIUS  # characters of an unterminated line that the next passage repeats
_MAX_CANDIDATES_PER_PASSAGE = 20
_SUFFICIENT_CANDIDATE_COUNT = 60  # the search for a word stops at this many sentences


def _truncate_to_overlap(line: str) -> str:
    return line if len(line) < _OVERLAP_LENGTH else CUT_MARKER + line[-_OVERLAP_LENGTH:]


class QuoteStore(SpooledTextStore):
    """The text of a corpus, as one passage for each block. Pass every block to `add_block`, then call `find_quotes`."""

    def __init__(self) -> None:
        super().__init__()
        self._assembler = DocumentAssembler(_truncate_to_overlap)

    def add_block(self, block: TextBlock) -> None:
        passage, remainder = self._assembler.feed_text(render_block(block, keep_line_breaks=True))
        if remainder:
            passage += remainder + CUT_MARKER
        self.add_text(passage)

    def _iter_passages(self) -> Iterator[str]:
        """Yield all passages in a fixed pseudorandom order, so that an early stop does not favor the first ones."""
        indices = list(self.get_text_indices())
        random.Random(0).shuffle(indices)
        for index in indices:
            yield clean_markup(self.get_text(index))
        yield clean_markup(self._assembler.pending_text)

    def find_quotes(
        self, words: Iterable[str], tokenize: Tokenize, vocabulary: Container[str], count: int = 3
    ) -> dict[str, list[Quote]]:
        """Return, for each word, the best sentences that have it as a token.

        Args:
            words: The words to illustrate.
            tokenize: The tokenizer that the corpus was read with.
            vocabulary: Words that are known to occur. If one is not found literally, the whole text is tokenized.
            count: The maximum number of quotes for each word.
        """
        candidates: dict[str, list[Quote]] = {word: [] for word in words}
        pending_words = [word for word in candidates if clean_markup(word).strip()]
        for passage in self._iter_passages():
            folded_passage = fold_case(passage)
            for word in pending_words:
                quotes = iter_literal_quotes(word, passage, folded_passage, tokenize)
                candidates[word] += itertools.islice(quotes, _MAX_CANDIDATES_PER_PASSAGE)
            pending_words = [word for word in pending_words if len(candidates[word]) < _SUFFICIENT_CANDIDATE_COUNT]
            if not pending_words:
                break
        for word in pending_words:
            if word in vocabulary and not candidates[word]:
                quotes = self._iter_tokenized_quotes(word, tokenize)
                candidates[word] += itertools.islice(quotes, _MAX_CANDIDATES_PER_PASSAGE)
        return {word: select_cleanest_quotes(quotes, count) for word, quotes in candidates.items()}

    def _iter_tokenized_quotes(self, word: str, tokenize: Tokenize) -> Iterator[Quote]:
        for passage in self._iter_passages():
            yield from iter_tokenized_quotes(word, passage, tokenize)

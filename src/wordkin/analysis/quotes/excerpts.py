"""Quotes from particular segments of a corpus."""

from collections.abc import Collection, Iterable

from wordkin.analysis.document_assembler import render_block
from wordkin.analysis.quotes.extraction import Quote, Tokenize
from wordkin.analysis.quotes.store import QuoteStore
from wordkin.analysis.text_store import SpooledTextStore
from wordkin.corpus.readers.blocks import TextBlock

# A quote with this many of a word's typical neighbors is representative. Rewarding more would favor mere lists.
SUFFICIENT_NEIGHBOR_COUNT = 2
_MAX_CANDIDATES = 60  # sentences that one quote is selected from


class ExcerptStore(SpooledTextStore):
    """The text of a corpus, indexed by line. Pass every block to `add_block`, then call `select_quote`."""

    def add_block(self, block: TextBlock) -> None:
        self.add_lines(render_block(block, keep_line_breaks=False))

    def select_quote(
        self, word: str, line_indices: Iterable[int], neighbors: Collection[str], tokenize: Tokenize
    ) -> Quote | None:
        """Return the sentence in these lines that best shows `word` with its `neighbors`, or None if there is none."""

        def count_neighbors(quote: Quote) -> int:
            quoted_neighbors = set(neighbors).intersection(tokenize(quote.text))
            return min(len(quoted_neighbors), SUFFICIENT_NEIGHBOR_COUNT)

        with QuoteStore() as store:
            for line_index in line_indices:
                store.add_block(TextBlock("", self.get_text(line_index)))
            candidates = store.find_quotes([word], tokenize, vocabulary=[word], count=_MAX_CANDIDATES)[word]
        return max(candidates, key=count_neighbors, default=None)

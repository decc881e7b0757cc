"""Collection of a corpus's texts while it is read for another purpose, if they are reviews."""

import re

from wordkin.analysis.aspects.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS
from wordkin.analysis.document_assembler import render_block
from wordkin.corpus.readers.blocks import TextBlock
from wordkin.corpus.readers.records import Document

_MIN_REVIEW_COUNT = 20
_MAX_TOTAL_LENGTH = 200_000_000  # characters, which are all held in memory
_SAMPLE_LENGTH = 200_000  # characters
_MIN_OPINION_FRACTION = 0.015  # of the words. In reviews 3% to 5% are seeds, and in speeches or news under 0.7%


def _has_many_opinions(text: str) -> bool:
    words = re.findall(r"\w+", text[:_SAMPLE_LENGTH].lower())
    opinion_count = sum(map((POSITIVE_SEEDS | NEGATIVE_SEEDS).__contains__, words))
    return opinion_count > _MIN_OPINION_FRACTION * len(words)


class ReviewCollector:
    """Keeps the blocks of a corpus, if its first block reads like English reviews and it is not huge."""

    def __init__(self) -> None:
        self._texts: list[str] | None = []
        self._total_length = 0

    def add_block(self, block: TextBlock) -> None:
        if self._texts is None:
            return
        text = render_block(block, keep_line_breaks=False)
        self._total_length += len(text)
        if self._total_length <= _MAX_TOTAL_LENGTH and (self._texts or _has_many_opinions(text)):
            self._texts.append(text)
        else:
            self._texts = None

    def build_documents(self) -> list[Document]:
        """Return the reviews, without the cells of their records, or an empty list if the corpus is not reviews."""
        lines = list(filter(str.strip, "".join(self._texts or ()).split("\n")))
        if len(lines) < _MIN_REVIEW_COUNT:
            return []
        return [Document(line, "", number, {}) for number, line in enumerate(lines)]

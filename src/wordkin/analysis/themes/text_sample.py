"""Themes of a random sample of texts that is drawn while the corpus is read for another purpose."""

import heapq
import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple

from wordkin.analysis.themes.pipeline import THEME_SAMPLE_SIZE, find_themes
from wordkin.analysis.themes.results import SampleThemes
from wordkin.common.options import DEFAULT_THEME_COUNT
from wordkin.corpus.readers.blocks import CHARACTERS_PER_TOKEN, TextBlock
from wordkin.corpus.readers.records import Document
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.embeddings.word_vectors import WordVectors

_MAX_SAMPLE_SIZE = 30_000_000  # characters; a corpus of long texts has fewer of them in its sample
_MAX_TEXT_SIZE = 1_000_000  # characters, or two novels; a longer text is sampled as several
_MIN_MEAN_THEME_SIZE = 40  # texts; the words of a smaller theme are mostly due to chance


class _SampledText(NamedTuple):
    priority: float  # uniformly random
    number: int
    text: str | list[str]


def _get_size(text: str | list[str]) -> int:
    return len(text) if isinstance(text, str) else CHARACTERS_PER_TOKEN * len(text)


def _split_at_terminators(content: str | list[str]) -> Sequence[str | list[str]]:
    """Split the content of a block into documents. The last one is unterminated, and may be empty."""
    if isinstance(content, str):
        return content.split("\n")
    stops = [index for index, token in enumerate(content) if token == SENTENCE_END]
    return [content[start + 1 : stop] for start, stop in itertools.pairwise([-1, *stops, len(content)])]


class TextSample:
    """A reservoir sample of whole texts. Pass every block to `add_block`, then call `find_themes`."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng = random.Random(seed)
        self._pending: str | list[str] = ""  # the start of a document that the next block continues
        self._reservoir: list[_SampledText] = []  # a min-heap of the texts with the highest priorities
        self._reservoir_size = 0  # characters
        self._min_priority = 0.0  # that of the latest evicted text
        self._text_count = 0

    def add_block(self, block: TextBlock) -> None:
        for index, part in enumerate(_split_at_terminators(block.content)):
            if index == 0 and isinstance(part, str) and isinstance(self._pending, str):
                self._pending += part
            elif index == 0 and isinstance(part, list) and isinstance(self._pending, list):
                self._pending.extend(part)
            else:  # with boundary="file", a block of text terminates a document of tokens
                self._add_text(self._pending)
                self._pending = part
        if _get_size(self._pending) > _MAX_TEXT_SIZE:
            self._split_pending_text()

    def _split_pending_text(self) -> None:
        """Add all but the last sentence of the pending text. A cut inside a phone number would defeat its redaction."""
        text = self._pending
        cut = (text.rfind(". ") + 1 if isinstance(text, str) else 0) or len(text)
        self._add_text(text[:cut])
        self._pending = text[cut:]

    def _add_text(self, text: str | list[str]) -> None:
        if not text or (isinstance(text, str) and text.isspace()):
            return
        entry = _SampledText(self._rng.random(), self._text_count, text)
        self._text_count += 1
        if entry.priority < self._min_priority:
            return
        heapq.heappush(self._reservoir, entry)
        self._reservoir_size += _get_size(text)
        while len(self._reservoir) > THEME_SAMPLE_SIZE or self._reservoir_size > _MAX_SAMPLE_SIZE:
            evicted = heapq.heappop(self._reservoir)
            self._reservoir_size -= _get_size(evicted.text)
            self._min_priority = evicted.priority

    def find_themes(self, model: WordVectors) -> SampleThemes | None:
        """Return the themes of the sample, or None if it is too small for two themes."""
        theme_count = min(DEFAULT_THEME_COUNT, len(self._reservoir) // _MIN_MEAN_THEME_SIZE)
        if theme_count < 2:
            return None
        documents = [Document(entry.text, "", entry.number, {}) for entry in self._reservoir]
        result = find_themes(model, documents, theme_count, self._seed)
        return SampleThemes(
            themes=result.themes if result else [],
            text_count=len(documents),
            is_whole_corpus=len(documents) == self._text_count,
        )

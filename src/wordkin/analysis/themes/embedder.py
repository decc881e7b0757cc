"""Text vectors that ignore boilerplate and a keyword that every text contains, which say nothing about the themes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.analysis.keyword_matcher import KeywordMatcher
from wordkin.analysis.text_utils import get_document_text
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.bag_of_words import BagOfWordsBatch
from wordkin.embeddings.text_embedding import EmbeddedBatch, compute_weighted_vectors, iter_embedded_batches
from wordkin.embeddings.word_vectors import WordVectors


@dataclass(frozen=True)
class MaskedEmbedder:
    """Embeds texts with `model`, without `masked_words` and the words that `keyword_matcher` matches."""

    model: WordVectors
    keyword_matcher: KeywordMatcher | None
    masked_words: frozenset[str]

    @cached_property
    def _masked_rows(self) -> list[int]:
        return [self.model.index[word] for word in self.masked_words if word in self.model.index]

    def mask_counts(self, bags: BagOfWordsBatch) -> np.ndarray:
        """Return `bags.counts` with zeros for the ignored words."""
        oov_ids = [len(self.model) + index for index, word in enumerate(bags.oov_words) if word in self.masked_words]
        is_masked = np.isin(bags.ids, self._masked_rows + oov_ids)
        if self.keyword_matcher is not None:
            is_masked |= self.keyword_matcher.match_entries(bags)
        return bags.counts * ~is_masked

    def embed_bags(self, bags: BagOfWordsBatch) -> np.ndarray:
        return compute_weighted_vectors(self.model, bags._replace(counts=self.mask_counts(bags)))

    def iter_batches(self, documents: Iterable[Document]) -> Iterator[EmbeddedBatch[Document]]:
        """Yield batches of documents with their vectors."""

        def compute_vectors(_model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
            return self.embed_bags(bags)

        return iter_embedded_batches(self.model, documents, get_document_text, compute_vectors)

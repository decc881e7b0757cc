"""The model or pretrained vectors that a run starts from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.corpus.encoded import EncodedCorpus
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.base import Weights
lazy from wordkin.corpus.loader import InheritedVocabulary

# A word's surplus is its count in the new corpus beyond this multiple of the count that the model's text predicts.
_SURPLUS_RATIO = 3
# The domain has shifted if the surplus exceeds this fraction of the new corpus. The fraction is at most 0.11 between
# parts of Wikipedia, at most 0.06 between sets of reviews, and 0.3 between Wikipedia and reviews.
_MAX_SURPLUS_FRACTION = 0.2
_MIN_SURPLUS_WORD_COUNT = 5  # a rarer word can exceed the ratio by chance
_MIN_DOMAIN_SHIFT_TOKENS = 10_000  # a shorter corpus may be a single article on a single topic


@dataclass(frozen=True)
class WarmStart:
    """The starting point of a run.

    With `weights`, the run continues training the model. Without them, `embeddings` are pretrained vectors: the run
    trains from scratch, and the method combines the result with them.
    """

    embeddings: WordVectors
    weights: Weights | None

    @property
    def continues_training(self) -> bool:
        return self.weights is not None

    @cached_property
    def inherited_counts(self) -> dict[str, int]:
        """The word counts of the text that the model was trained on. Empty for pretrained vectors.

        Words that the model took from pretrained vectors have a count of 0, and are omitted.
        """
        if not self.continues_training or self.embeddings.counts is None:
            return {}
        word_counts = zip(self.embeddings.words, self.embeddings.counts.tolist(), strict=True)
        return {word: count for word, count in word_counts if count}

    def to_inherited_vocabulary(self) -> InheritedVocabulary:
        """Return what the corpus loader needs in order to extend the model's vocabulary."""
        return InheritedVocabulary(self.embeddings.tokenizer, self.inherited_counts)

    def find_rows_in(self, words: list[str]) -> np.ndarray:
        """Return the index in `words` of each of the model's words. `words` must contain all of them."""
        row_by_word = {word: row for row, word in enumerate(words)}
        return np.array([row_by_word[word] for word in self.embeddings.words])

    def compute_sha256(self) -> str:
        return hashlib.sha256(self.embeddings.vectors.data).hexdigest()

    def has_domain_shift(self, corpus: EncodedCorpus) -> bool:
        """Return whether the word frequencies of `corpus` differ greatly from those of the model's text.

        If they do, continued training would let the model's senses of the words dominate those in `corpus`.
        """
        old_counts = self.inherited_counts
        token_count = corpus.summary.words
        if not old_counts or token_count < _MIN_DOMAIN_SHIFT_TOKENS:
            return False
        size_ratio = token_count / sum(old_counts.values())
        expected_counts = np.array([old_counts.get(word, 0) for word in corpus.words]) * size_ratio
        surplus_counts = np.maximum(corpus.counts - _SURPLUS_RATIO * expected_counts, 0)
        total_surplus = surplus_counts[corpus.counts >= _MIN_SURPLUS_WORD_COUNT].sum()
        return bool(total_surplus > _MAX_SURPLUS_FRACTION * token_count)

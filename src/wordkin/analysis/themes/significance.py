"""A test of whether the words of a theme belong together. k-means finds clusters even in random words.

The test uses tokens and not vectors, because a model of the same texts has learned their chance patterns. It allows
for the selection of the words by clustering, and needs no minimum amount of text.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse
lazy from scipy.special import pdtrc

from wordkin.analysis.themes.randomness import is_random_text

_SIGNIFICANCE_LEVEL = 0.01  # for all sets of words of one size together
# Clustering does not try every set of words. In shuffled reviews and Russian sentences, the lowest p-value that it
# reaches is about the number of sets to the power -0.5.
_SEARCH_EXPONENT = -0.6
_MIN_WORD_COUNT = 3  # a pair of words is a phrase, and not yet a theme
# Passages that have two or more of the words. Fewer may be edited copies of a text too short to count as duplicates.
_MIN_SHARED_PASSAGE_COUNT = 8
_PASSAGE_LENGTH = 100  # tokens; a long text has most of the frequent words, so it is tested in passages
_FIT_ITERATION_COUNT = 5


def _compute_p_value(is_present: np.ndarray, absence_probabilities: np.ndarray) -> float:
    """Return an upper bound of the probability that some words overlap so much. Both arguments are words by passages.

    Given the words' frequencies, each word that a passage has besides its first leaves one more passage with none. The
    two counts are thus one statistic, and the Poisson tail of the one with the lower mean is the tighter bound.
    """
    word_counts = is_present.sum(0)
    if np.count_nonzero(word_counts > 1) < _MIN_SHARED_PASSAGE_COUNT:
        return 1.0
    empty_probabilities = absence_probabilities.prod(0)
    expected_overlap = np.sum((1 - absence_probabilities).sum(0) - (1 - empty_probabilities))
    expected, observed = min(
        (expected_overlap, np.maximum(word_counts - 1, 0).sum()),
        (empty_probabilities.sum(), np.count_nonzero(word_counts == 0)),
    )
    return float(pdtrc(observed - 1, expected)) if observed > expected else 1.0


class CooccurrenceTest:
    """Tests whether words share passages more often than if each were scattered over the texts independently.

    Args:
        token_ids: The tokens of texts without duplicates, as indices into `words`.
        text_indices: The text of each token, in ascending order.
        words: The distinct tokens.
        rng: The source of the shuffles that test the texts as a whole.
    """

    def __init__(
        self, token_ids: np.ndarray, text_indices: np.ndarray, words: Sequence[str], rng: np.random.Generator
    ) -> None:
        self._is_random = is_random_text(token_ids, text_indices, rng)
        positions_in_text = np.arange(len(token_ids)) - np.searchsorted(text_indices, text_indices)
        passage_indices = np.cumsum(positions_in_text % _PASSAGE_LENGTH == 0) - 1
        self._passage_lengths = np.bincount(passage_indices)
        shape = len(words), len(self._passage_lengths)
        self._incidence = sparse.csr_array((np.ones(len(token_ids)), (token_ids, passage_indices)), shape).sign()
        is_repeated = self._incidence.sum(1) > 1
        self._id_by_word = {words[word_id]: word_id for word_id in np.flatnonzero(is_repeated).tolist()}

    def is_significant(self, words: Sequence[str]) -> bool:
        """Return whether some of `words` occur together too often for chance. It tests each subset, so pass few."""
        word_ids = [self._id_by_word[word] for word in words if word in self._id_by_word]
        is_present = self._incidence[word_ids].toarray()
        absence_probabilities = self._fit_absence_probabilities(is_present.sum(1))
        for size in range(_MIN_WORD_COUNT, len(word_ids) + 1):
            set_count = math.comb(len(self._id_by_word), size)
            # If the texts as a whole look random, only Bonferroni's correction for all sets overrules that.
            threshold = _SIGNIFICANCE_LEVEL / set_count if self._is_random else set_count**_SEARCH_EXPONENT
            for rows in map(list, itertools.combinations(range(len(word_ids)), size)):
                if _compute_p_value(is_present[rows], absence_probabilities[rows]) < threshold:
                    return True
        return False

    def _fit_absence_probabilities(self, passage_counts: np.ndarray) -> np.ndarray:
        """Return the probability that each passage lacks each word, which `passage_counts` of the passages have."""
        rates = passage_counts / self._passage_lengths.sum()
        for _ in range(_FIT_ITERATION_COUNT):
            rates *= passage_counts / -np.expm1(-np.outer(rates, self._passage_lengths)).sum(1)
        return np.asarray(np.exp(-np.outer(rates, self._passage_lengths)))

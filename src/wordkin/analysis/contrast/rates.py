"""Word frequencies by group, and a test of their differences.

Words are bursty: the repetitions within one document are not independent evidence. All counts are therefore divided
by a dispersion factor, which is the ratio of their variance to that of a Poisson distribution.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import betainc

from wordkin.analysis.contrast.groups import Groups
from wordkin.analysis.contrast.inference import Z_95, Interval, compute_q_values

RATE_SCALE = 10_000  # a rate is the number of occurrences per this many tokens


def _sum_other_groups(values: np.ndarray) -> np.ndarray:
    """Return, for each group on the last axis, the sum of `values` over all other groups."""
    return np.asarray(values.sum(-1, keepdims=True) - values)


def _compute_dispersion(squared_residuals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the number of occurrences that are equivalent to one independent occurrence."""
    return np.asarray(np.maximum(1, squared_residuals / np.maximum(counts, 1)))


class WordRates:
    """The frequency of each word in each group. All matrices that it exposes are words by groups.

    Args:
        term_document_counts: A sparse matrix of counts, words by documents.
        document_lengths: The number of tokens in each document.
        groups: The group of each document.
        cluster_ids: For each document, an id from 0 that it shares with related documents of its group. By default
            all are independent.

    Attributes:
        document_counts: The number of documents in each group.
        counts: The number of occurrences.
        document_frequencies: The number of documents that contain the word.
        group_token_counts: The number of tokens in each group.
    """

    def __init__(
        self,
        term_document_counts: Any,
        document_lengths: np.ndarray,
        groups: Groups,
        cluster_ids: np.ndarray | None = None,
    ) -> None:
        membership = (groups.document_labels[:, None] == np.arange(len(groups.names))).astype(float)
        self.document_counts = membership.sum(0)
        self.counts = term_document_counts @ membership
        self.document_frequencies = term_document_counts.sign() @ membership
        self.group_token_counts = document_lengths @ membership
        if cluster_ids is not None:  # for the variance, a cluster is one document
            assignment = sparse.csr_array((np.ones(len(cluster_ids)), (np.arange(len(cluster_ids)), cluster_ids)))
            term_document_counts = term_document_counts @ assignment
            document_lengths = document_lengths @ assignment
            membership = np.sign(assignment.T @ membership)
        self._squared_count_sums = term_document_counts.power(2) @ membership
        self._count_length_sums = term_document_counts @ (membership * document_lengths[:, None])
        self._squared_length_sums = document_lengths**2 @ membership

    def _sum_squared_residuals(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the sum of (count - probability * length)² over each group's documents."""
        cross_term = 2 * probabilities * self._count_length_sums
        return np.asarray(self._squared_count_sums - cross_term + probabilities**2 * self._squared_length_sums)

    @cached_property
    def _group_squared_residuals(self) -> np.ndarray:
        """The squared residuals from each group's own frequency."""
        return self._sum_squared_residuals(self.counts / self.group_token_counts)

    def estimate_rate(self, word_id: int, group: int) -> Interval:
        """Return the rate with its Poisson score interval, widened by the dispersion."""
        count = self.counts[word_id, group]
        token_count = self.group_token_counts[group]
        dispersion = _compute_dispersion(self._group_squared_residuals[word_id, group], count)
        center = np.sqrt(count / dispersion + Z_95**2 / 4)
        low = RATE_SCALE * dispersion * (center - Z_95 / 2) ** 2 / token_count
        high = RATE_SCALE * dispersion * (center + Z_95 / 2) ** 2 / token_count
        return Interval(float(RATE_SCALE * count / token_count), float(low), float(high))

    def compute_rates(self) -> np.ndarray:
        return np.asarray(RATE_SCALE * self.counts / self.group_token_counts)

    def compute_rates_elsewhere(self) -> np.ndarray:
        """Return, for each group, the rate in all other groups together."""
        return np.asarray(RATE_SCALE * _sum_other_groups(self.counts) / _sum_other_groups(self.group_token_counts))

    def compute_p_values(self) -> np.ndarray:
        """Return the binomial probability that a group has at least its observed fraction of a word's occurrences."""
        total_token_count = self.group_token_counts.sum()
        token_fractions = self.group_token_counts / total_token_count
        total_counts = self.counts.sum(1, keepdims=True)
        other_counts = _sum_other_groups(self.counts)

        pooled_residuals = self._sum_squared_residuals(total_counts / total_token_count).sum(1, keepdims=True)
        pooled_dispersion = _compute_dispersion(pooled_residuals, total_counts)
        group_dispersion = _compute_dispersion(self._group_squared_residuals, self.counts)
        other_dispersion = _compute_dispersion(_sum_other_groups(self._group_squared_residuals), other_counts)
        # If the groups' documents differ in length, the dispersion of the smaller side dominates the noise.
        unpooled_dispersion = (1 - token_fractions) * group_dispersion + token_fractions * other_dispersion
        dispersion = np.maximum(pooled_dispersion, unpooled_dispersion)

        tail_probabilities = betainc(self.counts / dispersion, other_counts / dispersion + 1, token_fractions)
        return np.where(self.counts > 0, tail_probabilities, 1.0)

    def compute_q_values(self, min_document_frequency: int) -> np.ndarray:
        """Return the q-values of overuse. A word in fewer than `min_document_frequency` documents gets 1."""
        is_tested = self.document_frequencies.sum(1) >= min_document_frequency
        p_values = self.compute_p_values()[is_tested]
        q_values = np.ones(self.counts.shape)
        q_values[is_tested] = compute_q_values(p_values.ravel()).reshape(p_values.shape)
        return q_values

"""Confidence intervals and the false discovery rate, for both the test of usage and the test of frequency."""

from typing import NamedTuple

import numpy as np

Z_95 = 1.959964  # standard errors on each side of a 95% interval


class Interval(NamedTuple):
    """An estimate with the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float


def compute_q_values(p_values: np.ndarray) -> np.ndarray:
    """Return the lowest false discovery rate at which each test is significant (Benjamini and Hochberg 1995).

    `scipy.stats` has this too, but importing it takes as long as all permutations for a million words of text.
    """
    test_count = len(p_values)
    descending_order = np.argsort(-p_values)
    ranks = np.arange(test_count, 0, -1)
    q_values = np.empty(test_count)
    q_values[descending_order] = np.minimum.accumulate(p_values[descending_order] * test_count / ranks)
    return q_values

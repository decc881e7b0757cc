"""Shares with their intervals, and permutation tests of whether complaints go with ratings, dates or groups."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.analysis.aspects.columns import NO_CATEGORY, bin_by_quantile
from wordkin.analysis.contrast.inference import Z_95, Interval

FALSE_DISCOVERY_RATE = 0.05  # among all tests of one analysis
_PERMUTATION_COUNT = 9999
_MAX_BIN_COUNT = 20  # of ratings; the time of a test grows with it
_STRATUM_LENGTH_RATIO = 1.4  # of the longest review of a stratum to its shortest
_MIN_STRATUM_LENGTH = 20  # tokens; all shorter reviews form one stratum
_MIN_EVENT_COUNT = 5  # distinct reviews, with and without a complaint


class Association(NamedTuple):
    """The outcome of one test. `direction` is 1 if the marked reviews have higher values, and -1 if lower."""

    p_value: float
    direction: int = 0


def estimate_share(is_marked: np.ndarray, cluster_ids: np.ndarray) -> Interval:
    """Return the fraction of marked reviews with Wilson's interval, widened where duplicates inflate the count."""
    share = float(is_marked.mean())
    variance = np.square(np.bincount(cluster_ids, is_marked - share)).sum() / len(is_marked) ** 2
    count = min(share * (1 - share) / variance, len(is_marked)) if variance else len(np.unique(cluster_ids))
    center = share + Z_95**2 / (2 * count)
    radius = Z_95 * np.sqrt(share * (1 - share) / count + Z_95**2 / (4 * count**2))
    low, high = np.array([center - radius, center + radius]) / (1 + Z_95**2 / count)
    return Interval(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def _permute_marks(is_marked: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the size of each category, and its excess of marks as observed (row 0) and in each permutation.

    Returns None if there are too few marks to test.
    """
    has_label = labels != NO_CATEGORY
    sizes = np.bincount(labels[has_label])
    observed = np.bincount(labels[has_label & is_marked], minlength=len(sizes))
    if min(observed.sum(), sizes.sum() - observed.sum()) < _MIN_EVENT_COUNT:
        return None
    permuted = np.random.default_rng(0).multivariate_hypergeometric(sizes, int(observed.sum()), _PERMUTATION_COUNT)
    return sizes, np.vstack([observed, permuted]) - sizes * observed.sum() / sizes.sum()


def _compute_p_value(statistics: np.ndarray) -> float:
    return float(np.mean(statistics >= statistics[0] - 1e-9))


def run_rating_test(is_marked: np.ndarray, values: np.ndarray) -> Association:
    """Test whether the marked reviews have higher or lower `values` than the others, by their ranks. NaN is unknown."""
    if np.isnan(values).all() or (counts := _permute_marks(is_marked, bin_by_quantile(values, _MAX_BIN_COUNT))) is None:
        return Association(1.0)
    sizes, excesses = counts
    statistics = excesses @ ((np.cumsum(sizes) - sizes / 2) / sizes.sum())
    return Association(_compute_p_value(np.abs(statistics)), int(np.sign(statistics[0])))


def run_trend_test(is_marked: np.ndarray, days: np.ndarray, lengths: np.ndarray) -> Association:
    """Test whether the marked reviews are later or earlier than others of the same length (Mantel 1963).

    Where reviews get shorter over the years, they mention everything less, which is no trend of any one aspect.
    """
    is_dated = ~np.isnan(days)
    marks = is_marked[is_dated]
    if min(marks.sum(), (~marks).sum()) < _MIN_EVENT_COUNT:
        return Association(1.0)
    log_lengths = np.log(np.maximum(lengths[is_dated], _MIN_STRATUM_LENGTH)) / math.log(_STRATUM_LENGTH_RATIO)
    strata = np.unique_inverse(log_lengths.astype(int)).inverse_indices
    sizes = np.bincount(strata)
    sorted_days = np.sort(days[is_dated])
    ranks = np.searchsorted(sorted_days, days[is_dated]) + np.searchsorted(sorted_days, days[is_dated], "right")
    mark_residuals, rank_residuals = (x - (np.bincount(strata, x) / sizes)[strata] for x in (marks, ranks))
    variances = np.bincount(strata, mark_residuals**2) * np.bincount(strata, rank_residuals**2)
    variance = (variances / np.maximum(sizes - 1, 1)).sum()
    statistic = mark_residuals @ rank_residuals
    if statistic * (ranks[marks].mean() - ranks.mean()) <= 0 or not variance:  # the plain shares must agree
        return Association(1.0)
    return Association(math.erfc(abs(statistic) / math.sqrt(2 * variance)), int(np.sign(statistic)))


def run_group_test(is_marked: np.ndarray, labels: np.ndarray) -> Association:
    """Test whether the share of marked reviews differs between groups, by the chi-squared statistic."""
    if (counts := _permute_marks(is_marked, labels)) is None:
        return Association(1.0)
    sizes, excesses = counts
    return Association(_compute_p_value(np.square(excesses) @ (1 / np.maximum(sizes, 1))))

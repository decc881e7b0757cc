"""Intervals and tests, against SciPy and on data with nothing to find."""

import numpy as np
import pytest
from scipy import stats

from wordkin.analysis.aspects.inference import estimate_share, run_group_test, run_rating_test, run_trend_test


def test_share_interval_is_wilsons():
    expected = stats.binomtest(13, 200).proportion_ci(method="wilson")
    assert estimate_share(np.arange(200) < 13, np.arange(200)) == pytest.approx((0.065, *expected))


def test_share_interval_does_not_narrow_with_duplicates():
    is_marked = np.arange(200) < 13
    expected = estimate_share(is_marked, np.arange(200))
    assert estimate_share(is_marked.repeat(5), np.arange(200).repeat(5)) == pytest.approx(expected)


def test_rating_test_matches_mann_whitney():
    rng = np.random.default_rng(0)
    ratings = rng.integers(1, 6, 600).astype(float)
    is_marked = rng.random(600) < 0.25 - 0.015 * ratings
    expected = stats.mannwhitneyu(ratings[is_marked], ratings[~is_marked]).pvalue
    assert run_rating_test(is_marked, ratings).p_value == pytest.approx(expected, abs=0.02)


def test_group_test_matches_chi_squared():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 4, 2000)
    is_marked = rng.random(2000) < 0.2 + 0.01 * labels
    expected = stats.chi2_contingency(stats.contingency.crosstab(labels, is_marked).count).pvalue
    assert run_group_test(is_marked, labels).p_value == pytest.approx(expected, abs=0.02)


def test_trend_test_keeps_its_rate_while_reviews_get_shorter():
    rng = np.random.default_rng(0)
    days = np.arange(1500.0)
    p_values = []
    for _ in range(300):
        lengths = rng.exponential(100 - days / 30).round()
        p_values.append(run_trend_test(rng.random(1500) < lengths / 1000, days, lengths).p_value)
    assert np.mean(np.array(p_values) < 0.05) < 0.07

import numpy as np
import pytest
from scipy import sparse, stats

from wordkin.analysis.contrast.groups import Groups
from wordkin.analysis.contrast.rates import RATE_SCALE, WordRates

DISPERSED_WORD = 0
BURSTY_WORD = 1


@pytest.fixture
def rates():
    """Both words occur 12 times in the 20 documents of group 0, and 3 times in the 80 of group 1."""
    counts = np.zeros((2, 100))
    counts[DISPERSED_WORD, :12] = 1
    counts[BURSTY_WORD, 0] = 12
    counts[:, 90:93] = 1
    groups = Groups(["a", "b"], (np.arange(100) >= 20).astype(int))
    return WordRates(sparse.csr_array(counts), np.full(100, 50.0), groups)


def test_p_value_matches_binomial_test(rates):
    expected = stats.binomtest(12, 15, 0.2, "greater").pvalue
    assert rates.compute_p_values()[DISPERSED_WORD, 0] == pytest.approx(expected)


def test_burst_in_one_document_is_not_significant(rates):
    assert rates.compute_p_values()[BURSTY_WORD, 0] > 0.05


def test_rate_interval_matches_wilson_interval(rates):
    wilson = stats.binomtest(12, 1000).proportion_ci(method="wilson")
    expected = RATE_SCALE * 0.012, RATE_SCALE * wilson.low, RATE_SCALE * wilson.high
    assert rates.estimate_rate(DISPERSED_WORD, 0) == pytest.approx(expected, rel=0.01)


def test_burst_widens_the_rate_interval(rates):
    assert rates.estimate_rate(BURSTY_WORD, 0).high > 2 * rates.estimate_rate(DISPERSED_WORD, 0).high

import numpy as np
import pytest
from scipy import stats

from wordkin.analysis.contrast.inference import compute_q_values


@pytest.mark.parametrize("test_count", [1, 2, 50, 5000])
def test_q_values_match_scipy(test_count):
    for seed in range(5):
        p_values = (np.random.default_rng(seed).random(test_count) ** 3).round(3)  # rounding makes ties
        np.testing.assert_allclose(compute_q_values(p_values), stats.false_discovery_control(p_values))

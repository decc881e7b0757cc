import numpy as np
import pytest

from wordkin.analysis.contrast.distance import SampleMoments, estimate_distance


@pytest.mark.parametrize("angle", [0, 0.8, np.pi / 2])
def test_distance_intervals_are_calibrated(angle):
    rng = np.random.default_rng(0)
    means = np.zeros((2, 32))
    means[:, :2] = [1, 0], [np.cos(angle), np.sin(angle)]
    expected = 1 - np.cos(angle)

    def draw_sample(mean, sample_size):
        return SampleMoments.from_vectors(mean + 0.4 * rng.standard_normal((sample_size, 32)))

    intervals = [estimate_distance(draw_sample(means[0], 30), draw_sample(means[1], 90)) for _ in range(300)]
    assert np.mean([interval.low <= expected <= interval.high for interval in intervals]) > 0.93
    assert np.mean([interval.value for interval in intervals]) == pytest.approx(expected, abs=0.03)
    assert np.mean([interval.high - interval.low for interval in intervals]) < 0.7

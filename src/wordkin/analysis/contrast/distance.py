"""The effect size of a contrast: the distance between the means of two samples of vectors."""

from typing import NamedTuple, Self

import numpy as np

from wordkin.analysis.contrast.inference import Z_95, Interval

_MAX_DISTANCE = 2.0  # between opposite vectors


class SampleMoments(NamedTuple):
    """The mean of a sample of vectors, and their deviations from it."""

    mean: np.ndarray
    deviations: np.ndarray
    squared_deviations: np.ndarray  # the squared norm of each row of `deviations`

    @classmethod
    def from_vectors(cls, vectors: np.ndarray) -> Self:
        mean = vectors.mean(0)
        deviations = vectors - mean
        return cls(mean, deviations, np.einsum("ij,ij->i", deviations, deviations))

    @property
    def mean_variance(self) -> float:
        """The total sampling variance of the mean, which is the bias of its squared norm."""
        sample_size = len(self.deviations)
        return float(self.squared_deviations.sum()) / (sample_size * (sample_size - 1))

    def compute_jackknife_variance(self, mean_difference: np.ndarray) -> float:
        """Return this sample's contribution to the variance of the squared norm of `mean_difference`.

        Each vector is projected onto the difference as it would be without that vector.
        """
        sample_size = len(self.deviations)
        influences = self.deviations @ mean_difference - self.squared_deviations / (sample_size - 1)
        return float(4 * influences.var(ddof=1) / sample_size)


def estimate_distance(first: SampleMoments, second: SampleMoments) -> Interval:
    """Estimate |a - b|² / (|a|² + |b|²) for the true means a and b, corrected for the bias from sampling noise.

    For means of equal norm, this is 1 minus their cosine: 0 for the same usage, and 1 for unrelated usage.
    """
    difference = first.mean - second.mean
    bias = first.mean_variance + second.mean_variance
    squared_distance = difference @ difference - bias
    variance = first.compute_jackknife_variance(difference) + second.compute_jackknife_variance(-difference)
    margin = Z_95 * np.sqrt(variance)

    # The denominator has the same bias. Each bound uses the denominator that makes the interval wider.
    raw_denominator = max(first.mean @ first.mean + second.mean @ second.mean, 1e-30)
    corrected_denominator = max(raw_denominator - bias, 1e-6 * raw_denominator)
    value = squared_distance / corrected_denominator
    low = (squared_distance - margin) / raw_denominator
    high = (squared_distance + margin) / corrected_denominator
    return Interval(*np.clip((value, low, high), 0, _MAX_DISTANCE).tolist())

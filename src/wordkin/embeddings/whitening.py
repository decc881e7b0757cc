"""Partial whitening, which scales down the high-variance directions that would otherwise dominate cosines."""

from typing import Literal

import numpy as np

_EPSILON = 1e-30  # guards against a covariance matrix of zeros


def compute_sqrt_weights(counts: np.ndarray) -> np.ndarray:
    """Return float32 word weights that sum to 1 and are proportional to the square roots of `counts`.

    Rare words would dominate a mean with uniform weights, and frequent words one weighted by the counts.
    """
    roots = np.sqrt(counts)
    return (roots / roots.sum()).astype(np.float32)


def compute_weighted_covariance(centered_vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the covariance matrix of centered rows, with a weight for each row."""
    return (centered_vectors.T * weights) @ centered_vectors


def compute_whitening_matrix(
    covariance: np.ndarray,
    *,
    power: float,
    variance_floor: float,
    relative_to: Literal["mean", "max"],
    kind: Literal["pca", "zca"],
) -> np.ndarray:
    """Return the matrix W for which `vectors @ W` scales each principal axis by its variance to the power `-power`.

    Args:
        covariance: The covariance matrix of the vectors.
        power: The strength, from 0 for no whitening to 0.5 for full whitening.
        variance_floor: Lower variances are raised to this value, so that noise is not amplified.
        relative_to: Whether `variance_floor` is a fraction of the mean variance or of the largest. With "mean", an
            axis of mean variance keeps its scale.
        kind: "pca" leaves the result in the basis of the principal axes, and "zca" rotates it back.
    """
    variances, axes = np.linalg.eigh(covariance)
    if relative_to == "mean":
        variances = np.maximum(variances / max(variances.mean(), _EPSILON), variance_floor)
    else:
        variances = np.maximum(variances, variance_floor * variances.max() + _EPSILON)
    scaled_axes = axes * variances**-power
    return scaled_axes @ axes.T if kind == "zca" else scaled_axes

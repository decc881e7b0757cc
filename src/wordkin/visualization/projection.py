"""Projection of unit vectors to two dimensions, by PCA or t-SNE (van der Maaten and Hinton 2008).

The repulsion of t-SNE is summed exactly, over all pairs. For as many points as a map can show, that is faster than
the approximations in scikit-learn and other libraries.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.similarity import find_row_neighbors
lazy from wordkin.visualization.tsne_kernel import ForceKernel

_STEP_COUNT = 300  # twice as many steps preserve no more neighbors
_MAX_PERPLEXITY = 30  # the conventional value; small inputs use a third of the point count
_BISECTION_STEP_SIZES = 8 / 2 ** np.arange(16)  # in the search for each point's log precision
_MOMENTUM = 0.8
_MAX_STEP_LENGTH = 5  # so that no update ejects a point from its cluster
# A coordinate's gain grows while its gradient keeps the same sign, and decays otherwise (Jacobs 1988).
_GAIN_INCREMENT = 0.2
_GAIN_DECAY = 0.8
_MIN_GAIN = 0.01
# Attraction is exaggerated at first, which forms the clusters, and decreases linearly over the early steps.
_EARLY_STEP_COUNT = 180
_INITIAL_EXAGGERATION = 3.0
_FINAL_EXAGGERATION = 0.92  # slightly below 1, so that a few tight clusters stay wide enough to label and not collinear
_MIN_STANDARD_DEVIATION = 0.1  # of the layout along any axis; well below the length scale of the forces, which is 1
_INITIAL_NOISE_SCALE = 0.1  # relative to the standard deviation of the first principal component
_MIN_POINTS_FOR_TSNE = 5  # PCA represents fewer points almost exactly
_MIN_POINTS_FOR_KERNEL = 150  # NumPy finishes fewer points in less time than importing Numba takes
_MIN_POINTS_FOR_THREADS = 1000  # with fewer points, waking a thread costs more than it saves


class AffinityMatrix(NamedTuple):
    """The joint probabilities P of t-SNE, in CSR format. The matrix is symmetric and sums to 1."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    def to_dense(self) -> np.ndarray:
        point_count = len(self.indptr) - 1
        row_indices = np.arange(point_count).repeat(np.diff(self.indptr).astype(int))
        matrix = np.zeros((point_count, point_count))
        matrix[row_indices, self.indices] = self.values
        return matrix


class Forces(NamedTuple):
    """The terms of t-SNE's gradient for each point i, with d = y_i - y_j and w = 1 / (1 + |d|^2).

    Attributes:
        attraction: The sum over j of P_ij * w * d.
        repulsion: The sum over j of w^2 * d, not yet normalized.
        weight_sums: The sum of w over all j other than i.
    """

    attraction: np.ndarray
    repulsion: np.ndarray
    weight_sums: np.ndarray


def project_pca(vectors: np.ndarray) -> np.ndarray:
    """Return each vector's coordinates on the first two principal components, as an array of shape (n, 2)."""
    centered = (vectors - vectors.mean(axis=0)).astype(np.float64)
    _, eigenvectors = np.linalg.eigh(centered.T @ centered)
    components = eigenvectors[:, ::-1][:, :2]  # `eigh` sorts by ascending eigenvalue
    points = np.zeros((len(vectors), 2))
    points[:, : components.shape[1]] = centered @ components
    # The sign of a component is arbitrary, so make its most extreme coordinate positive.
    signs = np.where(points.max(axis=0) >= -points.min(axis=0), 1, -1)
    return points * signs


def _compute_conditional_probabilities(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """Return a softmax of each row of `-distances`, with a precision found by bisection to reach `perplexity`."""
    target_entropy = np.log(perplexity)
    log_precisions = np.zeros((len(distances), 1), np.float32)
    for step_size in _BISECTION_STEP_SIZES:
        probabilities = np.exp(-distances * np.exp(log_precisions))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        entropies = -(probabilities * np.log(probabilities + 1e-30)).sum(axis=1, keepdims=True)
        log_precisions += np.where(entropies > target_entropy, step_size, -step_size).astype(np.float32)
    return probabilities


def compute_affinities(unit_vectors: np.ndarray, perplexity: float) -> AffinityMatrix:
    """Return the joint probabilities of each vector and its `3 * perplexity` nearest neighbors."""
    point_count = len(unit_vectors)
    neighbor_indices, cosines = find_row_neighbors(unit_vectors, int(3 * perplexity) + 1)
    distances = cosines[:, :1] - cosines  # relative to the nearest neighbor, so that the softmax cannot underflow
    probabilities = _compute_conditional_probabilities(distances, perplexity)

    # Add the matrix to its transpose, by summing the entries that have the same flat index.
    rows = np.arange(point_count).repeat(neighbor_indices.shape[1])
    columns = neighbor_indices.ravel()
    flat_indices = np.concatenate([rows * point_count + columns, columns * point_count + rows])
    unique_indices, inverse = np.unique(flat_indices, return_inverse=True)
    values = np.bincount(inverse, weights=np.tile(probabilities.ravel(), 2)) / (2 * point_count)
    indptr = np.searchsorted(unique_indices, np.arange(point_count + 1) * point_count)
    indices = unique_indices % point_count
    return AffinityMatrix(indptr.astype(np.uint64), indices.astype(np.uint32), values.astype(np.float32))


def _sum_weighted_differences(weights: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return, for each i, the sum over j of `weights[i, j] * (points[i] - points[j])`."""
    return weights.sum(axis=1, keepdims=True) * points - weights @ points


def _compute_dense_forces(affinities: np.ndarray, points: np.ndarray) -> Forces:
    xs, ys = points.T
    dx = xs[:, None] - xs
    dy = ys[:, None] - ys
    weights = 1 / (1 + dx**2 + dy**2)
    return Forces(
        attraction=_sum_weighted_differences(affinities * weights, points),
        repulsion=_sum_weighted_differences(weights**2, points),
        weight_sums=weights.sum(axis=1) - 1,  # excludes the weight of each point with itself
    )


def _build_force_function(unit_vectors: np.ndarray, pool: ThreadPool) -> Callable[[np.ndarray], Forces]:
    """Return a function from a layout to its forces. It uses NumPy for few points, and the kernel for many."""
    point_count = len(unit_vectors)
    affinities = compute_affinities(unit_vectors, perplexity=min(_MAX_PERPLEXITY, point_count / 3))
    if point_count < _MIN_POINTS_FOR_KERNEL:
        return partial(_compute_dense_forces, affinities.to_dense())
    kernel = ForceKernel(affinities.indptr, affinities.indices, affinities.values, pool)
    return lambda points: Forces(*kernel.compute_forces(points))


def _enforce_min_variance(points: np.ndarray) -> np.ndarray:
    """Center the layout, and scale each principal axis up to at least `_MIN_STANDARD_DEVIATION`.

    If the vectors have little structure, the exaggerated attraction exceeds the repulsion everywhere. It would
    collapse the layout to a line or a point, from which gradient descent does not recover.
    """
    centered = points - points.mean(axis=0)
    variances, principal_axes = np.linalg.eigh(centered.T @ centered / len(points))
    standard_deviations = np.sqrt(np.maximum(variances, 1e-30))
    scales = np.maximum(1, _MIN_STANDARD_DEVIATION / standard_deviations)
    return centered @ (principal_axes * scales) @ principal_axes.T


def _initialize_layout(unit_vectors: np.ndarray, seed: int) -> np.ndarray:
    """Return the PCA layout, which preserves global structure, plus noise that separates identical vectors."""
    points = project_pca(unit_vectors)
    standardized = points / (points[:, 0].std() or 1)
    noise = np.random.default_rng(seed).standard_normal(points.shape)
    return _MIN_STANDARD_DEVIATION * (standardized + _INITIAL_NOISE_SCALE * noise)


def _clip_step_lengths(steps: np.ndarray) -> np.ndarray:
    lengths = np.hypot(steps[:, 0], steps[:, 1])
    scales = _MAX_STEP_LENGTH / np.maximum(lengths, _MAX_STEP_LENGTH)
    return steps * scales[:, None]


def project_tsne(unit_vectors: np.ndarray, seed: int) -> np.ndarray:
    """Return a t-SNE layout of shape (n, 2), rotated so that x is the direction of greatest variance."""
    point_count = len(unit_vectors)
    if point_count < _MIN_POINTS_FOR_TSNE:
        return project_pca(unit_vectors)
    points = _initialize_layout(unit_vectors, seed)
    velocity = np.zeros_like(points)
    gains = np.ones_like(points)
    exaggerations = np.interp(range(_STEP_COUNT), [0, _EARLY_STEP_COUNT], [_INITIAL_EXAGGERATION, _FINAL_EXAGGERATION])
    thread_count = 1 if point_count < _MIN_POINTS_FOR_THREADS else None
    with ThreadPool(thread_count) as pool:
        compute_forces = _build_force_function(unit_vectors, pool)
        for step, exaggeration in enumerate(exaggerations):
            if step < _EARLY_STEP_COUNT:
                points = _enforce_min_variance(points)
            forces = compute_forces(points)
            normalizer = np.maximum(forces.weight_sums.sum(), 1e-12)
            gradient = exaggeration * forces.attraction - forces.repulsion / normalizer
            is_descending = gradient * velocity < 0
            gains = np.where(is_descending, gains + _GAIN_INCREMENT, np.maximum(gains * _GAIN_DECAY, _MIN_GAIN))
            learning_rate = point_count / max(exaggeration, 2)
            velocity = _MOMENTUM * velocity - learning_rate * gains * gradient
            points += _clip_step_lengths(velocity)
    return project_pca(points)

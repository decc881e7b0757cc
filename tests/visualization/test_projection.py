"""t-SNE, compared with scikit-learn's. WORDKIN_FULL_GRID=1 runs five seeds at every size, which takes minutes."""

import itertools
import os

import numpy as np
import pytest
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.similarity import normalize_rows
from wordkin.visualization import projection
from wordkin.visualization.projection import compute_affinities, project_pca, project_tsne

NEIGHBOR_COUNT = 10


def make_clustered_vectors(count, rng):
    """Return overlapping Gaussian clusters of about 25 vectors each."""
    centers = rng.standard_normal((max(3, count // 25), 32))
    return centers[np.arange(count) % len(centers)] + rng.standard_normal((count, 32))


def make_noise_vectors(count, rng):
    """Return Gaussian noise with a larger variance in one direction, like the vectors of a corpus that is too small."""
    vectors = rng.standard_normal((count, 64))
    vectors[:, 0] *= 2
    return vectors


GENERATORS = [make_clustered_vectors, make_noise_vectors]
if os.environ.get("WORDKIN_FULL_GRID"):
    COMPARISON_CASES = list(itertools.product(GENERATORS, [20, 30, 50, 100, 200, 300, 500, 700, 1000, 2000], range(5)))
else:  # scikit-learn takes half a second for 20 points, and ten seconds for 2,000
    COMPARISON_CASES = [
        *itertools.product(GENERATORS, [20, 50], range(5)),
        *itertools.product(GENERATORS, [30, 100, 300], [1]),
        (make_noise_vectors, 2000, 2),
    ]


def find_nearest_neighbors(points):
    squared_norms = (points**2).sum(axis=1)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * points @ points.T
    np.fill_diagonal(squared_distances, np.inf)
    return np.argpartition(squared_distances, NEIGHBOR_COUNT)[:, :NEIGHBOR_COUNT]


def compute_neighbor_recall(unit_vectors, points):
    """Return the fraction of each vector's nearest neighbors that are also its nearest neighbors in the layout."""
    true_neighbors = find_nearest_neighbors(unit_vectors)
    layout_neighbors = find_nearest_neighbors(points.astype(np.float64))
    is_preserved = (true_neighbors[:, :, None] == layout_neighbors[:, None]).any(axis=2)
    return is_preserved.mean()


def compute_aspect_ratio(points):
    """Return the ratio of a layout's minor axis to its major axis: 0 for a line, and 1 for a disk."""
    major, minor = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return minor / major


def project_with_sklearn(unit_vectors, seed):
    perplexity = min(30, (len(unit_vectors) - 1) / 3)
    with threadpool_limits(1):  # its threads busy-wait, which is very slow on a loaded machine
        return TSNE(perplexity=perplexity, random_state=seed).fit_transform(unit_vectors)


@pytest.mark.parametrize(("make_vectors", "point_count", "seed"), COMPARISON_CASES)
def test_tsne_neighbor_recall_is_close_to_sklearn(make_vectors, point_count, seed):
    vectors = make_vectors(point_count, np.random.default_rng([point_count, seed]))
    unit_vectors = normalize_rows(vectors.astype(np.float32))
    points = project_tsne(unit_vectors, seed)
    sklearn_recall = compute_neighbor_recall(unit_vectors, project_with_sklearn(unit_vectors, seed))
    assert compute_neighbor_recall(unit_vectors, points) >= 0.9 * sklearn_recall
    assert compute_aspect_ratio(points) > 0.2


@pytest.mark.parametrize("point_count", [40, 700, 1000])
def test_tsne_does_not_collapse_with_dominant_direction(point_count):
    """After training on very little text, one direction encodes frequency and has most of the variance."""
    vectors = make_noise_vectors(point_count, np.random.default_rng(point_count))
    vectors[:, 0] *= 4
    unit_vectors = normalize_rows(vectors.astype(np.float32))
    points = project_tsne(unit_vectors, seed=1)
    pca_recall = compute_neighbor_recall(unit_vectors, project_pca(unit_vectors))
    assert compute_aspect_ratio(points) > 0.2
    assert compute_neighbor_recall(unit_vectors, points) > pca_recall


def test_enforce_min_variance_scales_only_collapsed_axis():
    collapsed = np.column_stack([np.linspace(-1, 1, 50), 1e-9 * np.cos(np.arange(50))]) + 7
    rescaled = projection._enforce_min_variance(collapsed)
    assert rescaled[:, 0] == pytest.approx(collapsed[:, 0] - 7, abs=0.02)
    assert compute_aspect_ratio(rescaled) > 0.1


def test_tsne_of_identical_vectors_is_finite():
    points = project_tsne(np.ones((30, 1), np.float32), seed=1)
    assert np.isfinite(points).all()


@pytest.mark.parametrize("use_kernel", [True, False])
def test_forces_match_reference_formula(use_kernel, monkeypatch):
    point_count = 37
    monkeypatch.setattr(projection, "_MIN_POINTS_FOR_KERNEL", point_count if use_kernel else point_count + 1)
    rng = np.random.default_rng(0)
    unit_vectors = normalize_rows(rng.standard_normal((point_count, 5)).astype(np.float32))
    affinities = compute_affinities(unit_vectors, perplexity=point_count / 3).to_dense()
    assert affinities.sum() == pytest.approx(1)
    assert (affinities == affinities.T).all()

    points = rng.standard_normal((point_count, 2))
    with ThreadPool() as pool:
        compute_forces = projection._build_force_function(unit_vectors, pool)
        forces = compute_forces(points)

    differences = points[:, None] - points
    weights = 1 / (1 + (differences**2).sum(axis=2)) - np.eye(point_count)
    expected_attraction = np.einsum("ij,ijk->ik", affinities * weights, differences)
    expected_repulsion = np.einsum("ij,ijk->ik", weights**2, differences)
    np.testing.assert_allclose(forces.attraction, expected_attraction, atol=1e-4)
    np.testing.assert_allclose(forces.repulsion, expected_repulsion, atol=1e-4)
    np.testing.assert_allclose(forces.weight_sums, weights.sum(axis=1), atol=1e-4)

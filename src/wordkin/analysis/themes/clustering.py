"""k-means on text vectors that are smoothed over their nearest neighbors, which averages out incidental words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
lazy from scipy.cluster.vq import kmeans

from wordkin.embeddings.similarity import find_nearest_rows, normalize_rows

_MAX_NEIGHBOR_COUNT = 20
# A cluster of the mean size spans at least this many neighborhoods. Larger ones would smooth small clusters away.
_MIN_NEIGHBORHOODS_PER_CLUSTER = 5
_KMEANS_RUN_COUNT = 10  # the run with the lowest distortion is used


def _find_neighbors(queries: np.ndarray, unit_vectors: np.ndarray, count: int) -> np.ndarray:
    """Return, for each query, the indices of its `count` nearest rows of `unit_vectors`."""
    inverse_norms = np.ones(len(unit_vectors), np.float32)
    return find_nearest_rows(queries, unit_vectors, inverse_norms, count)[0]


def _sum_over_neighbors(values: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    """Return `values[neighbors].sum(1)` without allocating the three-dimensional array."""
    sums = values[neighbors[:, 0]]
    for column in neighbors.T[1:]:
        sums += values[column]
    return sums


@dataclass(frozen=True)
class SmoothedKMeans:
    """Cluster centroids, with the sample of texts that they were fitted to."""

    mean: np.ndarray  # of the sample, which represents the subject that all its texts share
    centroids: np.ndarray
    sample_vectors: np.ndarray  # centered and normalized
    neighborhood_cosines: np.ndarray  # between the neighborhood of each sampled text and each centroid
    neighbor_count: int  # texts in a neighborhood

    @classmethod
    def fit(cls, vectors: np.ndarray, max_cluster_count: int, rng: np.random.Generator) -> Self:
        mean = vectors.mean(0)
        sample_vectors = normalize_rows(vectors - mean)
        neighborhood_size = len(sample_vectors) // (_MIN_NEIGHBORHOODS_PER_CLUSTER * max_cluster_count)
        neighbor_count = int(np.clip(neighborhood_size, 1, _MAX_NEIGHBOR_COUNT))
        neighbors = _find_neighbors(sample_vectors, sample_vectors, neighbor_count)
        smoothed_once = normalize_rows(_sum_over_neighbors(sample_vectors, neighbors))
        smoothed_twice = normalize_rows(_sum_over_neighbors(smoothed_once, neighbors))
        centroids, _ = kmeans(smoothed_twice, max_cluster_count, _KMEANS_RUN_COUNT, rng=rng)
        centroids = normalize_rows(centroids)
        return cls(mean, centroids, sample_vectors, smoothed_once @ centroids.T, neighbor_count)

    def compute_cosines(self, vectors: np.ndarray) -> np.ndarray:
        """Return the cosine of each text, without smoothing, with each centroid."""
        return normalize_rows(vectors - self.mean) @ self.centroids.T

    def predict_from_neighbors(self, vectors: np.ndarray) -> np.ndarray:
        """Return, for each text, the cluster that its nearest sampled texts are closest to."""
        queries = normalize_rows(vectors - self.mean)
        neighbors = _find_neighbors(queries, self.sample_vectors, self.neighbor_count)
        return _sum_over_neighbors(self.neighborhood_cosines, neighbors).argmax(1)

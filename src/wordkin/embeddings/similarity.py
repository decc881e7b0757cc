"""Cosine similarity and exact top-k search on matrices of row vectors, in bounded memory."""

from collections.abc import Collection

import numpy as np

from wordkin.common.errors import WordkinError

_QUERY_BATCH_SIZE = 1024
_MAX_BLOCK_SCORES = 1 << 21  # 8 MB of float32 for each block of queries by rows
_MIN_SAFE_NORM = 1e-15  # outside this range, the square of a norm underflows or overflows in float32
_MAX_SAFE_NORM = 1e15
_MIN_INVERTIBLE_NORM = 1e-38  # the inverse of a smaller norm overflows float32
_COSMUL_EPSILON = 1e-6  # gensim's guard against division by zero


def compute_inverse_norms(matrix: np.ndarray) -> np.ndarray:
    """Return 1 / norm of each row, and 0 for a row of zeros, whose cosine with any vector is then 0."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).astype(np.float64)
    is_safe = (norms > _MIN_SAFE_NORM) & (norms < _MAX_SAFE_NORM)
    if is_safe.all():  # the general case below would dominate the time of a single query
        return (1 / norms).astype(np.float32)
    extreme_rows = np.flatnonzero(~is_safe)
    with np.errstate(invalid="ignore"):
        norms[extreme_rows] = np.linalg.norm(matrix[extreme_rows].astype(np.float64), axis=1)
    if not np.isfinite(norms).all():
        row = np.flatnonzero(~np.isfinite(norms))[0]
        raise WordkinError(f"Row {row + 1:,} of the vectors contains NaN or infinity. Fix or remove it.")
    inverse_norms = np.divide(1, norms, out=np.zeros_like(norms), where=norms > _MIN_INVERTIBLE_NORM)
    return np.asarray(inverse_norms, np.float32)


def normalize_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to unit length. A row of zeros stays zero."""
    return np.asarray(matrix * compute_inverse_norms(matrix)[:, None])


def solve_procrustes(cross_covariance: np.ndarray) -> np.ndarray:
    """Given A^T B, return the orthogonal matrix R that minimizes the distance between A R and B."""
    left, _, right = np.linalg.svd(cross_covariance, full_matrices=False)
    return np.asarray(left @ right, np.float32)


def compute_cosines(unit_queries: np.ndarray, vectors: np.ndarray, inverse_norms: np.ndarray) -> np.ndarray:
    """Return the cosine of one unit vector, or of each of several, with each row of `vectors`."""
    return np.asarray((unit_queries @ vectors.T) * inverse_norms)


def compute_cosmul(terms: np.ndarray, signs: np.ndarray, vectors: np.ndarray, inverse_norms: np.ndarray) -> np.ndarray:
    """Return the 3CosMul score of each row (Levy and Goldberg 2014). As in gensim, `terms` are not normalized."""
    similarities = (1 + compute_cosines(terms, vectors, inverse_norms)) / 2
    positive_product = similarities[signs > 0].prod(0)
    negative_product = similarities[signs < 0].prod(0)
    return np.asarray(positive_product / (negative_product + _COSMUL_EPSILON))


def _estimate_top_k_threshold(scores: np.ndarray, k: int) -> np.ndarray:
    """Return a tight lower bound of the k-th highest score along the last axis.

    It partitions the maxima of groups of up to 64 scores, which is far cheaper than partitioning all scores. With at
    least 8 groups for each result, few groups hold two of the top k.
    """
    group_size = min(64, max(1, scores.shape[-1] // (8 * k)))
    group_count = scores.shape[-1] // group_size
    groups = scores[..., : group_size * group_count].reshape(*scores.shape[:-1], group_size, group_count)
    return np.partition(groups.max(-2), -k)[..., -k, None]


def select_top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the k highest scores, highest first. Ties go to the lower index."""
    k = min(k, len(scores))
    candidates = np.flatnonzero(scores >= _estimate_top_k_threshold(scores, k))
    order = np.argsort(-scores[candidates], kind="stable")
    return candidates[order[:k]]


def select_top_k_excluding(
    scores: np.ndarray, k: int, excluded_rows: Collection[int | None]
) -> list[tuple[int, float]]:
    """Return the k best rows that are not excluded, with their scores."""
    rows = select_top_k(scores, k + len(excluded_rows)).tolist()
    return [(row, float(scores[row])) for row in rows if row not in excluded_rows][:k]


def _select_top_k_per_query(query_indices: np.ndarray, scores: np.ndarray, query_count: int, k: int) -> np.ndarray:
    """Return the positions of each query's k best scores in a flat list of candidates, which has k or more for each."""
    order = np.lexsort((-scores, query_indices))
    starts = np.searchsorted(query_indices[order], np.arange(query_count))
    return np.asarray(order[starts[:, None] + np.arange(k)])


def select_top_k_per_row(scores: np.ndarray, k: int) -> np.ndarray:
    """Apply `select_top_k` to each row of a matrix."""
    k = min(k, scores.shape[1])
    is_candidate = scores >= _estimate_top_k_threshold(scores, k)
    rows, columns = np.divmod(np.flatnonzero(is_candidate), scores.shape[1])
    selected = _select_top_k_per_query(rows, scores[rows, columns], len(scores), k)
    return np.asarray(columns[selected])


def find_nearest_rows(
    queries: np.ndarray, matrix: np.ndarray, row_scales: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each query, the k rows with the highest `row_scales * (matrix @ query)`, and those scores."""
    k = min(k, len(matrix))
    rows = np.zeros((len(queries), k), np.int64)
    scores = np.zeros((len(queries), k), np.float32)
    for start in range(0, len(queries), _QUERY_BATCH_SIZE):
        batch = slice(start, start + _QUERY_BATCH_SIZE)
        rows[batch], scores[batch] = _find_nearest_for_batch(queries[batch], matrix, row_scales, k)
    return rows, scores


def _find_nearest_for_batch(
    queries: np.ndarray, matrix: np.ndarray, row_scales: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Scan the matrix in blocks. After the first block, only scores above a query's current k-th best are merged."""
    block_size = max(k, _MAX_BLOCK_SCORES // len(queries))
    best_rows = np.zeros((len(queries), 0), np.int64)
    best_scores = np.zeros((len(queries), 0), np.float32)
    for start in range(0, len(matrix), block_size):
        block_scores = queries @ matrix[start : start + block_size].T
        block_scores *= row_scales[start : start + block_size]
        if start == 0:
            is_candidate = block_scores >= _estimate_top_k_threshold(block_scores, k)
        else:
            is_candidate = block_scores > best_scores[:, -1:]
        new_queries, new_rows = np.divmod(np.flatnonzero(is_candidate), block_scores.shape[1])

        best_queries = np.arange(len(queries)).repeat(best_rows.shape[1])
        merged_queries = np.r_[best_queries, new_queries]
        merged_rows = np.r_[best_rows.ravel(), new_rows + start]
        merged_scores = np.r_[best_scores.ravel(), block_scores[new_queries, new_rows]]
        selected = _select_top_k_per_query(merged_queries, merged_scores, len(queries), k)
        best_rows = merged_rows[selected]
        best_scores = merged_scores[selected]
    return best_rows, best_scores


def find_row_neighbors(
    unit_vectors: np.ndarray, k: int, rows: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the k nearest other rows and their cosines, for the given `rows` or else for all."""
    if rows is None:
        rows = np.arange(len(unit_vectors))
    row_scales = np.ones(len(unit_vectors), np.float32)
    nearest_rows, scores = find_nearest_rows(unit_vectors[rows], unit_vectors, row_scales, k + 1)
    # Sorting moves the row itself to the last column, which is dropped.
    columns = np.argsort(nearest_rows == rows[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(nearest_rows, columns, 1), np.take_along_axis(scores, columns, 1)

import numpy as np
import pytest
from scipy import linalg, sparse

from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.svd import lanczos
from wordkin.training.svd.row_blocks import split_into_blocks

RANK = 20


def factorize_matrix(matrix, tolerance, thread_count=None):
    svd_input = lanczos.SvdInput(split_into_blocks(matrix), split_into_blocks(matrix.T.tocsr()))
    with ThreadPool(thread_count) as pool:
        return lanczos.compute_truncated_svd(svd_input, RANK, tolerance, seed=1, pool=pool)


@pytest.mark.parametrize("forces_restarts", [False, True])
def test_flat_spectrum_matches_the_dense_svd(forces_restarts, monkeypatch):
    if forces_restarts:
        monkeypatch.setattr(lanczos, "_get_basis_capacity", lambda row_count, rank: 160)
    matrix = sparse.random_array((900, 900), density=0.02, rng=0, dtype=np.float32, format="csr")
    vectors, values = factorize_matrix(matrix, tolerance=1e-6)

    expected_vectors, expected_values, _ = linalg.svd(matrix.toarray().astype(float))
    np.testing.assert_allclose(values, expected_values[:RANK], rtol=1e-5)
    np.testing.assert_allclose(np.abs(expected_vectors[:, :RANK].T @ vectors), np.eye(RANK), atol=2e-3)
    assert (vectors.max(axis=0) >= -vectors.min(axis=0)).all()


@pytest.mark.parametrize("tolerance", [1e-4, 0.03])
def test_large_matrix_meets_the_tolerance_with_any_thread_count(tolerance, monkeypatch):
    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 5)
    matrix = sparse.random_array((6001, 6001), density=0.002, rng=0, dtype=np.float32, format="csr")
    vectors, values = factorize_matrix(matrix, tolerance, thread_count=1)

    np.testing.assert_array_equal(vectors, factorize_matrix(matrix, tolerance, thread_count=5).left_vectors)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(RANK), atol=1e-5)
    residual_norms = np.linalg.norm(matrix @ (matrix.T @ vectors) - vectors * values**2, axis=0)
    assert (residual_norms < 1.1 * tolerance * values**2).all()

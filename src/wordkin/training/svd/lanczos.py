"""The truncated SVD of a sparse matrix A, by thick-restart block Lanczos iteration on A A^T.

Library solvers multiply by one vector at a time, on one core. This one multiplies by a block of 32 vectors, so each
read of an entry of A feeds two cache lines of SIMD arithmetic.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError, format_option
from wordkin.compute.blas import limit_blas_threads
from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import AlignedMatrix, make_zero_row, prefetch
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.svd.row_blocks import CsrRowBlock, count_rows
from wordkin.training.svd.tall_matrices import compute_gram_matrix, multiply_tall, orthogonalize_against, transpose_into

_BLOCK_WIDTH = 32  # vectors per Lanczos step
_MAX_RESTARTS = 50
_PREFETCH_DISTANCE = 24  # in entries of the sparse matrix
_RANK_TOLERANCE = 1e-5  # a singular value below this fraction of the largest is float32 rounding error
# A convergence test costs as much as a Lanczos step, so it runs less often until the residuals are within this
# multiple of the tolerance.
_NEAR_CONVERGENCE_RATIO = 2
# A matrix with few rows is cheap enough to solve to the full precision of float32.
_MAX_EXACT_ROW_COUNT = 5000
_EXACT_TOLERANCE = 1e-6


class SvdInput(NamedTuple):
    """A float32 sparse matrix and its transpose, so that products with both can be computed row by row."""

    blocks: list[CsrRowBlock]
    transposed_blocks: list[CsrRowBlock]


class TruncatedSvd(NamedTuple):
    left_vectors: np.ndarray  # the leading columns of U, in float32
    singular_values: np.ndarray  # in descending order, in float64


@jit_kernel
def _multiply_row_block(block: CsrRowBlock, dense: AlignedMatrix, product: AlignedMatrix) -> None:
    """Write `block @ dense` to the block's rows of `product`."""
    last_entry = np.uint64(len(block.indices) - 1)
    for row in range(len(block.indptr) - 1):
        row_sum = make_zero_row(dense)
        for entry in range(np.uint64(block.indptr[row]), np.uint64(block.indptr[row + 1])):
            prefetch(dense, block.indices[min(entry + np.uint64(_PREFETCH_DISTANCE), last_entry)])
            row_sum += dense[block.indices[entry]] * block.data[entry]
        product[block.first_row + row] = row_sum


class _SparseOperator:
    """Multiplies A^T or A A^T by at most `_BLOCK_WIDTH` columns. A result is valid until the next product."""

    def __init__(self, matrix: SvdInput, pool: ThreadPool) -> None:
        self.row_count = count_rows(matrix.blocks)
        self.column_count = count_rows(matrix.transposed_blocks)
        self._matrix = matrix
        self._pool = pool
        self._left_buffer = AlignedMatrix(self.row_count, _BLOCK_WIDTH)
        self._right_buffer = AlignedMatrix(self.column_count, _BLOCK_WIDTH)

    def _multiply_blocks(self, blocks: list[CsrRowBlock], dense: AlignedMatrix, product: AlignedMatrix) -> None:
        self._pool.map_eager(lambda block: _multiply_row_block(block, dense, product), blocks)

    def apply_transpose(self, vectors: np.ndarray) -> np.ndarray:
        """Return `A.T @ vectors`."""
        width = vectors.shape[1]
        self._left_buffer.values[:, :width] = vectors
        self._multiply_blocks(self._matrix.transposed_blocks, self._left_buffer, self._right_buffer)
        return self._right_buffer.values[:, :width]

    def apply_gram(self, vectors: np.ndarray) -> np.ndarray:
        """Return `A @ A.T @ vectors`."""
        self.apply_transpose(vectors)
        self._multiply_blocks(self._matrix.blocks, self._right_buffer, self._left_buffer)
        return self._left_buffer.values[:, : vectors.shape[1]]


def _get_basis_capacity(row_count: int, rank: int) -> int:
    """Return the number of Lanczos vectors that are stored before the iteration restarts."""
    return min(row_count, 3 * rank + 12 * _BLOCK_WIDTH)


def estimate_svd_memory(row_count: int, rank: int) -> int:
    """Return the bytes needed for the Lanczos basis and for three float32 matrices of singular vectors."""
    return 4 * row_count * (_get_basis_capacity(row_count, rank) + 3 * rank)


def _compute_eigenpairs(symmetric: np.ndarray, triangle: Literal["L", "U"] = "L") -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues in descending order, and the eigenvectors as columns."""
    eigenvalues, eigenvectors = np.linalg.eigh(symmetric, triangle)
    return eigenvalues[::-1], eigenvectors[:, ::-1]


def _build_next_block(
    residual: np.ndarray, gram: np.ndarray, basis: np.ndarray, rng: np.random.Generator, pool: ThreadPool
) -> np.ndarray:
    """Return orthonormal columns that span `residual` and are orthogonal to the rows of `basis`.

    `gram` is the Gram matrix of `residual`. If that is rank-deficient, random columns complete the block.
    """
    row_count = len(residual)
    width = min(_BLOCK_WIDTH, row_count - len(basis))
    block = residual
    while True:
        eigenvalues, eigenvectors = _compute_eigenpairs(gram)
        eigenvalues = eigenvalues[:width]
        eigenvectors = eigenvectors[:, :width]
        is_significant = eigenvalues > max(eigenvalues[0] * 1e-13, 1e-30)
        block = multiply_tall(block, eigenvectors[:, is_significant] / np.sqrt(eigenvalues[is_significant]), pool)
        if missing_count := width - block.shape[1]:
            random_columns = rng.standard_normal((row_count, missing_count), np.float32) / np.float32(row_count**0.5)
            block = np.hstack([block, random_columns])

        orthogonalize_against(basis, block, pool)
        gram = compute_gram_matrix(block, pool)
        # If a direction lost much of its norm, the rounding error along the basis is significant: repeat.
        if np.linalg.eigvalsh(gram)[0] > 0.5:
            return multiply_tall(block, np.linalg.inv(np.linalg.cholesky(gram)).T, pool)


def _compute_residual_ratio(
    ritz_values: np.ndarray, last_block_coordinates: np.ndarray, residual_gram: np.ndarray, tolerance: float
) -> float:
    """Return the largest ratio of a Ritz pair's residual norm to its allowed value. At most 1 means convergence.

    Args:
        ritz_values: The approximate eigenvalues, in descending order.
        last_block_coordinates: For each Ritz vector, a column of its coordinates in the newest block of the basis.
        residual_gram: The Gram matrix of the residual block.
        tolerance: The allowed residual norm as a fraction of the eigenvalue.
    """
    squared_norms = np.einsum("ik,ij,jk->k", last_block_coordinates, residual_gram, last_block_coordinates)
    allowed_norms = tolerance * ritz_values + 1e-9 * ritz_values[0] + 1e-300
    return float(np.max(np.sqrt(np.abs(squared_norms)) / allowed_norms))


def _find_leading_eigenvectors(
    apply_operator: Callable[[np.ndarray], np.ndarray],
    row_count: int,
    rank: int,
    tolerance: float,
    seed: int,
    pool: ThreadPool,
) -> np.ndarray:
    """Return the `rank` leading eigenvectors of a positive semi-definite operator, as columns.

    Each has a residual norm of at most `tolerance` times its eigenvalue. `apply_operator` may reuse its output buffer.
    """
    rng = np.random.default_rng(seed)
    capacity = _get_basis_capacity(row_count, rank)
    basis = np.empty((capacity, row_count), np.float32)  # a Lanczos vector per row
    projection = np.zeros((capacity, capacity))  # the upper triangle of the operator in that basis

    # Raw counts have a few huge eigenvalues. Two power iterations isolate their eigenvectors in separate columns;
    # otherwise their float32 rounding error would exceed the small eigenvalues.
    residual = rng.standard_normal((row_count, min(_BLOCK_WIDTH, row_count)), np.float32)
    gram = compute_gram_matrix(residual, pool)
    for _ in range(2):
        residual = apply_operator(_build_next_block(residual, gram, basis[:0], rng, pool))
        gram = compute_gram_matrix(residual, pool)

    basis_size = 0
    next_test_size = 2 * rank  # the basis size at which convergence is next tested
    restart_size = rank + _BLOCK_WIDTH  # the Ritz vectors that a restart retains
    restart_count = 0
    while restart_count <= _MAX_RESTARTS:
        block = _build_next_block(residual, gram, basis[:basis_size], rng, pool)
        new_rows = slice(basis_size, basis_size + block.shape[1])
        basis_size = new_rows.stop
        transpose_into(basis[new_rows], block, pool)
        residual = apply_operator(block)

        # In exact arithmetic the product overlaps only the last two blocks, and `_build_next_block` removes the
        # rounding error along the others. Directly after a restart it overlaps all the retained vectors.
        follows_restart = restart_count > 0 and new_rows.start == restart_size
        first_coupled_row = 0 if follows_restart else max(0, new_rows.start - _BLOCK_WIDTH)
        coupled_rows = slice(first_coupled_row, basis_size)
        projection[coupled_rows, new_rows] = orthogonalize_against(basis[coupled_rows], residual, pool)
        gram = compute_gram_matrix(residual, pool)

        spans_space = basis_size == row_count
        needs_restart = basis_size + _BLOCK_WIDTH > capacity and capacity < row_count
        if basis_size < next_test_size and not spans_space and not needs_restart:
            continue

        ritz_values, coordinates = _compute_eigenpairs(projection[:basis_size, :basis_size], "U")
        residual_ratio = _compute_residual_ratio(ritz_values[:rank], coordinates[new_rows, :rank], gram, tolerance)
        if spans_space or residual_ratio <= 1:
            return multiply_tall(basis[:basis_size].T, coordinates[:, :rank], pool)

        if needs_restart:
            ritz_vectors = multiply_tall(basis[:basis_size].T, coordinates[:, :restart_size], pool)
            transpose_into(basis[:restart_size], ritz_vectors, pool)
            del ritz_vectors
            projection[:] = 0
            projection[:restart_size, :restart_size] = np.diag(ritz_values[:restart_size])
            basis_size = next_test_size = restart_size
            restart_count += 1
        else:
            growth_percent = 110 if residual_ratio < _NEAR_CONVERGENCE_RATIO else 130
            next_test_size = basis_size * growth_percent // 100

    raise WordkinError(
        f"The SVD did not converge for {format_option('dim', rank)}. "
        f"Try another {format_option('dim')} or {format_option('seed')}."
    )


@limit_blas_threads()
def compute_truncated_svd(matrix: SvdInput, rank: int, tolerance: float, seed: int, pool: ThreadPool) -> TruncatedSvd:
    """Return the leading left singular vectors and the singular values of a sparse matrix.

    Args:
        matrix: The matrix to factorize.
        rank: The number of singular vectors. Fewer are returned if the matrix has a lower rank.
        tolerance: The allowed residual norm as a fraction of each squared singular value. A small matrix is solved to
            full precision regardless.
        seed: The seed of the random starting block.
        pool: The threads to use. Their number does not affect the result.

    Raises:
        WordkinError: The iteration did not converge.
    """
    operator = _SparseOperator(matrix, pool)
    row_count = operator.row_count
    if row_count <= _MAX_EXACT_ROW_COUNT:
        tolerance = _EXACT_TOLERANCE
    left = _find_leading_eigenvectors(operator.apply_gram, row_count, min(rank, row_count), tolerance, seed, pool)

    # A A^T squares the singular values and loses the small ones to rounding, so compute them from A^T U instead.
    scaled_right = np.empty((operator.column_count, left.shape[1]), np.float32)
    for start in range(0, left.shape[1], _BLOCK_WIDTH):
        columns = slice(start, start + _BLOCK_WIDTH)
        scaled_right[:, columns] = operator.apply_transpose(left[:, columns])
    squared_values, rotation = _compute_eigenpairs(compute_gram_matrix(scaled_right, pool))
    is_significant = squared_values > squared_values[0] * _RANK_TOLERANCE**2
    left = multiply_tall(left, rotation[:, is_significant], pool)

    is_empty_row = np.concatenate([np.diff(block.indptr) == 0 for block in matrix.blocks])
    left[is_empty_row] = 0
    # Resolve the sign ambiguity: make the entry of largest magnitude in each column positive.
    signs = np.where(left.max(axis=0) >= -left.min(axis=0), 1, -1)
    left *= signs.astype(np.float32)
    return TruncatedSvd(left, np.sqrt(squared_values[is_significant]))

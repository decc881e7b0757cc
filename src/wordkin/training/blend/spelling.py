"""Predict each word's vector from its character n-grams, after training.

For each n-gram of a word, the leave-one-out cosine compares the word with the mean of the n-gram's other words. It has
two uses. Its mean over all words shows whether spelling is informative in this corpus: for item ids it is 0. For a
single word it weights the n-gram, so that "batteries" moves toward "battery" and "battle" does not. A ridge regression
on the weighted n-grams then predicts every vector.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wordkin.common import limits
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.subwords import build_ngram_table

# An n-gram's weight for a word rises linearly from 0 to 1 as its leave-one-out cosine rises from 0 to this value.
_FULL_WEIGHT_COSINE = 0.25
# The mean leave-one-out cosines at which spelling has no weight and full weight. Prose has 0.1 to 0.3, and item ids
# have less than 0.02.
_UNINFORMATIVE_MEAN_COSINE = 0.02
_INFORMATIVE_MEAN_COSINE = 0.08
_FULL_WEIGHT_WORD_COUNT = 50  # the vector of a rarer word is noisy, and has less weight
_RIDGE_ALPHA = 0.3
# Batch sizes for which the working set stays in the CPU cache.
_NGRAM_BATCH_SIZE = 400
_COLUMN_BATCH_SIZE = 8


class SpellingConfig(NamedTuple):
    min_ngram_length: int
    max_ngram_length: int
    iteration_count: int  # of conjugate gradients; more than 2 would only let each word predict itself
    weight_factor: float


# Without a lemmatizer, spelling must link the inflections. With n-grams of 3 letters, "price" moves toward "rice".
FULL_SPELLING = SpellingConfig(min_ngram_length=4, max_ngram_length=6, iteration_count=2, weight_factor=1)
# With one, spelling only steadies rare words. This takes a fifth of the time, and a higher weight attracts typos.
LIGHT_SPELLING = SpellingConfig(min_ngram_length=5, max_ngram_length=5, iteration_count=1, weight_factor=0.4)


class SpellingFit(NamedTuple):
    predicted_vectors: np.ndarray  # with a small norm for a word whose n-grams are few or have low weights
    weight_fraction: float  # the fraction of its maximum weight that the spelling component gets
    is_uninformative: bool  # whether the data were sufficient to show that spelling does not predict the vectors


def _build_ngram_matrix(words: list[str], config: SpellingConfig, pool: ThreadPool) -> sparse.csr_array:
    """Return a matrix with a row for each n-gram that several words share, and a unit column for each word."""
    _, ngram_ids, word_ids = build_ngram_table(words, config.min_ngram_length, config.max_ngram_length, pool)
    shape = (ngram_ids.max(initial=0) + 1, len(words))
    matrix = sparse.csr_array((np.ones(len(ngram_ids), np.float32), (ngram_ids, word_ids)), shape)
    matrix = matrix[np.diff(matrix.indptr) > 1]
    ngrams_per_word = np.bincount(matrix.indices, minlength=len(words))
    matrix.data = (ngrams_per_word[matrix.indices] ** -0.5).astype(np.float32)
    return matrix


def _compute_leave_one_out_cosines(
    ngram_matrix: sparse.csr_array, unit_vectors: np.ndarray, word_weights: np.ndarray, pool: ThreadPool
) -> np.ndarray:
    """Return, for each matrix entry, the cosine between the word and the weighted sum of the n-gram's other words."""

    def compute_batch(start: int) -> np.ndarray:
        batch = ngram_matrix[start : start + _NGRAM_BATCH_SIZE]
        batch.data *= word_weights[batch.indices]
        entry_weights = batch.data
        ngram_sums = batch @ unit_vectors
        words_per_ngram = np.diff(batch.indptr)
        dot_products = np.einsum("ij,ij->i", unit_vectors[batch.indices], ngram_sums.repeat(words_per_ngram, axis=0))
        squared_norms = np.einsum("ij,ij->i", ngram_sums, ngram_sums).repeat(words_per_ngram)
        # For a sum s and a unit vector u of weight w: |s - w u|^2 = |s|^2 - 2 w (s . u) + w^2.
        remainder_squared_norms = squared_norms - 2 * entry_weights * dot_products + entry_weights * entry_weights
        return (dot_products - entry_weights) / np.sqrt(np.maximum(remainder_squared_norms, 1e-6))

    batch_starts = range(0, ngram_matrix.shape[0], _NGRAM_BATCH_SIZE)
    return np.concatenate(list(pool.map_bounded(compute_batch, batch_starts)))


def _estimate_mean_cosine(ngram_matrix: sparse.csr_array, cosines: np.ndarray) -> tuple[float, float]:
    """Return the 95% confidence interval of the mean, over words, of the leave-one-out cosine."""
    ngrams_per_word = np.bincount(ngram_matrix.indices)
    has_ngrams = ngrams_per_word > 0
    word_means = np.bincount(ngram_matrix.indices, cosines)[has_ngrams] / ngrams_per_word[has_ngrams]
    effective_sample_size = len(word_means) / 2  # two words that share an n-gram contribute the same cosine twice
    margin = 2 * max(word_means.std(), _INFORMATIVE_MEAN_COSINE) / np.sqrt(effective_sample_size)
    return word_means.mean() - margin, word_means.mean() + margin


def _compute_column_dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.maximum(np.einsum("ij,ij->j", first, second), 1e-30)  # used as divisors, and a column may be all zeros


def fit_predict_ridge(
    ngram_matrix: sparse.csr_array,
    targets: np.ndarray,
    word_weights: np.ndarray,
    iteration_count: int,
    pool: ThreadPool,
) -> np.ndarray:
    """Return the fitted values of a weighted ridge regression of `targets` on the features `ngram_matrix.T`.

    The normal equations are solved by `iteration_count` steps of conjugate gradients with a Jacobi preconditioner.
    """
    features = ngram_matrix.T.tocsr()
    weighted_transpose = ngram_matrix @ sparse.diags_array(word_weights)
    diagonal = ((ngram_matrix * ngram_matrix) @ word_weights + _RIDGE_ALPHA)[:, None]
    fitted_values = np.empty(targets.shape, np.float16)  # in float32, they would set the peak memory of training

    def solve_columns(start: int) -> None:
        columns = slice(start, start + _COLUMN_BATCH_SIZE)
        residual = weighted_transpose @ targets[:, columns]
        direction = residual / diagonal
        residual_dots = _compute_column_dots(residual, direction)
        predictions = np.zeros((len(targets), residual.shape[1]), np.float32)
        for iteration in range(1, iteration_count + 1):
            prediction_direction = features @ direction
            curvatures = np.einsum("i,ij,ij->j", word_weights, prediction_direction, prediction_direction)
            step_sizes = residual_dots / (curvatures + _RIDGE_ALPHA * _compute_column_dots(direction, direction))
            predictions += step_sizes * prediction_direction
            if iteration == iteration_count:
                break

            residual -= step_sizes * (weighted_transpose @ prediction_direction + _RIDGE_ALPHA * direction)
            preconditioned_residual = residual / diagonal
            previous_dots = residual_dots
            residual_dots = _compute_column_dots(residual, preconditioned_residual)
            direction = preconditioned_residual + residual_dots / previous_dots * direction
        fitted_values[:, columns] = predictions

    pool.map_eager(solve_columns, range(0, targets.shape[1], _COLUMN_BATCH_SIZE))
    return fitted_values


def fit_spelling(
    words: list[str], unit_vectors: np.ndarray, counts: np.ndarray, config: SpellingConfig, pool: ThreadPool
) -> SpellingFit:
    """Measure how well spelling predicts the centered `unit_vectors` of `words`, and predict them if it does."""
    ngram_matrix = _build_ngram_matrix(words, config, pool)
    if not ngram_matrix.nnz:
        return SpellingFit(np.zeros_like(unit_vectors), 0.0, is_uninformative=False)

    word_weights = np.sqrt(np.minimum(counts / _FULL_WEIGHT_WORD_COUNT, 1)).astype(np.float32)
    limits.release_memory()
    cosines = _compute_leave_one_out_cosines(ngram_matrix, unit_vectors, word_weights, pool)
    lower_bound, upper_bound = _estimate_mean_cosine(ngram_matrix, cosines)
    cosine_range = _INFORMATIVE_MEAN_COSINE - _UNINFORMATIVE_MEAN_COSINE
    weight_fraction = float(np.clip((lower_bound - _UNINFORMATIVE_MEAN_COSINE) / cosine_range, 0, 1))
    if not weight_fraction:
        is_uninformative = bool(upper_bound < _INFORMATIVE_MEAN_COSINE)
        return SpellingFit(np.zeros_like(unit_vectors), 0.0, is_uninformative)

    ngram_matrix.data *= np.clip(cosines / _FULL_WEIGHT_COSINE, 0, 1)
    limits.release_memory()
    predicted_vectors = fit_predict_ridge(ngram_matrix, unit_vectors, word_weights, config.iteration_count, pool)
    return SpellingFit(predicted_vectors, weight_fraction, is_uninformative=False)

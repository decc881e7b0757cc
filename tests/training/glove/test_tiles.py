"""The tiling of the co-occurrence matrix, and the kernel that trains on tiles."""

from collections import Counter

import numpy as np
import pytest

from tests.training.glove.helpers import compute_entry_weights
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.glove.kernel import train_tiles
from wordkin.training.glove.tiles import build_tiled_matrix
from wordkin.training.svd.row_blocks import split_into_blocks


@pytest.fixture
def tiled_matrix(count_matrix):
    with ThreadPool() as pool:
        return build_tiled_matrix(split_into_blocks(count_matrix), count_matrix.shape[0], pool)


def test_diagonals_cover_each_entry_once_with_disjoint_tiles(tiled_matrix, count_matrix):
    counts = count_matrix.toarray()
    word_id_by_row = np.argsort(tiled_matrix.parameter_rows)
    visit_counts = Counter()
    assert tiled_matrix.partition_count > 3
    for offset in range(tiled_matrix.partition_count):
        diagonal_words = set()
        diagonal_contexts = set()
        for start, stop, is_transposed in tiled_matrix.get_diagonal(offset):
            entries = tiled_matrix.entries[start:stop]
            words = word_id_by_row[entries["row"]]
            contexts = word_id_by_row[entries["column"]]
            if is_transposed:
                words, contexts = contexts, words
            assert diagonal_words.isdisjoint(words)
            assert diagonal_contexts.isdisjoint(contexts)
            diagonal_words.update(words)
            diagonal_contexts.update(contexts)

            np.testing.assert_allclose(entries["target"], np.log(counts[words, contexts]), atol=1e-6)
            np.testing.assert_allclose(entries["weight"], compute_entry_weights(counts[words, contexts]), atol=1e-6)
            visit_counts.update(zip(words, contexts, strict=True))
    assert visit_counts == Counter(zip(*counts.nonzero(), strict=True))


def test_weight_sums_match_numpy(tiled_matrix, count_matrix):
    expected = compute_entry_weights(count_matrix.toarray()).sum(axis=1)
    np.testing.assert_allclose(tiled_matrix.weight_sums[tiled_matrix.parameter_rows], expected, rtol=1e-5)


@pytest.mark.parametrize("dim", [5, 16])
def test_train_tiles_matches_numpy(dim, tiled_matrix):
    vocab_size = len(tiled_matrix.parameter_rows)
    diagonal = tiled_matrix.get_diagonal(2)
    rng = np.random.default_rng(0)
    expected_vectors = rng.normal(0, 0.4, (2 * vocab_size, dim))
    expected_biases = rng.normal(0, 0.4, 2 * vocab_size)
    rates = rng.random(vocab_size, np.float32)

    vectors = AlignedMatrix.from_array(expected_vectors)
    biases = expected_biases.astype(np.float32)
    losses = np.zeros(len(diagonal))
    train_tiles(tiled_matrix.entries, diagonal, vectors, biases, rates, losses)

    word_vectors, context_vectors = np.split(expected_vectors, 2)
    word_biases, context_biases = np.split(expected_biases, 2)
    expected_losses = np.zeros(len(diagonal))
    for tile, (start, stop, is_transposed) in enumerate(diagonal):
        for row, column, target, weight in tiled_matrix.entries[start:stop].tolist():
            i, j = (column, row) if is_transposed else (row, column)
            word = word_vectors[i].copy()
            context = context_vectors[j].copy()
            error = word @ context + word_biases[i] + context_biases[j] - target
            sensitivity = rates[i] * (context @ context + 1) + rates[j] * (word @ word + 1)
            gradient = weight * error / (1 + weight * sensitivity)
            word_vectors[i] -= rates[i] * gradient * context
            context_vectors[j] -= rates[j] * gradient * word
            word_biases[i] -= rates[i] * gradient
            context_biases[j] -= rates[j] * gradient
            expected_losses[tile] += weight * error**2
    np.testing.assert_allclose(vectors.values, expected_vectors, atol=1e-4)
    np.testing.assert_allclose(biases, expected_biases, atol=1e-4)
    np.testing.assert_allclose(losses, expected_losses, rtol=1e-4)

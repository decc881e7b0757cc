"""GloVe's inner loop: one step of stochastic gradient descent for each entry of the co-occurrence matrix.

The loss of an entry is weight * error^2, where error = word . context + both biases - target. Half of its gradient is
weight * error, multiplied by the context vector for the word, by the word vector for the context, and by 1 for a bias.

To first order, a plain step reduces the error by weight * sensitivity * error, where the sensitivity is the sum over
both vectors of learning rate * (|the other vector|^2 + 1). So it overshoots once the norms grow large. Here the step is
divided by 1 + weight * sensitivity (implicit SGD; Toulis and Airoldi 2017), which allows learning rates so high that
a few epochs suffice.
"""

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import AlignedMatrix, prefetch, reduce_sum, sum_simd_columns

_PREFETCH_DISTANCE = 3  # in entries: about the latency of loading a vector from the last-level cache


@jit_kernel
def train_tiles(
    entries: np.ndarray,
    tiles: np.ndarray,
    vectors: AlignedMatrix,
    biases: np.ndarray,
    learning_rates: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Update `vectors` and `biases` in place for each entry of `tiles`.

    The loss is symmetric in word and context, so a transposed tile only swaps the halves that its entries index.

    Args:
        entries: `TiledMatrix.entries`.
        tiles: Rows from `TiledMatrix.get_diagonal`.
        vectors: The word vectors, followed by the context vectors.
        biases: The word biases, followed by the context biases.
        learning_rates: One for each word, which applies to both of its vectors.
        losses: Receives the summed loss of each tile.
    """
    vocab_size = len(learning_rates)
    bias_pointer = as_pointer(biases)
    rate_pointer = as_pointer(learning_rates)
    one = np.float32(1)
    for tile in range(len(tiles)):
        start = tiles[tile, 0]
        stop = tiles[tile, 1]
        is_transposed = tiles[tile, 2]
        left_offset = vocab_size * is_transposed
        right_offset = vocab_size * (1 - is_transposed)
        loss = 0.0
        for index in range(start, stop):
            prefetch(vectors, right_offset + entries[min(index + _PREFETCH_DISTANCE, stop - 1)].column)
            entry = entries[index]
            left = left_offset + entry.row
            right = right_offset + entry.column
            left_rate = rate_pointer[entry.row]
            right_rate = rate_pointer[entry.column]

            error = reduce_sum(vectors[left] * vectors[right]) + bias_pointer[left] + bias_pointer[right] - entry.target
            scaled_squares = (
                sum_simd_columns(vectors[right] * vectors[right]) * left_rate
                + sum_simd_columns(vectors[left] * vectors[left]) * right_rate
            )
            sensitivity = reduce_sum(scaled_squares) + left_rate + right_rate
            gradient = entry.weight * error / (one + entry.weight * sensitivity)
            left_step = gradient * left_rate
            right_step = gradient * right_rate

            bias_pointer[left] -= left_step
            bias_pointer[right] -= right_step
            vectors[left] -= vectors[right] * left_step
            # This equals `right - right_step * old left`. A copy of the old left would not fit in AVX2's registers.
            vectors[right] = vectors[right] * (one - left_step * right_step) - vectors[left] * right_step
            loss += entry.weight * error * error
        losses[tile] = loss

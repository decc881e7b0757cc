"""The input layer of a tile: from input rows to hidden vectors, and from their errors back to the input rows.

CBOW keeps a running sum in both directions: a vector is added when its token enters the sliding window, and
subtracted when it leaves.
"""

from typing import Any

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_inline
from wordkin.compute.simd import AlignedMatrix, make_zero_row, prefetch, reduce_sum
from wordkin.compute.simd_blocks import count_register_blocks, get_register_block, store_weighted_sum
from wordkin.training.word2vec.regularization import clip_rate
from wordkin.training.word2vec.sampling import PADDING_INDEX, Batch, Tile

_PREFETCH_DISTANCE = 10  # rows; one that is prefetched much earlier is evicted from the L1 cache before it is used
_ONE = np.float32(1)


@jit_inline
def count_pending_updates(batch: Batch, tile: Tile, pending_counts: np.ndarray) -> None:
    """For each row, add the number of tokens that read it in this tile, and so will update it."""
    rows = as_pointer(batch.rows)
    counts = as_pointer(pending_counts)
    for entry in range(batch.input_indptr[tile.input_start], batch.input_indptr[tile.input_end]):
        counts[rows[entry]] += 1


@jit_inline
def compose_inputs(weights: AlignedMatrix, batch: Batch, tile: Tile, inputs: AlignedMatrix) -> None:
    """Store each token's input vector in `inputs`: the running mean of its word's row and its n-grams' rows."""
    rows = as_pointer(batch.rows)
    input_indptr = as_pointer(batch.input_indptr)
    for token in range(tile.input_start, tile.input_end):
        word_entry = np.int64(input_indptr[token])
        end_entry = np.int64(input_indptr[token + 1])
        index = token - tile.input_start
        prefetch(weights, rows[word_entry + _PREFETCH_DISTANCE])
        inputs[index] = weights[rows[word_entry]]
        for entry in range(word_entry + 1, end_entry):
            prefetch(weights, rows[entry + _PREFETCH_DISTANCE])
            fraction = _ONE / np.float32(entry - word_entry + 1)
            store_weighted_sum(inputs, index, inputs, index, _ONE - fraction, weights[rows[entry]], fraction)


@jit_inline
def average_windows(
    inputs: AlignedMatrix, input_rows: np.ndarray, batch: Batch, tile: Tile, hidden: AlignedMatrix
) -> None:
    """Store CBOW's hidden vectors. Token `tile.input_start + i` has the input vector `inputs[input_rows[i]]`."""
    window_starts = as_pointer(batch.window_starts)
    window_ends = as_pointer(batch.window_ends)
    rows = as_pointer(input_rows)
    for block in range(count_register_blocks(inputs)):
        input_block = get_register_block(inputs, block)
        hidden_block = get_register_block(hidden, block)
        window_sum = make_zero_row(input_block)  # of the inputs rows[start:end]
        start = 0
        end = 0
        for token in range(tile.start, tile.end):
            prefetch(input_block, rows[end + _PREFETCH_DISTANCE])
            while end < window_ends[token] - tile.input_start:
                window_sum += input_block[rows[end]]
                end += 1
            while start < window_starts[token] - tile.input_start:
                window_sum -= input_block[rows[start]]
                start += 1
            # The hidden vector is (window_sum - the center token's input) / the size of the context.
            scale = _ONE / np.float32(max(end - start - 1, 1))
            center_row = rows[token - tile.input_start]
            store_weighted_sum(hidden_block, token - tile.start, input_block, center_row, -scale, window_sum, scale)


@jit_inline
def update_token_inputs(
    weights: AlignedMatrix, batch: Batch, token: int, error: Any, decay: np.float32, pending_counts: np.ndarray
) -> None:
    """Decay each input row of a token, and add the clipped `error` to it."""
    rows = as_pointer(batch.rows)
    rate_factors = as_pointer(batch.rate_factors)
    input_indptr = as_pointer(batch.input_indptr)
    counts = as_pointer(pending_counts)
    squared_norm = reduce_sum(error * error)
    for entry in range(input_indptr[token], input_indptr[token + 1]):
        row = rows[entry]
        rate = rate_factors[entry]
        pending_count = np.float32(counts[row])
        counts[row] -= 1
        decay_factor = _ONE - decay * rate
        clipped_rate = clip_rate(rate, squared_norm * pending_count * pending_count)
        store_weighted_sum(weights, row, weights, row, decay_factor, error, clipped_rate)


@jit_inline
def update_cbow_inputs(
    weights: AlignedMatrix,
    batch: Batch,
    tile: Tile,
    errors: AlignedMatrix,
    decay: np.float32,
    pending_counts: np.ndarray,
) -> None:
    """Update the inputs of each token with the errors of the tile's other tokens whose windows contain it."""
    window_starts = as_pointer(batch.window_starts)
    window_ends = as_pointer(batch.window_ends)
    error_sum = make_zero_row(errors)  # of the tokens start:end, whose windows contain the current token
    end = tile.start
    start = tile.start
    for token in range(tile.input_start, tile.input_end):
        while end < tile.end and window_starts[end] <= token:
            error_sum += errors[end - tile.start]
            end += 1
        while window_ends[start] <= token:
            error_sum -= errors[start - tile.start]
            start += 1
        is_in_tile = tile.start <= token < tile.end  # any other token decays with its own tile
        center_row = token - tile.start if is_in_tile else PADDING_INDEX
        error_sum -= errors[center_row]
        update_token_inputs(weights, batch, token, error_sum, decay * np.float32(is_in_tile), pending_counts)
        error_sum += errors[center_row]

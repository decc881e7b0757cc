"""The update rule that CBOW and skip-gram share, with or without subwords.

For a hidden vector h and an output row o, let y be 1 for the target word and -1 for a negative sample. The loss is
softplus(-y h.o). With the coefficient g = lr * y * sigmoid(-y h.o), an update adds g h to o, and adds the error
e = sum of g o to each input row that contributed to h. As in the original word2vec, e is not divided by the number of
inputs. Each row's update is then scaled by its rate factor, and limited as `regularization` describes.

Inputs are read before a tile and written after it. Outputs are read and written once per minibatch.
"""

from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_inline
from wordkin.compute.simd import AlignedMatrix
from wordkin.training.word2vec.input_layer import (
    average_windows,
    compose_inputs,
    count_pending_updates,
    update_cbow_inputs,
    update_token_inputs,
)
from wordkin.training.word2vec.output_layer import (
    HiddenBuffers,
    Minibatch,
    StepSizes,
    allocate_minibatch,
    fill_minibatch,
    train_minibatch,
)
from wordkin.training.word2vec.regularization import OUTPUT_DECAY_RATIO
from wordkin.training.word2vec.sampling import (
    MINIBATCH_SIZE,
    PADDING_INDEX,
    PREFETCH_PADDING,
    TILE_SIZE,
    Batch,
    SamplingConfig,
    Tile,
    get_max_examples_per_token,
)


class TileBuffers(NamedTuple):
    """The scratch memory in which one thread trains a tile."""

    inputs: AlignedMatrix  # for CBOW with subwords, the input vector of each token from `Tile.input_start`
    identity_indices: np.ndarray  # 0, 1, 2, ...: the row indices of `inputs`
    hidden: AlignedMatrix  # the hidden vector of each token of the tile, then a row of zeros at PADDING_INDEX
    errors: AlignedMatrix  # the error of each row of `hidden`
    examples: np.ndarray  # for each example, its row of `hidden` and the token that it predicts
    minibatch: Minibatch
    pending_counts: np.ndarray  # for each row of the weights, the number of tokens that have yet to update it


def allocate_tile_buffers(dim: int, config: SamplingConfig, row_count: int) -> TileBuffers:
    """Return the buffers for weights of `row_count` rows, including replicas."""
    max_inputs = TILE_SIZE + 2 * config.window
    max_examples = TILE_SIZE * get_max_examples_per_token(config.window, config.skipgram) + MINIBATCH_SIZE
    return TileBuffers(
        inputs=AlignedMatrix(max_inputs, dim),
        identity_indices=np.arange(max_inputs + PREFETCH_PADDING, dtype=np.uint32),
        hidden=AlignedMatrix(TILE_SIZE + 1, dim),
        errors=AlignedMatrix(TILE_SIZE + 1, dim),
        examples=np.zeros((max_examples, 2), np.uint32),
        minibatch=allocate_minibatch(dim),
        pending_counts=np.zeros(row_count, np.uint32),
    )


@jit_inline
def train_batch(
    weights: AlignedMatrix, batch: Batch, token_count: int, config: SamplingConfig, lr: np.float32, buffers: TileBuffers
) -> tuple[float, int]:
    """Train on a batch whose `rows` index `weights`. Return the sum of the losses and the number of examples."""
    input_decay = np.float32(config.weight_decay * lr)
    step_sizes = StepSizes(lr, np.float32(OUTPUT_DECAY_RATIO) * input_decay)
    hidden_buffers = HiddenBuffers(buffers.hidden, buffers.errors)
    loss_sum = 0.0
    total_example_count = 0
    first_negative = token_count  # an index into `batch.rows`
    for start in range(0, token_count, TILE_SIZE):
        end = min(token_count, start + TILE_SIZE)
        tile = Tile(start, end, start, end)
        if not config.skipgram:  # CBOW's windows also read inputs outside the tile
            tile = Tile(start, end, min(start, batch.window_starts[start]), max(end, batch.window_ends[end - 1]))
        count_pending_updates(batch, tile, buffers.pending_counts)
        _compute_hidden_vectors(weights, batch, tile, config, buffers)

        example_count = _list_examples(batch, tile, config.skipgram, buffers)
        minibatch_count = (example_count + MINIBATCH_SIZE - 1) // MINIBATCH_SIZE
        for minibatch_index in range(minibatch_count):
            fill_minibatch(batch, buffers.examples, minibatch_index, minibatch_count, buffers.minibatch)
            loss_sum += train_minibatch(
                weights, batch, first_negative, config, step_sizes, hidden_buffers, buffers.minibatch
            )
            first_negative += config.negative
        total_example_count += example_count

        if config.skipgram:
            for token in range(start, end):
                error = buffers.errors[token - start]
                update_token_inputs(weights, batch, token, error, input_decay, buffers.pending_counts)
        else:
            update_cbow_inputs(weights, batch, tile, buffers.errors, input_decay, buffers.pending_counts)
    return loss_sum, total_example_count


@jit_inline
def _compute_hidden_vectors(
    weights: AlignedMatrix, batch: Batch, tile: Tile, config: SamplingConfig, buffers: TileBuffers
) -> None:
    # Each function is called once, because every call is inlined. CBOW without subwords reads its inputs in place.
    inputs = weights
    input_rows = batch.rows[batch.input_indptr[tile.input_start] :]
    if config.skipgram or len(config.ngram_rows):
        inputs = buffers.hidden if config.skipgram else buffers.inputs  # skip-gram's hidden vectors are its inputs
        input_rows = buffers.identity_indices
        compose_inputs(weights, batch, tile, inputs)
    if not config.skipgram:
        average_windows(inputs, input_rows, batch, tile, buffers.hidden)


@jit_inline
def _list_examples(batch: Batch, tile: Tile, skipgram: bool, buffers: TileBuffers) -> int:
    """Fill `buffers.examples`, padded to whole minibatches, and return the number of examples without the padding."""
    window_starts = as_pointer(batch.window_starts)
    window_ends = as_pointer(batch.window_ends)
    pairs = as_pointer(buffers.examples)
    example_count = 0
    # Branchless: every candidate is stored, and the next one overwrites it unless it is an example.
    for token in range(tile.start, tile.end):
        hidden_row = token - tile.start
        has_context = window_ends[token] - window_starts[token] > 1
        if skipgram or not has_context:  # otherwise, CBOW's single example overwrites the error
            buffers.errors[hidden_row] = 0
        if skipgram:
            for target_token in range(np.int64(window_starts[token]), np.int64(window_ends[token])):
                pairs[2 * example_count] = hidden_row
                pairs[2 * example_count + 1] = target_token
                example_count += target_token != token
        else:
            pairs[2 * example_count] = hidden_row
            pairs[2 * example_count + 1] = token
            example_count += has_context

    padding_count = -example_count % MINIBATCH_SIZE
    for index in range(example_count, example_count + padding_count):
        pairs[2 * index] = PADDING_INDEX
        pairs[2 * index + 1] = tile.start
    return example_count

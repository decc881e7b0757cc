"""The output layer of a minibatch: its scores, the updates of its output rows, and the errors of its hidden vectors.

Negative samples are processed in blocks, and the target words are processed with the first block. The loops are
limited by loads and stores, not by arithmetic. They therefore run one SIMD column at a time, with the block's rows and
their changes in registers, so that one load of a hidden vector serves six outputs.

A coefficient is the factor g that `update` defines.
"""

from typing import Any, NamedTuple

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_inline
from wordkin.compute.simd import AlignedMatrix, get_padded_width, make_zero_row, prefetch, reduce_sum, sum_simd_columns
from wordkin.compute.simd_blocks import (
    broadcast_from_cache_lines,
    count_simd_columns,
    gather_rows,
    get_cache_line,
    get_simd_column,
    reduce_row_sums,
)
from wordkin.compute.simd_types import SIMD_WIDTH
from wordkin.training.word2vec.regularization import clip_rate
from wordkin.training.word2vec.sampling import MINIBATCH_SIZE, PADDING_INDEX, TILE_SIZE, Batch, SamplingConfig

# Common values of `negative` are multiples of 5, and 16 registers cannot hold more rows together with their changes.
NEGATIVE_BLOCK_SIZE = 5

# The rows of `Minibatch.factors`.
_IS_EXAMPLE = 0  # 1 for an example, and 0 for padding
_TARGET_COEFFICIENT = 1
_TARGET_RATE = 2  # the rate factor of the target's output row
_DECAY_FACTOR = 3  # the updated output row is _DECAY_FACTOR * the row + _HIDDEN_FACTOR * the hidden vector
_HIDDEN_FACTOR = 4
_FACTOR_COUNT = 5


class StepSizes(NamedTuple):
    lr: np.float32
    output_decay: np.float32


class HiddenBuffers(NamedTuple):
    """The interface between the layers: the input layer writes `vectors`, and the output layer writes `errors`."""

    vectors: AlignedMatrix
    errors: AlignedMatrix


class Minibatch(NamedTuple):
    """The examples that share their negative samples, and the scratch memory for training them."""

    hidden_rows: np.ndarray  # for each example, its row in `HiddenBuffers`
    target_rows: np.ndarray  # for each example, the output row of the word that it predicts
    prefetch_rows: np.ndarray  # output rows that the next minibatch is likely to use
    factors: AlignedMatrix  # [factor, example]
    target_products: AlignedMatrix  # for each example, a SIMD column that sums to the target's score
    negative_products: AlignedMatrix  # for each example, such a column per negative sample
    negative_coefficients: AlignedMatrix  # one cache line per negative sample: the scores, and then the coefficients
    negative_changes: AlignedMatrix  # for each SIMD column of the weights, the change of each negative sample


def allocate_minibatch(dim: int) -> Minibatch:
    column_count = get_padded_width(dim) // SIMD_WIDTH
    return Minibatch(
        hidden_rows=np.zeros(MINIBATCH_SIZE, np.uint32),
        target_rows=np.zeros(MINIBATCH_SIZE, np.uint32),
        prefetch_rows=np.zeros(MINIBATCH_SIZE, np.uint32),
        factors=AlignedMatrix(_FACTOR_COUNT, MINIBATCH_SIZE),
        target_products=AlignedMatrix(MINIBATCH_SIZE, SIMD_WIDTH),
        negative_products=AlignedMatrix(MINIBATCH_SIZE, NEGATIVE_BLOCK_SIZE * SIMD_WIDTH),
        negative_coefficients=AlignedMatrix(1, NEGATIVE_BLOCK_SIZE * MINIBATCH_SIZE),
        negative_changes=AlignedMatrix(column_count, NEGATIVE_BLOCK_SIZE * SIMD_WIDTH),
    )


@jit_inline
def fill_minibatch(
    batch: Batch, examples: np.ndarray, minibatch_index: int, minibatch_count: int, minibatch: Minibatch
) -> None:
    """Load `examples[minibatch_index::minibatch_count]`, which are pairs of a hidden row and a target token."""
    rows = as_pointer(batch.rows)
    rate_factors = as_pointer(batch.rate_factors)
    pairs = as_pointer(examples)
    hidden_rows = as_pointer(minibatch.hidden_rows)
    target_rows = as_pointer(minibatch.target_rows)
    prefetch_rows = as_pointer(minibatch.prefetch_rows)
    # The distance in tokens to the same example of the next minibatch, which may be in the next tile.
    prefetch_offset = 1 if minibatch_index < minibatch_count - 1 else TILE_SIZE - minibatch_index
    for example in range(MINIBATCH_SIZE):
        pair_index = minibatch_index + example * minibatch_count
        hidden_row = pairs[2 * pair_index]
        target_token = pairs[2 * pair_index + 1]
        target_row = rows[target_token]
        prefetch_row = rows[target_token + prefetch_offset]
        hidden_rows[example] = hidden_row
        target_rows[example] = target_row
        prefetch_rows[example] = prefetch_row
        minibatch.factors[_IS_EXAMPLE, example] = hidden_row != PADDING_INDEX
        minibatch.factors[_TARGET_RATE, example] = rate_factors[target_token]


@jit_inline
def train_minibatch(
    weights: AlignedMatrix,
    batch: Batch,
    first_negative: int,
    config: SamplingConfig,
    step_sizes: StepSizes,
    hidden: HiddenBuffers,
    minibatch: Minibatch,
) -> float:
    """Update the output rows, store the errors in `hidden.errors`, and return the sum of the losses.

    The negative samples start at `batch.rows[first_negative]`. An incomplete last block is padded with the entries
    that follow it, whose coefficients are 0.
    """
    rows = as_pointer(batch.rows)
    loss_sum = 0.0
    for block in range((config.negative + NEGATIVE_BLOCK_SIZE - 1) // NEGATIVE_BLOCK_SIZE):
        start = first_negative + block * NEGATIVE_BLOCK_SIZE
        negative_count = min(NEGATIVE_BLOCK_SIZE, config.negative - block * NEGATIVE_BLOCK_SIZE)
        negative_rows = (rows[start], rows[start + 1], rows[start + 2], rows[start + 3], rows[start + 4])
        _compute_scores(weights, hidden.vectors, negative_rows, minibatch)

        if block == 0:
            target_losses = _compute_target_factors(step_sizes, minibatch)
        else:
            target_losses = make_zero_row(minibatch.factors)
        next_negative_rows = batch.rows[start + negative_count :]
        negative_losses = _compute_negative_coefficients(
            weights, next_negative_rows, negative_count, step_sizes.lr, minibatch
        )
        loss_sum += reduce_sum(target_losses + negative_losses)

        # The flags are literals so that each case is compiled separately, without a branch in its loops.
        if block != 0:
            _backpropagate(weights, hidden, negative_rows, minibatch, includes_targets=False, accumulates=True)
        elif config.skipgram:
            _backpropagate(weights, hidden, negative_rows, minibatch, includes_targets=True, accumulates=True)
        else:
            _backpropagate(weights, hidden, negative_rows, minibatch, includes_targets=True, accumulates=False)
        _update_negatives(weights, batch, start, negative_count, minibatch)
    return loss_sum


@jit_inline
def _compute_scores(
    weights: AlignedMatrix, hidden_vectors: AlignedMatrix, negative_rows: tuple[int, ...], minibatch: Minibatch
) -> None:
    """Fill `target_products`, and store the scores of the negative samples in `negative_coefficients`."""
    hidden_rows = as_pointer(minibatch.hidden_rows)
    target_rows = as_pointer(minibatch.target_rows)
    for example in range(MINIBATCH_SIZE):
        target_product = make_zero_row(minibatch.target_products)
        negative_products = make_zero_row(minibatch.negative_products)
        for column in range(count_simd_columns(weights)):
            outputs = get_simd_column(weights, column)
            hidden_vector = get_simd_column(hidden_vectors, column)[hidden_rows[example]]
            target_product += outputs[target_rows[example]] * hidden_vector
            negative_products += gather_rows(outputs, negative_rows) * hidden_vector
        minibatch.target_products[example] = target_product
        minibatch.negative_products[example] = negative_products
    for negative in range(NEGATIVE_BLOCK_SIZE):
        scores = reduce_row_sums(get_simd_column(minibatch.negative_products, negative))
        get_cache_line(minibatch.negative_coefficients, negative)[0] = scores


@jit_inline
def _compute_coefficients_and_losses(scores: Any, labels: Any, lr: np.float32) -> tuple[Any, Any]:
    """Return the coefficient and the loss of each score. A label is 1, -1, or 0 for padding.

    Sigmoid and softplus are approximated to 1e-5 with arithmetic that vectorizes. SIMD rows have no unary minus, and
    must be the left operand.
    """
    z = scores * labels * -1.0
    # exp(z) = exp(z / 64) ** 64, by a Taylor polynomial and six squarings.
    x = min(max(z, -16.0), 16.0) * (1 / 64)
    exp = (((x * (1 / 24) + 1 / 6) * x + 0.5) * x + 1.0) * x + 1.0
    for _ in range(6):
        exp *= exp
    sigmoid = exp / (exp + 1.0)
    # softplus(z) = max(z, 0) + log(1 + exp(-|z|)). The second term is 2 atanh(u) with u <= 1/3, by its Taylor series.
    smaller_sigmoid = min(sigmoid, sigmoid * -1.0 + 1.0)
    u = smaller_sigmoid / (smaller_sigmoid * -1.0 + 2.0)
    u_squared = u * u
    softplus = max(z, 0.0) + (((u_squared * (2 / 7) + 2 / 5) * u_squared + 2 / 3) * u_squared + 2.0) * u
    return sigmoid * labels * lr, softplus * labels * labels


@jit_inline
def _compute_target_factors(step_sizes: StepSizes, minibatch: Minibatch) -> Any:
    """Fill the remaining rows of `minibatch.factors`, and return each example's loss on its target."""
    factors = minibatch.factors
    is_example = factors[_IS_EXAMPLE]
    scores = reduce_row_sums(minibatch.target_products)
    coefficients, losses = _compute_coefficients_and_losses(scores, is_example, step_sizes.lr)
    factors[_TARGET_COEFFICIENT] = coefficients
    factors[_DECAY_FACTOR] = factors[_TARGET_RATE] * is_example * -step_sizes.output_decay + 1.0
    factors[_HIDDEN_FACTOR] = factors[_TARGET_RATE] * factors[_TARGET_COEFFICIENT]
    return losses


@jit_inline
def _compute_negative_coefficients(
    weights: AlignedMatrix, next_negative_rows: np.ndarray, negative_count: int, lr: np.float32, minibatch: Minibatch
) -> Any:
    """Replace the scores of the negative samples with their coefficients, and return each example's loss on them.

    This is the only loop that leaves memory idle, so it prefetches the rows of the next block and the next minibatch.
    """
    is_example = minibatch.factors[_IS_EXAMPLE]
    loss_sums = make_zero_row(minibatch.factors)
    for negative in range(NEGATIVE_BLOCK_SIZE):
        prefetch(weights, as_pointer(next_negative_rows)[negative])
        prefetch_start = negative * MINIBATCH_SIZE // NEGATIVE_BLOCK_SIZE
        prefetch_end = (negative + 1) * MINIBATCH_SIZE // NEGATIVE_BLOCK_SIZE
        for example in range(prefetch_start, prefetch_end):
            prefetch(weights, as_pointer(minibatch.prefetch_rows)[example])
        cache_line = get_cache_line(minibatch.negative_coefficients, negative)
        scores = cache_line[0]
        labels = is_example * -np.float32(negative < negative_count)
        coefficients, losses = _compute_coefficients_and_losses(scores, labels, lr)
        cache_line[0] = coefficients
        loss_sums += losses
    return loss_sums


@jit_inline
def _backpropagate(
    weights: AlignedMatrix,
    hidden: HiddenBuffers,
    negative_rows: tuple[int, ...],
    minibatch: Minibatch,
    includes_targets: bool,
    accumulates: bool,
) -> None:
    """Compute the errors of the hidden vectors, and the changes of one block of negative samples.

    With `includes_targets`, the targets also contribute to the errors, and their output rows are updated. With
    `accumulates`, the errors are added to `hidden.errors` instead of overwriting them.
    """
    for column in range(count_simd_columns(weights)):
        outputs = get_simd_column(weights, column)
        hidden_vectors = get_simd_column(hidden.vectors, column)
        errors = get_simd_column(hidden.errors, column)
        minibatch.negative_changes[column] = _backpropagate_column(
            outputs, hidden_vectors, errors, negative_rows, minibatch, includes_targets, accumulates
        )


@jit_inline
def _backpropagate_column(
    outputs: AlignedMatrix,
    hidden_vectors: AlignedMatrix,
    errors: AlignedMatrix,
    negative_rows: tuple[int, ...],
    minibatch: Minibatch,
    includes_targets: bool,
    accumulates: bool,
) -> Any:
    """Run `_backpropagate` on one SIMD column, and return the changes of the negative samples in that column."""
    hidden_rows = as_pointer(minibatch.hidden_rows)
    target_rows = as_pointer(minibatch.target_rows)
    factors = minibatch.factors
    negative_outputs = gather_rows(outputs, negative_rows)
    negative_changes = make_zero_row(minibatch.negative_changes)
    for example in range(MINIBATCH_SIZE):
        hidden_row = hidden_rows[example]
        target_row = target_rows[example]
        hidden_vector = hidden_vectors[hidden_row]
        coefficients = broadcast_from_cache_lines(minibatch.negative_coefficients, example)
        negative_changes += coefficients * hidden_vector
        error = sum_simd_columns(coefficients * negative_outputs)
        if includes_targets:
            target_output = outputs[target_row]
            error += target_output * factors[_TARGET_COEFFICIENT, example]
            decayed_output = target_output * factors[_DECAY_FACTOR, example]
            outputs[target_row] = decayed_output + hidden_vector * factors[_HIDDEN_FACTOR, example]
        if accumulates:
            error += errors[hidden_row]
        errors[hidden_row] = error
    return negative_changes


@jit_inline
def _update_negatives(
    weights: AlignedMatrix, batch: Batch, first_negative: int, negative_count: int, minibatch: Minibatch
) -> None:
    """Add the clipped `negative_changes` to the output rows of one block of negative samples."""
    rows = as_pointer(batch.rows)
    rate_factors = as_pointer(batch.rate_factors)
    squared_changes = make_zero_row(minibatch.negative_changes)
    for column in range(count_simd_columns(weights)):
        squared_changes += minibatch.negative_changes[column] * minibatch.negative_changes[column]
    minibatch.negative_products[0] = squared_changes  # reused as scratch memory, to index by negative sample
    for negative in range(negative_count):
        row = rows[first_negative + negative]
        rate = rate_factors[first_negative + negative]
        squared_norm = reduce_sum(get_simd_column(minibatch.negative_products, negative)[0])
        clipped_rate = clip_rate(rate, squared_norm)
        for column in range(count_simd_columns(weights)):
            changes = get_simd_column(minibatch.negative_changes, negative)
            get_simd_column(weights, column)[row] += changes[column] * clipped_rate

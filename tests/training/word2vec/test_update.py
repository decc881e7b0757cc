"""The update kernel, against a NumPy reference and against the numerical gradient of the loss."""

import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from tests.training.word2vec.helpers import (
    LR,
    VOCAB_SIZE,
    count_tokens,
    get_negative_rows,
    get_word_ids,
    make_kernel_inputs,
    train_single_chunk,
)
from wordkin.compute.simd_types import SIMD_WIDTH
from wordkin.training.word2vec.output_layer import NEGATIVE_BLOCK_SIZE
from wordkin.training.word2vec.regularization import MAX_STEP_NORM, OUTPUT_DECAY_RATIO
from wordkin.training.word2vec.sampling import MINIBATCH_SIZE, TILE_SIZE

SMALL_LR = 2e-4  # so small that the order of the updates does not matter


class Example(NamedTuple):
    input_tokens: list[int]
    target_token: int


def split_tiles(batch):
    token_count = count_tokens(batch)
    return [range(start, min(start + TILE_SIZE, token_count)) for start in range(0, token_count, TILE_SIZE)]


def list_minibatches(batch, tile, skipgram):
    examples = []
    for token in tile:
        context = [other for other in range(batch.window_starts[token], batch.window_ends[token]) if other != token]
        if skipgram:
            examples += [Example([token], other) for other in context]
        elif context:
            examples.append(Example(context, token))
    minibatch_count = -(-len(examples) // MINIBATCH_SIZE)
    return [examples[index::minibatch_count] for index in range(minibatch_count)]


def clip_step(step, pending_count=1):
    return step / max(1, pending_count * np.linalg.norm(step) / MAX_STEP_NORM)


class ReferenceTrainer:
    """The update rule in float64 NumPy, without running sums or SIMD."""

    def __init__(self, inputs, batch):
        self.weights = inputs.weights.astype(np.float64)
        self.losses = []
        self.config = inputs.config
        self.rate_factors = inputs.rate_factors
        self.batch = batch
        self.word_ids = get_word_ids(batch)
        self.input_rows = [inputs.get_input_rows(word_id) for word_id in self.word_ids]

    def train(self):
        negative_rows = iter(get_negative_rows(self.batch).reshape(-1, self.config.negative))
        for tile in split_tiles(self.batch):
            input_tokens = tile
            if not self.config.skipgram:
                input_tokens = range(self.batch.window_starts[tile[0]], self.batch.window_ends[tile[-1]])
            input_vectors = {token: self.weights[self.input_rows[token]].mean(0) for token in input_tokens}
            errors = np.zeros((len(self.word_ids), self.weights.shape[1]))
            for examples in list_minibatches(self.batch, tile, self.config.skipgram):
                self.train_minibatch(examples, next(negative_rows), input_vectors, errors)
            self.update_inputs(tile, input_tokens, errors)

    def train_minibatch(self, examples, negative_rows, input_vectors, errors):
        hidden = np.array([np.mean([input_vectors[token] for token in tokens], axis=0) for tokens, _ in examples])
        losses = np.zeros(len(examples))
        for start in range(0, len(negative_rows), NEGATIVE_BLOCK_SIZE):
            block_rows = negative_rows[start : start + NEGATIVE_BLOCK_SIZE]
            outputs = self.weights[block_rows]
            scores = hidden @ outputs.T
            coefficients = -LR / (1 + np.exp(-scores))
            losses += np.logaddexp(0, scores).sum(axis=1)
            for example, example_coefficients in zip(examples, coefficients, strict=True):
                errors[example.input_tokens] += example_coefficients @ outputs
            if start == 0:  # the targets are trained with the first block
                losses += self.update_targets(examples, hidden, errors)
            for row, change in zip(block_rows, coefficients.T @ hidden, strict=True):
                self.weights[row] += clip_step(self.rate_factors[row] * change)
        self.losses += list(losses)

    def update_targets(self, examples, hidden, errors):
        target_rows = [VOCAB_SIZE + self.word_ids[example.target_token] for example in examples]
        scores = (hidden * self.weights[target_rows]).sum(axis=1)
        coefficients = LR / (1 + np.exp(scores))
        decay = OUTPUT_DECAY_RATIO * self.config.weight_decay * LR
        for example, row, hidden_vector, coefficient in zip(examples, target_rows, hidden, coefficients, strict=True):
            errors[example.input_tokens] += coefficient * self.weights[row]
            self.weights[row] += self.rate_factors[row] * (coefficient * hidden_vector - decay * self.weights[row])
        return np.logaddexp(0, -scores)

    def update_inputs(self, tile, input_tokens, errors):
        updates = [(token, row) for token in input_tokens for row in self.input_rows[token]]
        for index, (token, row) in enumerate(updates):
            pending_count = sum(pending_row == row for _, pending_row in updates[index:])
            rate = self.rate_factors[row]
            decay = self.config.weight_decay * LR * rate * (token in tile)
            self.weights[row] += clip_step(rate * errors[token], pending_count) - decay * self.weights[row]


@pytest.mark.parametrize(
    ("dim", "window", "options"),
    [
        *[(dim, window, {}) for dim in (1, 10, 100, 300) for window in (1, 5, 50)],
        (10, 5, {"keep_probability": 0.5}),
        (10, 3, {"skipgram": True}),
        (10, 120, {"skipgram": True, "id_count": 200}),
        (100, 5, {"subwords": True}),
        (10, 2, {"subwords": True, "skipgram": True}),
        *[(100, 5, {"negative": negative}) for negative in (1, 5, 7, 10, 16)],
        (10, 2, {"negative": 11, "skipgram": True}),
    ],
)
def test_kernel_matches_reference(dim, window, options):
    inputs = make_kernel_inputs(dim, window, **options)
    result = train_single_chunk(inputs)
    reference = ReferenceTrainer(inputs, result.batch)
    reference.train()
    assert np.abs(reference.weights - inputs.weights).max() > 0.1
    np.testing.assert_allclose(result.weights.values, reference.weights, atol=5e-4)
    assert result.loss.total == pytest.approx(sum(reference.losses), rel=1e-4)
    assert result.loss.example_count == len(reference.losses)
    assert not result.weights.padded[:, dim:].any()


def compute_numerical_gradient(function, point, epsilon=1e-5):
    """Return the gradient of `function` at `point`, by central differences."""
    gradient = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        offset = np.zeros(point.shape)
        offset[index] = epsilon
        gradient[index] = (function(point + offset) - function(point - offset)) / (2 * epsilon)
    return gradient


@pytest.mark.parametrize("options", [{}, {"skipgram": True}, {"subwords": True}])
def test_small_update_follows_the_negative_gradient(options):
    """This check depends only on the examples and the formula of the loss, and not on the order of the updates."""
    inputs = make_kernel_inputs(3, 2, id_count=130, negative=3, plain_sgd=True, **options)
    result = train_single_chunk(inputs, SMALL_LR)
    word_ids = get_word_ids(result.batch)
    assert len(word_ids) > TILE_SIZE

    row_usage = np.zeros((len(word_ids), len(inputs.weights)))  # how often each token has each input row
    for token, word_id in enumerate(word_ids):
        np.add.at(row_usage[token], inputs.get_input_rows(word_id), 1)
    context_masks = []  # for each example, whether each token is an input
    output_rows = []  # for each example, its target and its negative samples
    all_negative_rows = iter(get_negative_rows(result.batch).reshape(-1, 3))
    for tile in split_tiles(result.batch):
        for examples in list_minibatches(result.batch, tile, inputs.config.skipgram):
            negative_rows = next(all_negative_rows)
            for example in examples:
                context_masks.append(np.isin(range(len(word_ids)), example.input_tokens))
                output_rows.append([VOCAB_SIZE + word_ids[example.target_token], *negative_rows])
    context_masks = np.array(context_masks, float)
    output_rows = np.array(output_rows)
    input_vectors = row_usage / row_usage.sum(axis=1, keepdims=True) @ inputs.weights
    initial_hidden = context_masks / context_masks.sum(axis=1, keepdims=True) @ input_vectors

    def compute_loss(weights):
        # As in the original word2vec, each input receives the hidden vector's whole error instead of a fraction.
        hidden = initial_hidden + context_masks @ row_usage @ (weights - inputs.weights)
        scores = np.einsum("ed,ekd->ek", hidden, weights[output_rows])
        return np.logaddexp(0, scores * [-1, 1, 1, 1]).sum()

    gradient = compute_numerical_gradient(compute_loss, inputs.weights.astype(float))
    assert np.abs(gradient[:VOCAB_SIZE]).max() > 1
    assert np.abs(gradient[VOCAB_SIZE : 2 * VOCAB_SIZE]).max() > 1
    kernel_gradient = (inputs.weights - result.weights.values) / SMALL_LR
    np.testing.assert_allclose(kernel_gradient, gradient, atol=0.01 * np.abs(gradient).max())


def test_kernel_on_generic_cpu():
    command = [sys.executable, "-m", "pytest", __file__, "-k", "test_kernel_matches_reference"]
    command += ["-p", "no:cacheprovider"]
    completed = subprocess.run(command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stdout


def test_kernel_with_the_other_simd_width():
    """This runs on any CPU, because LLVM splits a vector that is wider than the registers."""
    program = f"""
import sys, pytest
from unittest.mock import patch
with patch("llvmlite.binding.get_host_cpu_features", return_value={{"avx512f": {SIMD_WIDTH == 8}}}):
    from wordkin.compute import simd_types
    assert simd_types.SIMD_WIDTH != {SIMD_WIDTH}
sys.exit(pytest.main([{__file__!r}, "-k", "test_kernel_matches_reference and 100", "-p", "no:cacheprovider"]))
"""
    completed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert completed.returncode == 0, completed.stdout + completed.stderr

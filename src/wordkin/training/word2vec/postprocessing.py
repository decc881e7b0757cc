"""Derivation of the word vectors from the trained input and output matrices."""

from dataclasses import replace

import numpy as np

from wordkin.compute.blas import limit_blas_threads
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.vocabulary import compute_keep_probabilities
from wordkin.embeddings.similarity import normalize_rows, solve_procrustes
from wordkin.training.base import TrainingResult
from wordkin.training.word2vec.parameters import Word2VecParameters, split_row_blocks, split_weights
from wordkin.training.word2vec.settings import Word2VecSettings, Word2VecWeights


def build_training_result(
    parameters: Word2VecParameters, settings: Word2VecSettings
) -> TrainingResult[Word2VecWeights]:
    """Return the word vectors and the weights. This takes over the memory of `parameters.shared_weights`.

    The rows are centered on their mean over the subsampled text. Otherwise, their common direction would make all
    cosines high.
    """
    words = parameters.words
    counts = parameters.counts
    if parameters.baseline is not None:
        parameters.baseline.shrink_changes(parameters.shared_weights.values)
    inputs, outputs, ngram_inputs = split_weights(parameters.shared_weights.release_as_array(), len(words))

    keep_probabilities = compute_keep_probabilities(counts, settings.sample)
    subsampled_counts = counts * keep_probabilities
    frequencies = (subsampled_counts / subsampled_counts.sum()).astype(np.float32)

    subwords = None
    rotation = None
    if parameters.subwords is not None:
        # Use only the inputs: an out-of-vocabulary word has no output row, and must be in the same space.
        subwords = replace(parameters.subwords, matrix=ngram_inputs)
        vectors = subwords.compose_vectors(words, inputs)
        means = _compute_weighted_means([vectors], frequencies)
        vectors -= means[0]
        subwords = replace(subwords, mean=means[0])
    else:
        means = _compute_weighted_means([inputs, outputs], frequencies)
        alignment_weights = np.sqrt(counts, dtype=np.float32)
        with ThreadPool(settings.threads) as pool:
            vectors, rotation = _combine_inputs_and_outputs(inputs, outputs, means, alignment_weights, pool)

    bias = settings.noise_power * np.log(counts) - np.log(keep_probabilities)  # see `predictors`
    weights = Word2VecWeights(
        inputs=inputs,
        outputs=outputs,
        means=means,
        keep=keep_probabilities.astype(np.float32),
        bias=bias.astype(np.float32),
        rotation=rotation,
    )
    return TrainingResult(vectors=vectors, counts=counts, weights=weights, subwords=subwords)


def _compute_weighted_means(matrices: list[np.ndarray], frequencies: np.ndarray) -> np.ndarray:
    return np.array([np.einsum("i,ij->j", frequencies, matrix) for matrix in matrices])


@limit_blas_threads()
def _combine_inputs_and_outputs(
    inputs: np.ndarray, outputs: np.ndarray, means: np.ndarray, alignment_weights: np.ndarray, pool: ThreadPool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sum of each word's centered unit input and rotated unit output, and the rotation.

    The sum of two estimates is less noisy than either. But a trained output is close to the inputs of the words that
    it co-occurs with, so a plain sum would make "very" similar to "good". After the outputs are rotated onto the
    inputs, an output describes only its own word.
    """
    dim = inputs.shape[1]
    input_mean, output_mean = means
    blocks = split_row_blocks(0, len(inputs))
    vectors = np.empty_like(inputs)

    def store_inputs_and_compute_covariance(block: slice) -> np.ndarray:
        vectors[block] = normalize_rows(inputs[block] - input_mean)
        unit_outputs = normalize_rows(outputs[block] - output_mean)
        return (unit_outputs.T * alignment_weights[block]) @ vectors[block]

    block_covariances = pool.map_bounded(store_inputs_and_compute_covariance, blocks)
    cross_covariance = sum(block_covariances, np.zeros((dim, dim)))
    # In one dimension, two unit vectors could cancel, so the outputs are dropped.
    rotation = solve_procrustes(cross_covariance) if dim > 1 else np.zeros((1, 1), np.float32)

    def add_rotated_outputs(block: slice) -> None:
        vectors[block] += normalize_rows(outputs[block] - output_mean) @ rotation

    pool.map_eager(add_rotated_outputs, blocks)
    return vectors, rotation

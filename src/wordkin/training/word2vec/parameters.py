"""The weight matrix that word2vec trains, its initial values, and the learning rate of each row.

For a vocabulary of V words, rows 0 to V - 1 are the words' inputs, rows V to 2V - 1 are their outputs, and the
remaining rows are the inputs of the n-grams.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import format_option
from wordkin.compute.bits import to_uint32_thresholds
from wordkin.compute.simd import AlignedMatrix, get_padded_width
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.vocabulary import compute_keep_probabilities
from wordkin.embeddings.subwords import MAX_NGRAM_LENGTH, MIN_NGRAM_LENGTH, Subwords, build_ngram_table
from wordkin.training.callbacks import Word2VecMatrices
from wordkin.training.warm_start import WarmStart
from wordkin.training.word2vec.sampling import SamplingConfig, build_alias_table
from wordkin.training.word2vec.settings import MIN_SUBSAMPLING_TOKENS, Word2VecSettings, Word2VecWeights

# A rare row gets few updates, so they are larger: its rate factor is (count / _RATE_REFERENCE_COUNT) ** _RATE_POWER.
_RATE_REFERENCE_COUNT = 500
_RATE_POWER = -0.3
_MIN_RATE_COUNT = 50  # the factor stops growing below this count, or a row would overfit its few contexts
_OUTPUT_RATE_FACTOR = 2  # outputs start at zero, so they have further to move
# The updates of a row within a tile are computed from the same weights, so they add up and can overshoot. A word's rate
# factor times its fraction of the subsampled text is therefore limited, which in practice affects tiny vocabularies.
_MAX_RATE_TIMES_FREQUENCY = 0.1

# In continued training, let f be the fraction of a row's occurrences that are in the new text. The row's learning rate
# is scaled by f ** _CONTINUED_RATE_POWER, and its total change by f ** _CONTINUED_CHANGE_POWER. A lower rate alone
# makes repeated updates stall, and a higher rate alone moves the other words away from those that the new text lacks.
_CONTINUED_RATE_POWER = 0.3
_CONTINUED_CHANGE_POWER = 0.6

# Rows are processed in blocks, so that no temporary array is as large as a matrix. Each block has its own random
# seed, so this value affects the results.
_ROW_BLOCK_SIZE = 1024

# Compiling the kernels for a new row width takes longer than a short run. Such a run therefore pads its rows with zeros
# to a multiple of one width, which costs it a few tenths of a second at most.
_SHARED_WIDTH = 128
_MAX_SHORT_RUN_EXAMPLES = 4_000_000
_MAX_SHORT_RUN_ROWS = 100_000  # which limits the padding to 50 MB

# For the memory estimate.
_MAX_REPLICAS_PER_WORKER = 200_000  # a worker uses no more rows than this in a round
_MAX_ESTIMATED_WORKERS = 8  # more workers need no more replicas, because the length of a round is capped


class WarmStartBaseline(NamedTuple):
    """The state at the start of continued training."""

    weights: np.ndarray
    new_fractions: np.ndarray  # for each row, the fraction of its occurrences that are in the new text

    def shrink_changes(self, trained_weights: np.ndarray) -> None:
        """Move each row of `trained_weights` back toward its baseline, in place."""
        change_factors = (self.new_fractions**_CONTINUED_CHANGE_POWER).astype(np.float32)
        trained_weights -= self.weights
        trained_weights *= change_factors[:, None]
        trained_weights += self.weights


@dataclass(frozen=True, kw_only=True)
class Word2VecParameters:
    """The weights in training, and the fixed tables that the kernels read."""

    words: list[str]
    counts: np.ndarray  # in all the text that the model has seen, including that of a warm start
    shared_weights: AlignedMatrix  # shared by all workers
    rate_factors: np.ndarray  # the factor of the learning rate for each row
    sampling: SamplingConfig
    subwords: Subwords | None  # its matrix is empty, because the n-grams' rows are in `shared_weights`
    baseline: WarmStartBaseline | None

    def copy_matrices(self) -> Word2VecMatrices:
        """Return a copy of the matrices as they would be if training ended now."""
        weights = self.shared_weights.values.copy()
        if self.baseline is not None:
            self.baseline.shrink_changes(weights)
        word_inputs, outputs, ngram_inputs = split_weights(weights, len(self.words))
        subwords = None if self.subwords is None else replace(self.subwords, matrix=ngram_inputs)
        return Word2VecMatrices(self.words, word_inputs, outputs, subwords)


class _NgramIndex(NamedTuple):
    """The n-grams of each word in CSR form: word w has the n-grams `indices[indptr[w] : indptr[w + 1]]`."""

    indices: np.ndarray
    indptr: np.ndarray
    ngram_count: int

    def compute_row_counts(self, word_counts: np.ndarray) -> np.ndarray:
        """Return a count for each row of the weights. An n-gram's count is the sum over the words that contain it."""
        entry_counts = word_counts.repeat(np.diff(self.indptr))
        ngram_counts = np.bincount(self.indices, weights=entry_counts, minlength=self.ngram_count)
        return np.concatenate([word_counts, word_counts, ngram_counts])


def split_weights(weights: np.ndarray, vocab_size: int) -> list[np.ndarray]:
    """Return views of the words' inputs, the words' outputs and the n-grams' inputs."""
    return np.split(weights, [vocab_size, 2 * vocab_size])


def split_row_blocks(start: int, end: int) -> list[slice]:
    """Return consecutive slices that cover the rows from `start` to `end`."""
    return [slice(first, min(first + _ROW_BLOCK_SIZE, end)) for first in range(start, end, _ROW_BLOCK_SIZE)]


def initialize_parameters(
    text: EncodedText,
    settings: Word2VecSettings,
    skipgram: bool,
    initial_weights: WarmStart | Word2VecMatrices | None,
    pool: ThreadPool,
) -> Word2VecParameters:
    """Return the parameters at the start of training. `trainer.fit_parameters` describes the arguments."""
    vocab_size = len(text.words)
    subwords = None
    ngram_index = _NgramIndex(indices=np.zeros(0, int), indptr=np.zeros(vocab_size + 1, int), ngram_count=0)
    if settings.subwords:
        initial_subwords = initial_weights.subwords if isinstance(initial_weights, Word2VecMatrices) else None
        subwords, ngram_index = _build_ngram_index(text.words, initial_subwords)

    example_count = int(text.counts.sum()) * settings.epochs * (settings.window if skipgram else 1)
    weights = _create_random_weights(vocab_size, ngram_index.ngram_count, example_count, settings, pool)
    total_counts = text.counts
    baseline = None
    if isinstance(initial_weights, Word2VecMatrices):
        _load_matrices(weights, initial_weights)
    elif isinstance(initial_weights, WarmStart):
        total_counts = text.counts + _load_warm_start(weights, initial_weights, text.words, subwords)
        new_fractions = ngram_index.compute_row_counts(text.counts) / ngram_index.compute_row_counts(total_counts)
        baseline = WarmStartBaseline(weights.values.copy(), new_fractions)

    return Word2VecParameters(
        words=text.words,
        counts=total_counts,
        shared_weights=weights,
        rate_factors=_compute_rate_factors(total_counts, ngram_index, settings.sample, baseline),
        sampling=_build_sampling_config(text.counts, total_counts, ngram_index, settings, skipgram),
        subwords=subwords,
        baseline=baseline,
    )


def _build_ngram_index(words: list[str], initial_subwords: Subwords | None) -> tuple[Subwords, _NgramIndex]:
    """Index the n-grams of `words`, in the table of `initial_subwords` if there is one, which must cover them."""
    min_length = MIN_NGRAM_LENGTH if initial_subwords is None else initial_subwords.min_length
    max_length = MAX_NGRAM_LENGTH if initial_subwords is None else initial_subwords.max_length
    keys, ngram_indices, word_indices = build_ngram_table(words, min_length, max_length)
    indptr = np.searchsorted(word_indices, np.arange(len(words) + 1))
    if initial_subwords is None:
        return Subwords(min_length, max_length, np.zeros(0), keys), _NgramIndex(ngram_indices, indptr, len(keys))
    row_count = len(initial_subwords.matrix)
    has_buckets = initial_subwords.keys is None
    rows = keys.astype(int) % row_count if has_buckets else np.searchsorted(np.asarray(initial_subwords.keys), keys)
    return replace(initial_subwords, matrix=np.zeros(0)), _NgramIndex(rows[ngram_indices], indptr, row_count)


def _check_memory(vocab_size: int, row_count: int, settings: Word2VecSettings) -> None:
    replica_count = min(row_count, _MAX_REPLICAS_PER_WORKER) * min(settings.threads, _MAX_ESTIMATED_WORKERS)
    peak_row_count = row_count + replica_count + vocab_size  # the last term is for the final word vectors
    limits.check_memory(
        4 * get_padded_width(settings.dim) * peak_row_count,
        f"Training {vocab_size:,} words at {format_option('dim', settings.dim)}",
        f"Lower {format_option('dim')} or {format_option('max_vocab')}, or raise {format_option('min_count')}.",
    )


def _create_random_weights(
    vocab_size: int, ngram_count: int, example_count: int, settings: Word2VecSettings, pool: ThreadPool
) -> AlignedMatrix:
    """Return weights with uniformly random inputs and zero outputs."""
    row_count = 2 * vocab_size + ngram_count
    _check_memory(vocab_size, row_count, settings)
    is_short_run = example_count <= _MAX_SHORT_RUN_EXAMPLES and row_count <= _MAX_SHORT_RUN_ROWS
    min_width = math.ceil(settings.dim / _SHARED_WIDTH) * _SHARED_WIDTH if is_short_run else 0
    weights = AlignedMatrix(row_count, settings.dim, min_width)
    scale = min(20 / settings.dim, 1)  # 20 times the original word2vec's, so that a short run leaves zero sooner

    def fill_block(block: slice) -> None:
        rng = np.random.default_rng([settings.seed, 0, block.start])  # the epochs use 1 and up in the second position
        uniform_values = rng.random(weights.values[block].shape, np.float32)
        weights.values[block] = (uniform_values - 0.5) * scale

    input_blocks = split_row_blocks(0, vocab_size) + split_row_blocks(2 * vocab_size, row_count)
    pool.map_eager(fill_block, input_blocks)
    return weights


def _load_matrices(weights: AlignedMatrix, matrices: Word2VecMatrices) -> None:
    word_inputs, outputs, ngram_inputs = split_weights(weights.values, len(matrices.words))
    word_inputs[:] = matrices.word_inputs
    outputs[:] = matrices.outputs
    if matrices.subwords is not None:
        ngram_inputs[:] = matrices.subwords.matrix


def _load_warm_start(
    weights: AlignedMatrix, warm_start: WarmStart, words: list[str], subwords: Subwords | None
) -> np.ndarray:
    """Copy the model's rows to their positions in `weights`, and return its count of each of `words`."""
    assert isinstance(warm_start.weights, Word2VecWeights)
    word_inputs, outputs, ngram_inputs = split_weights(weights.values, len(words))
    word_rows = warm_start.find_rows_in(words)
    word_inputs[word_rows] = warm_start.weights.inputs
    outputs[word_rows] = warm_start.weights.outputs
    old_subwords = warm_start.embeddings.subwords
    if subwords is not None and old_subwords is not None:
        ngram_rows = np.searchsorted(np.asarray(subwords.keys), np.asarray(old_subwords.keys))
        ngram_inputs[ngram_rows] = old_subwords.matrix
    old_counts = np.zeros(len(words), np.int64)
    old_counts[word_rows] = np.asarray(warm_start.embeddings.counts)
    return old_counts


def _compute_rate_factors(
    counts: np.ndarray, ngram_index: _NgramIndex, sample: float, baseline: WarmStartBaseline | None
) -> np.ndarray:
    vocab_size = len(counts)
    subsampled_counts = counts * compute_keep_probabilities(counts, sample)
    row_counts = np.maximum(ngram_index.compute_row_counts(subsampled_counts), _MIN_RATE_COUNT)
    factors = (row_counts / _RATE_REFERENCE_COUNT) ** _RATE_POWER
    factors[vocab_size : 2 * vocab_size] *= _OUTPUT_RATE_FACTOR
    word_limits = _MAX_RATE_TIMES_FREQUENCY * subsampled_counts.sum() / np.maximum(subsampled_counts, 1)
    factors[: 2 * vocab_size] = np.minimum(factors[: 2 * vocab_size], np.tile(word_limits, 2))
    if baseline is not None:
        factors *= baseline.new_fractions**_CONTINUED_RATE_POWER
    return factors.astype(np.float32)


def _build_sampling_config(
    new_counts: np.ndarray,
    total_counts: np.ndarray,
    ngram_index: _NgramIndex,
    settings: Word2VecSettings,
    skipgram: bool,
) -> SamplingConfig:
    # By the counts of a very short new text, every word would be frequent, and subsampling would drop it.
    subsampling_counts = new_counts if new_counts.sum() >= MIN_SUBSAMPLING_TOKENS else total_counts
    keep_probabilities = compute_keep_probabilities(subsampling_counts, settings.sample)
    first_ngram_row = 2 * len(total_counts)
    return SamplingConfig(
        window=settings.window,
        negative=settings.negative,
        skipgram=skipgram,
        weight_decay=settings.weight_decay,
        keep_thresholds=to_uint32_thresholds(keep_probabilities),
        alias_table=build_alias_table(total_counts.astype(np.float64) ** settings.noise_power),
        ngram_indptr=ngram_index.indptr.astype(np.uint32),
        ngram_rows=(ngram_index.indices + first_ngram_row).astype(np.uint32),
        min_window_radius=settings.min_window_radius,
    )

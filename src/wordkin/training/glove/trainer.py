"""Train GloVe: count co-occurrences, tile them, fit one diagonal of tiles per step, and combine each word's vectors."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import format_option
from wordkin.common.progress import log_info
from wordkin.compute.simd import AlignedMatrix, get_padded_width
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.similarity import solve_procrustes
from wordkin.embeddings.whitening import compute_sqrt_weights, compute_weighted_covariance, compute_whitening_matrix
from wordkin.training.base import EpochMetrics, TrainingResult
from wordkin.training.context import TrainingContext, make_no_context_error
from wordkin.training.epochs import LossSum, run_epochs
from wordkin.training.glove.kernel import train_tiles
from wordkin.training.glove.settings import GloveSettings, GloveWeights
from wordkin.training.glove.tiles import TiledMatrix, build_tiled_matrix
from wordkin.training.svd.counting import count_cooccurrences
from wordkin.training.svd.row_blocks import count_entries

# Above about this sum of entry weights, a word's learning rate falls with the square root of the sum. That has the
# effect of AdaGrad without its state.
_RATE_DECAY_WEIGHT_SUM = 100.0
_MAX_UNTRAINED_ERROR = 20.0  # about the logarithm of the largest count, for which an untrained model predicts 0
_WHITENING_POWER = 0.25
_VARIANCE_FLOOR = 0.1  # as a fraction of the mean variance; a weaker direction is noise, and is not amplified further
_PEAK_MATRIX_COUNT = 7  # matrices with a row per word that are in memory while the vectors are combined


class _GloveTrainer:
    """The `Trainer` of GloVe. A step is one diagonal of tiles."""

    untrained_loss = _MAX_UNTRAINED_ERROR**2

    def __init__(self, matrix: TiledMatrix, settings: GloveSettings, pool: ThreadPool) -> None:
        self.steps_per_epoch = matrix.partition_count
        self._matrix = matrix
        self._settings = settings
        self._pool = pool
        self._rate_factors = ((1 + matrix.weight_sums / _RATE_DECAY_WEIGHT_SUM) ** -0.5).astype(np.float32)

        row_count = 2 * len(matrix.parameter_rows)  # the words, followed by the contexts
        self._biases = np.zeros(row_count, np.float32)
        self._vectors = AlignedMatrix(row_count, settings.dim)
        uniform_values = np.random.default_rng(settings.seed).random((row_count, settings.dim), np.float32)
        self._vectors.values[:] = (uniform_values - 0.5) / settings.dim  # as in the reference implementation

    def train_epoch(self, epoch: int, first_step: int) -> Iterator[LossSum]:
        settings = self._settings
        offsets = np.random.default_rng([settings.seed, epoch]).permutation(self.steps_per_epoch)
        for step in range(first_step, self.steps_per_epoch):
            progress = (epoch + step / self.steps_per_epoch) / settings.epochs
            yield self._train_diagonal(self._matrix.get_diagonal(offsets[step]), settings.lr * (1 - progress))

    def _train_diagonal(self, tiles: np.ndarray, learning_rate: float) -> LossSum:
        entries = self._matrix.entries
        word_rates = self._rate_factors * np.float32(learning_rate)
        losses = np.zeros(len(tiles))
        tiles_by_thread = np.array_split(tiles, self._pool.thread_count)
        losses_by_thread = np.array_split(losses, self._pool.thread_count)

        def train_shard(thread_index: int) -> None:
            shard = tiles_by_thread[thread_index]
            train_tiles(entries, shard, self._vectors, self._biases, word_rates, losses_by_thread[thread_index])

        self._pool.run_on_all_threads(train_shard)
        starts, stops, _ = tiles.T
        return LossSum(float(losses.sum()), int((stops - starts).sum()))

    def add_holdout_metrics(self, metrics: EpochMetrics) -> EpochMetrics:
        return metrics

    def format_throughput(self, seconds: float) -> str:
        return f"{seconds:.1f} s"

    def get_weight_arrays(self) -> Iterable[np.ndarray]:
        return self._vectors.padded, self._biases

    def get_state(self) -> Mapping[str, np.ndarray]:
        return {"rows": self._vectors.padded, "biases": self._biases}

    def set_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._vectors.padded[:] = arrays["rows"]
        self._biases[:] = arrays["biases"]

    def export_weights(self) -> GloveWeights:
        """Return a copy of the parameters in vocabulary order."""
        rows = self._matrix.parameter_rows
        word_vectors, context_vectors = np.split(self._vectors.values, 2)
        biases = self._biases.reshape(2, -1)
        return GloveWeights(inputs=word_vectors[rows], outputs=context_vectors[rows], biases=biases[:, rows])

    def find_isolated_words(self) -> np.ndarray:
        """Return a mask of the words that co-occur with no word."""
        return np.asarray(self._matrix.weight_sums[self._matrix.parameter_rows] == 0)


def _combine_vectors(weights: GloveWeights, counts: np.ndarray) -> np.ndarray:
    """Return the sum of each word's centered word and context vectors, partially whitened.

    A context vector lies near the words that it co-occurs with, so the paper's plain sum makes "quality" a neighbor
    of "good". Rotating the context vectors onto the word vectors first keeps only their information about the word
    itself. The dominant directions mostly encode word frequency, and whitening stops them from dominating cosines.
    """
    word_weights = compute_sqrt_weights(counts)
    vectors = weights.inputs - np.einsum("i,ij->j", word_weights, weights.inputs)
    context_vectors = weights.outputs - np.einsum("i,ij->j", word_weights, weights.outputs)
    rotation = solve_procrustes((context_vectors.T * word_weights) @ vectors)
    vectors += context_vectors @ rotation

    covariance = compute_weighted_covariance(vectors, word_weights)
    return vectors @ compute_whitening_matrix(
        covariance, power=_WHITENING_POWER, variance_floor=_VARIANCE_FLOOR, relative_to="mean", kind="pca"
    )


def train_glove(context: TrainingContext, settings: GloveSettings) -> TrainingResult[GloveWeights]:
    corpus = context.corpus
    vocab_size = len(corpus.words)
    limits.check_memory(
        4 * _PEAK_MATRIX_COUNT * vocab_size * get_padded_width(settings.dim),
        f"Training GloVe on {vocab_size:,} words at {format_option('dim', settings.dim)}",
        f"Lower {format_option('dim')} or {format_option('max_vocab')}, or raise {format_option('min_count')}.",
    )
    with ThreadPool(settings.threads) as pool:
        blocks = count_cooccurrences(corpus, settings, pool)
        entry_count = count_entries(blocks)
        if not entry_count:
            raise make_no_context_error()
        log_info(f"The {vocab_size:,} x {vocab_size:,} matrix has {entry_count:,} entries.")
        trainer = _GloveTrainer(build_tiled_matrix(blocks, vocab_size, pool), settings, pool)
        limits.release_memory()
        history = run_epochs(trainer, settings.epochs, settings.lr, context.checkpoints, context.callback_runner)

    weights = trainer.export_weights()
    is_isolated = trainer.find_isolated_words()
    del trainer  # frees the tiles
    vectors = _combine_vectors(weights, corpus.counts)
    vectors[is_isolated] = 0  # they still have their random initial values; the count model also gives them zeros
    return TrainingResult(vectors=vectors, counts=corpus.counts, weights=weights, history=history)

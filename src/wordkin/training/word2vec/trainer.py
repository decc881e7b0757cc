"""The entry points of word2vec training, and its implementation of the `Trainer` protocol."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordkin.common import limits
from wordkin.compute.process_group import SINGLE_PROCESS, ProcessGroup
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import TokenIdBuffer
from wordkin.training.base import EpochMetrics, TrainingResult
from wordkin.training.callbacks import CallbackRunner, Word2VecMatrices
from wordkin.training.checkpoints import CheckpointStore
from wordkin.training.context import TrainingContext
from wordkin.training.epochs import LossSum, run_epochs
from wordkin.training.warm_start import WarmStart
from wordkin.training.word2vec.distributed import synchronize_ranks
from wordkin.training.word2vec.parameters import Word2VecParameters, initialize_parameters
from wordkin.training.word2vec.postprocessing import build_training_result
from wordkin.training.word2vec.schedule import (
    LoadedRounds,
    build_epoch_rounds,
    compute_schedule,
    load_rounds,
    select_steps,
)
from wordkin.training.word2vec.settings import Word2VecSettings, Word2VecWeights
from wordkin.training.word2vec.workers import Workers

_CHECKPOINT_KEY = "master"  # of the shared weights in a checkpoint file


class FitResult(NamedTuple):
    parameters: Word2VecParameters
    history: tuple[EpochMetrics, ...]


def train_word2vec(
    context: TrainingContext, settings: Word2VecSettings, *, skipgram: bool
) -> TrainingResult[Word2VecWeights]:
    """Train on the pipeline's corpus, and derive the word vectors from the trained matrices."""
    parameters, history = fit_parameters(
        context.corpus,
        settings,
        skipgram=skipgram,
        callback_runner=context.callback_runner,
        initial_weights=context.warm_start,
        checkpoints=context.checkpoints,
        process_group=context.process_group,
    )
    result = build_training_result(parameters, settings)
    return replace(result, history=history)


def fit_parameters(
    text: EncodedText,
    settings: Word2VecSettings,
    *,
    skipgram: bool,
    callback_runner: CallbackRunner,
    initial_weights: WarmStart | Word2VecMatrices | None = None,
    input_rate_factors: np.ndarray | None = None,
    checkpoints: CheckpointStore | None = None,
    process_group: ProcessGroup = SINGLE_PROCESS,
) -> FitResult:
    """Train the input and output matrices of word2vec.

    Args:
        text: The token ids, and the vocabulary with its counts.
        settings: The hyperparameters.
        skipgram: Whether to train skip-gram instead of CBOW.
        callback_runner: Runs after each epoch. It can copy the matrices and stop training.
        initial_weights: None starts from random inputs. `Word2VecMatrices` must have exactly the words of `text`, and
            are trained at the full learning rate. A `WarmStart` has a subset of the words, and each of its rows
            changes according to the fraction of its occurrences that are in `text`.
        input_rate_factors: A factor of the learning rate for each word's input row, or one for all. 0 freezes a row.
        checkpoints: Where to load and save checkpoints, if anywhere.
        process_group: The ranks that share the run. `text.ids` is this rank's shard.

    Raises:
        WordkinError: If the matrices do not fit in memory, or training diverges.
    """
    with ThreadPool(settings.threads) as pool:
        parameters = initialize_parameters(text, settings, skipgram, initial_weights, pool)
        if input_rate_factors is not None:
            parameters.rate_factors[: len(text.words)] *= input_rate_factors
        limits.release_memory()
        trainer = _Word2VecTrainer(text.ids, parameters, settings, pool, process_group)
        history = run_epochs(
            trainer, settings.epochs, settings.lr, checkpoints, callback_runner, parameters.copy_matrices
        )
    del trainer  # frees the workers' buffers
    limits.release_memory()
    return FitResult(parameters, history)


class _Word2VecTrainer:
    """Each step runs several rounds on this rank's workers, and then synchronizes the ranks."""

    def __init__(
        self,
        token_ids: TokenIdBuffer,
        parameters: Word2VecParameters,
        settings: Word2VecSettings,
        pool: ThreadPool,
        process_group: ProcessGroup,
    ) -> None:
        self._token_ids = token_ids
        self._id_count = len(token_ids)
        self._settings = settings
        self._pool = pool
        self._process_group = process_group
        self._shared_weights = parameters.shared_weights
        self._schedule = compute_schedule(
            self._id_count, len(parameters.rate_factors), settings, parameters.sampling.skipgram, process_group
        )
        self._workers = Workers(
            parameters.shared_weights,
            parameters.rate_factors,
            parameters.sampling,
            worker_count=settings.threads,
            max_shard_length=self._schedule.max_shard_length,
            pool=pool,
        )
        self._synced_weights: AlignedMatrix | None = None  # as of the last synchronization of the ranks
        if process_group.size > 1:
            weights = parameters.shared_weights
            self._synced_weights = AlignedMatrix.from_array(weights.values, weights.kernel_dim)
        self._received_bytes = 0.0  # summed over the ranks, in the last synchronization
        self.steps_per_epoch = self._schedule.step_count
        self.untrained_loss = (settings.negative + 1) * math.log(2)

    def train_epoch(self, epoch: int, first_step: int) -> Iterator[LossSum]:
        schedule = self._schedule
        rounds = build_epoch_rounds(self._id_count, schedule, epoch, self._settings, self._process_group.rank)
        step_ranges = [
            range(start, min(start + schedule.steps_per_call, schedule.step_count))
            for start in range(first_step, schedule.step_count, schedule.steps_per_call)
        ]

        def load_steps(steps: range) -> LoadedRounds:
            return load_rounds(select_steps(rounds, schedule, steps), self._token_ids)

        with ThreadPool(1) as reader:  # reads the next steps while the workers train
            for steps, loaded_rounds in zip(step_ranges, reader.map_bounded(load_steps, step_ranges), strict=True):
                yield self._train_and_synchronize(loaded_rounds)._replace(step_count=len(steps))

    def _train_and_synchronize(self, rounds: LoadedRounds) -> LossSum:
        local_loss = self._workers.train_rounds(rounds)
        changed_mask = self._workers.changed_mask
        received_bytes = 0
        if self._synced_weights is not None:
            received_bytes = synchronize_ranks(
                self._shared_weights, self._synced_weights, changed_mask, self._pool, self._process_group
            )
        changed_mask[:] = 0
        sums = self._process_group.all_reduce_sum(local_loss.total, local_loss.example_count, received_bytes)
        total_loss, example_count, self._received_bytes = sums.tolist()
        return LossSum(total_loss, example_count)

    def add_holdout_metrics(self, metrics: EpochMetrics) -> EpochMetrics:
        return metrics

    def format_throughput(self, seconds: float) -> str:
        if self._synced_weights is None:
            return f"{seconds:.1f} s"
        size_per_rank = limits.format_size(self._received_bytes / self._process_group.size)
        return f"{seconds:.1f} s; a rank received about {size_per_rank} {self.steps_per_epoch} times"

    def get_weight_arrays(self) -> Iterable[np.ndarray]:
        return [self._shared_weights.padded]

    def get_state(self) -> Mapping[str, np.ndarray]:
        return {_CHECKPOINT_KEY: self._shared_weights.padded}

    def set_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        values = arrays[_CHECKPOINT_KEY][:, : self._settings.dim]  # the padding differs between versions
        self._shared_weights.values[:] = values
        if self._synced_weights is not None:
            self._synced_weights.values[:] = values

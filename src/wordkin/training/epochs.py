"""The epoch loop that all iterative methods share: progress, loss history, divergence, checkpoints and callbacks."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from wordkin.common.errors import WordkinError, format_option
from wordkin.common.progress import log_info, show_progress
from wordkin.training.base import EpochMetrics
from wordkin.training.callbacks import CallbackRunner, EpochEnd, Word2VecMatrices
from wordkin.training.checkpoints import CheckpointStore

# Training has diverged if the mean loss exceeds an untrained model's by this factor.
_MAX_LOSS_RATIO = 3
# The mean over an epoch's first examples may spike and recover, so it has a higher limit.
_MAX_EARLY_LOSS_RATIO = 30
_EARLY_EXAMPLE_COUNT = 10_000
_MAX_ABSOLUTE_WEIGHT = 1e3  # far above any weight of a converging model
_LOGGED_EPOCH_COUNT = 10  # approximate, regardless of the length of the run


class LossSum(NamedTuple):
    """The summed loss of some examples, and their number."""

    total: float
    example_count: float
    step_count: int = 1  # the steps that trained on them


class Trainer(Protocol):
    """A model that `run_epochs` can train. An epoch consists of steps, and a checkpoint can follow any step."""

    steps_per_epoch: int
    untrained_loss: float  # per example; the reference for detecting divergence

    def train_epoch(self, epoch: int, first_step: int) -> Iterator[LossSum]:
        """Run an epoch from `first_step` to its end, and yield the loss after one or more steps. Indices start at 0."""

    def add_holdout_metrics(self, metrics: EpochMetrics) -> EpochMetrics:
        """Return `metrics` with the results on held-out text added, if the method holds any out."""

    def format_throughput(self, seconds: float) -> str:
        """Describe the speed of an epoch that took `seconds`, for the log."""

    def get_weight_arrays(self) -> Iterable[np.ndarray]:
        """Return the arrays to check for divergence."""

    def get_state(self) -> Mapping[str, np.ndarray]:
        """Return everything that `set_state` needs to resume with a bit-identical result."""

    def set_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Restore the result of `get_state`."""


@dataclass
class _LoopState:
    completed_steps: int = 0  # in the whole run
    loss_sum: float = 0.0  # in the current epoch
    example_count: float = 0.0  # in the current epoch
    history: list[EpochMetrics] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "steps": self.completed_steps,
            "loss": self.loss_sum,
            "examples": self.example_count,
            "history": [dataclasses.asdict(metrics) for metrics in self.history],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            completed_steps=data["steps"],
            loss_sum=data["loss"],
            example_count=data["examples"],
            history=[EpochMetrics(**metrics) for metrics in data["history"]],
        )


def run_epochs(
    trainer: Trainer,
    epochs: int,
    lr: float,
    checkpoints: CheckpointStore | None,
    callback_runner: CallbackRunner,
    copy_matrices: Callable[[], Word2VecMatrices] | None = None,
) -> tuple[EpochMetrics, ...]:
    """Train from the beginning or from a checkpoint, and return the metrics of each epoch that had examples.

    Args:
        trainer: The model to train in place.
        epochs: The number of epochs in the whole run.
        lr: The learning rate, which is only quoted in the divergence error.
        checkpoints: Where to load and save checkpoints, or None to use none.
        callback_runner: Runs after each epoch, and may stop training.
        copy_matrices: Provides `EpochEnd.matrices`, if the method has them.

    Raises:
        WordkinError: If training diverges, or the checkpoint cannot be resumed.
    """
    return _EpochLoop(trainer, epochs, lr, checkpoints).run(callback_runner, copy_matrices)


class _EpochLoop:
    def __init__(self, trainer: Trainer, epochs: int, lr: float, checkpoints: CheckpointStore | None) -> None:
        self._trainer = trainer
        self._epochs = epochs
        self._lr = lr
        self._checkpoints = checkpoints
        self._total_steps = epochs * trainer.steps_per_epoch
        self._state = _LoopState()

    @property
    def _completed_epochs(self) -> int:
        return self._state.completed_steps // self._trainer.steps_per_epoch

    @property
    def _step_in_epoch(self) -> int:
        """The index of the next step in its epoch."""
        return self._state.completed_steps % self._trainer.steps_per_epoch

    def run(
        self, callback_runner: CallbackRunner, copy_matrices: Callable[[], Word2VecMatrices] | None
    ) -> tuple[EpochMetrics, ...]:
        self._load_checkpoint()
        with show_progress("Training", self._total_steps) as update_progress:
            for epoch in range(self._completed_epochs, self._epochs):
                start_time = time.perf_counter()
                self._train_epoch(epoch, update_progress)
                epoch_end = self._finish_epoch(time.perf_counter() - start_time)
                epoch_end.copy_matrices = copy_matrices
                should_stop = callback_runner.run_callback(epoch_end)
                if should_stop:
                    log_info(f"Stopped after epoch {epoch_end.epoch} of {self._epochs}.")
                    break
                self._save_checkpoint_if_due()  # after the callback, which a resumed run would otherwise skip
        self._check_weights()
        return tuple(self._state.history)

    def _train_epoch(self, epoch: int, update_progress: Callable[[int], object]) -> None:
        state = self._state
        for step_loss in self._trainer.train_epoch(epoch, self._step_in_epoch):
            state.completed_steps += step_loss.step_count
            state.loss_sum += step_loss.total
            state.example_count += step_loss.example_count
            is_last_step = self._step_in_epoch == 0
            self._check_loss(epoch, is_last_step)
            update_progress(state.completed_steps)
            if not is_last_step:
                self._save_checkpoint_if_due()

    def _finish_epoch(self, seconds: float) -> EpochEnd:
        """Record and log the epoch's metrics, unless it had no example, and reset the sums."""
        state = self._state
        if state.example_count:
            metrics = EpochMetrics(epoch=self._completed_epochs, loss=state.loss_sum / state.example_count)
            metrics = self._trainer.add_holdout_metrics(metrics)
            state.history.append(metrics)
            self._log_epoch(metrics, seconds)
        else:
            metrics = EpochMetrics(epoch=self._completed_epochs, loss=math.nan)
        epoch_end = EpochEnd(**vars(metrics), epochs=self._epochs, examples=round(state.example_count))
        state.loss_sum = 0.0
        state.example_count = 0.0
        return epoch_end

    def _log_epoch(self, metrics: EpochMetrics, seconds: float) -> None:
        interval = max(1, self._epochs // _LOGGED_EPOCH_COUNT)
        if metrics.epoch not in (1, self._epochs) and metrics.epoch % interval != 0:
            return
        values = ", ".join(
            f"{name.replace('_', ' ')} {value:.4f}" for name, value in metrics.to_dict().items() if name != "epoch"
        )
        log_info(f"Epoch {metrics.epoch}/{self._epochs}: {values} ({self._trainer.format_throughput(seconds)})")

    def _load_checkpoint(self) -> None:
        checkpoint = self._checkpoints.load() if self._checkpoints else None
        if checkpoint is None:
            return
        self._trainer.set_state(checkpoint.arrays)
        self._state = _LoopState.from_json(checkpoint.state)
        log_info(f"Resuming at {self._state.completed_steps / self._total_steps:.0%}.")

    def _save_checkpoint_if_due(self) -> None:
        if self._checkpoints and self._checkpoints.is_due():
            self._checkpoints.save(self._trainer.get_state(), self._state.to_json())

    def _check_loss(self, epoch: int, is_last_step: bool) -> None:
        state = self._state
        if not state.example_count:
            return
        mean_loss = state.loss_sum / state.example_count
        is_early = not is_last_step and state.example_count <= _EARLY_EXAMPLE_COUNT
        max_ratio = _MAX_EARLY_LOSS_RATIO if is_early else _MAX_LOSS_RATIO
        if math.isnan(mean_loss) or mean_loss > max_ratio * self._trainer.untrained_loss:
            raise self._make_divergence_error(epoch + 1, f"the loss is {mean_loss:.3g}")

    def _check_weights(self) -> None:
        """Detect divergence in the last step, whose update no loss reflects."""
        for array in self._trainer.get_weight_arrays():
            is_bounded = -_MAX_ABSOLUTE_WEIGHT < array.min() <= array.max() < _MAX_ABSOLUTE_WEIGHT  # false for NaN
            if not is_bounded:
                raise self._make_divergence_error(self._completed_epochs, "the weights have grown without bound")

    def _make_divergence_error(self, epoch_number: int, symptom: str) -> WordkinError:
        hint = f"Lower {format_option('lr')}, which is {self._lr:g}"
        if self._checkpoints and self._checkpoints.owns_file:
            hint += f", and delete {self._checkpoints.path} to restart"
        return WordkinError(f"Training diverged in epoch {epoch_number}: {symptom}. No model was saved. {hint}.")

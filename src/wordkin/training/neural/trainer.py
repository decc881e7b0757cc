"""Train the `NeuralCBOW` network."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import torch

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.tensor_file import add_key_prefix, select_key_prefix
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.training.base import EpochMetrics, TrainingResult
from wordkin.training.context import TrainingContext, make_no_context_error
from wordkin.training.epochs import LossSum, run_epochs
from wordkin.training.neural.batches import Batch, split_dataset
from wordkin.training.neural.gradients import backpropagate_batch
from wordkin.training.neural.initialization import initialize_from_counts
from wordkin.training.neural.network import (
    TRAINING_NARROWING,
    NeuralCBOW,
    convert_to_arrays,
    convert_to_tensors,
    predict_top_k,
)
from wordkin.training.neural.optimizers import build_optimizer, update_learning_rates
from wordkin.training.neural.runtime import isolate_torch_state
from wordkin.training.neural.settings import (
    MAX_SMALL_CORPUS_TOKEN_COUNT,
    NETWORK_KEY_PREFIX,
    NeuralSettings,
    NeuralWeights,
)

_MAX_FULL_SOFTMAX_VOCAB_SIZE = 2000  # with SGD, or for a small corpus
_CUTOFFS = (160, 640, 2000, 6000, 50_000)  # by Zipf's law, each tail cluster then has a small fraction of the targets
_ADAM_EMBEDDING_STD = 0.1  # Adam's steps have a fixed size, and would take long to outweigh PyTorch's default of 1
_MAX_EVALUATION_SCORE_COUNT = 1 << 21  # per batch of the holdout set: 8 MB
_LOSS_READ_INTERVAL = 32  # steps between reads of the loss from a GPU, each of which waits for all queued work
_PENDING_LOSS_KEY = "pending_loss"


def _choose_cutoffs(corpus: EncodedCorpus, settings: NeuralSettings) -> list[int]:
    """Return the cutoffs of an adaptive softmax, or an empty list for a full softmax."""
    vocab_size = len(corpus.words)
    prefers_full_softmax = settings.optimizer == "sgd" or corpus.token_count <= MAX_SMALL_CORPUS_TOKEN_COUNT
    if prefers_full_softmax and vocab_size <= _MAX_FULL_SOFTMAX_VOCAB_SIZE:
        return []
    # Most of the words must lie beyond a cutoff, and its cluster's projection needs a width of at least 1.
    return [
        cutoff
        for depth, cutoff in enumerate(_CUTOFFS, start=1)
        if vocab_size > 2 * cutoff and settings.hidden >= TRAINING_NARROWING**depth
    ]


def _build_network(corpus: EncodedCorpus, settings: NeuralSettings) -> NeuralCBOW:
    vocab_size = len(corpus.words)
    hidden_parameter_count = 2 * settings.window * settings.dim * settings.hidden
    parameter_count = vocab_size * (settings.dim + settings.hidden) + hidden_parameter_count
    score_count = min(vocab_size, 10_000) * settings.batch_size
    limits.check_memory(
        # A parameter also has a gradient and Adam's two moments, and a score has a gradient and a probability.
        4 * (4 * parameter_count + 3 * score_count),
        f"A network for {vocab_size:,} words",
        f"Lower {format_option('dim')}, {format_option('hidden')}, {format_option('batch_size')} "
        f"or {format_option('max_vocab')}.",
    )
    cutoffs = _choose_cutoffs(corpus, settings)
    return NeuralCBOW(vocab_size, settings.dim, settings.window, settings.hidden, cutoffs, TRAINING_NARROWING)


def _get_loss_read_interval(device: str) -> int:
    return 1 if torch.device(device).type == "cpu" else _LOSS_READ_INTERVAL


class _NeuralTrainer:
    """The `Trainer` of the network. A step is one batch."""

    def __init__(self, corpus: EncodedCorpus, settings: NeuralSettings) -> None:
        self._settings = settings
        self._vocab_size = len(corpus.words)
        network = _build_network(corpus, settings)
        self._training_set, self._holdout_set = split_dataset(
            corpus.ids.as_array(), settings.holdout, settings.window, self._vocab_size, settings.seed
        )
        if not self._training_set.example_count:
            raise WordkinError(
                f"{format_option('holdout', settings.holdout)} leaves no training examples. "
                f"Pass {format_option('holdout', 0)}."
            )

        # The fast path initializes from counts, sums the loss over a batch, and on a CPU uses manual gradients. SGD
        # follows the textbook throughout, and a network with a full softmax is small enough to do without it.
        uses_adam = settings.optimizer != "sgd"
        self._uses_fast_path = uses_adam and isinstance(network.output, torch.nn.AdaptiveLogSoftmaxWithLoss)
        if self._uses_fast_path:
            initialize_from_counts(network, corpus, self._holdout_set, settings)
        elif uses_adam:
            network.embeddings.weight.data *= _ADAM_EMBEDDING_STD

        self.network = network.to(settings.device)
        self._optimizer = build_optimizer(self.network, settings)
        self.steps_per_epoch = math.ceil(self._training_set.example_count / settings.batch_size)
        self.untrained_loss = math.log(self._vocab_size)
        self._loss_read_interval = _get_loss_read_interval(settings.device)
        self._pending_loss: torch.Tensor | float = 0.0  # summed on the device since the last read
        self._pending_example_count = 0

    def _move_to_device(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        device = self._settings.device
        return torch.from_numpy(batch.contexts).to(device), torch.from_numpy(batch.targets).to(device)

    def _compute_gradients(self, batch: Batch) -> torch.Tensor | float:
        """Set `grad` of each parameter, and return the summed loss.

        The gradient is the sum over the batch on the fast path, and otherwise the mean.
        """
        if self._uses_fast_path and self.network.embeddings.weight.is_cpu:
            return backpropagate_batch(self.network, batch.contexts, batch.targets)

        self._optimizer.zero_grad()
        mean_loss = self.network.loss(*self._move_to_device(batch))
        summed_loss = mean_loss * len(batch.targets)
        objective = summed_loss if self._uses_fast_path else mean_loss
        objective.backward()  # type: ignore[no-untyped-call]
        return summed_loss.detach()

    def _take_pending_loss(self) -> LossSum:
        loss_sum = LossSum(float(self._pending_loss), self._pending_example_count)
        self._pending_loss = 0.0
        self._pending_example_count = 0
        return loss_sum

    def train_epoch(self, epoch: int, first_step: int) -> Iterator[LossSum]:
        settings = self._settings
        total_step_count = self.steps_per_epoch * settings.epochs
        rng = np.random.default_rng([settings.seed, epoch + 1])
        batches = self._training_set.iter_batches(settings.batch_size, rng, first_step)
        for step, batch in enumerate(batches, start=epoch * self.steps_per_epoch + first_step):
            update_learning_rates(self._optimizer, settings, progress=(step + 0.5) / total_step_count)
            self._pending_loss += self._compute_gradients(batch)
            self._pending_example_count += len(batch.targets)
            self._optimizer.step()
            is_due = (step + 1) % self._loss_read_interval == 0 or (step + 1) % self.steps_per_epoch == 0
            yield self._take_pending_loss() if is_due else LossSum(0.0, 0)

    @torch.no_grad()
    def add_holdout_metrics(self, metrics: EpochMetrics) -> EpochMetrics:
        example_count = self._holdout_set.example_count
        if not example_count:
            return metrics
        totals = torch.zeros(3)
        batch_size = max(1, _MAX_EVALUATION_SCORE_COUNT // self._vocab_size)
        for batch in self._holdout_set.iter_batches(batch_size, np.random.default_rng(0)):
            contexts, targets = self._move_to_device(batch)
            summed_loss = self.network.loss(contexts, targets) * len(targets)
            is_correct = predict_top_k(self.network, contexts, min(5, self._vocab_size)) == targets[:, None]
            totals += torch.stack([summed_loss, is_correct[:, 0].sum(), is_correct.sum()]).cpu()
        holdout_loss, top1, top5 = (totals / example_count).tolist()
        return replace(metrics, holdout_loss=holdout_loss, top1=top1, top5=top5)

    def format_throughput(self, seconds: float) -> str:
        return f"{self._training_set.example_count / seconds:,.0f} examples/s"

    def get_weight_arrays(self) -> Iterable[np.ndarray]:
        return convert_to_arrays(self.network.state_dict()).values()

    def get_state(self) -> Mapping[str, np.ndarray]:
        arrays = add_key_prefix(convert_to_arrays(self.network.state_dict()), NETWORK_KEY_PREFIX)
        for index, parameter_state in self._optimizer.state_dict()["state"].items():
            arrays |= add_key_prefix(convert_to_arrays(parameter_state), f"optimizer.{index}.")
        arrays[_PENDING_LOSS_KEY] = np.array([float(self._pending_loss), self._pending_example_count])
        return arrays

    def set_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.network.load_state_dict(convert_to_tensors(select_key_prefix(arrays, NETWORK_KEY_PREFIX)))
        optimizer_state = self._optimizer.state_dict()
        for index, _ in enumerate(self.network.parameters()):
            if parameter_state := select_key_prefix(arrays, f"optimizer.{index}."):
                optimizer_state["state"][index] = convert_to_tensors(parameter_state)
        self._optimizer.load_state_dict(optimizer_state)
        pending_loss, pending_example_count = arrays.get(_PENDING_LOSS_KEY, np.zeros(2))
        self._pending_loss = float(pending_loss)
        self._pending_example_count = int(pending_example_count)


def _has_any_context(corpus: EncodedCorpus) -> bool:
    """Return whether any in-vocabulary word follows another token of its document."""
    return any(((block[1:] >= 0) & (block[:-1] != BOUNDARY_ID)).any() for block in corpus.ids.iter_blocks())


def train_neural(context: TrainingContext, settings: NeuralSettings) -> TrainingResult[NeuralWeights]:
    """Train the network. The word vectors are its centered embeddings."""
    corpus = context.corpus
    if not _has_any_context(corpus):
        raise make_no_context_error()
    with isolate_torch_state(settings.seed, settings.threads):
        trainer = _NeuralTrainer(corpus, settings)
        history = run_epochs(trainer, settings.epochs, settings.lr, context.checkpoints, context.callback_runner)

    state = convert_to_arrays(trainer.network.state_dict())
    embeddings = state["embeddings.weight"][: len(corpus.words)]
    weights = NeuralWeights(network=state, means=embeddings.mean(axis=0, keepdims=True))
    return TrainingResult(vectors=embeddings - weights.means, counts=corpus.counts, weights=weights, history=history)

"""The `on_epoch` callback and the records that it receives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError
from wordkin.compute.process_group import SINGLE_PROCESS, ProcessGroup
from wordkin.embeddings.subwords import Subwords


class Word2VecMatrices(NamedTuple):
    """The raw matrices of word2vec, before they are centered and combined into word vectors.

    Attributes:
        words: The word of each row.
        word_inputs: The input row of each word, excluding its n-grams.
        outputs: The output row of each word.
        subwords: The input rows of the n-grams, or None if the model has no subwords.
    """

    words: list[str]
    word_inputs: np.ndarray
    outputs: np.ndarray
    subwords: Subwords | None

    @property
    def inputs(self) -> np.ndarray:
        """The input vector of each word. With subwords, it is the mean of the word's row and its n-grams' rows."""
        if self.subwords is None:
            return self.word_inputs
        return self.subwords.compose_vectors(self.words, self.word_inputs)


@dataclass(kw_only=True)
class EpochEnd:
    """The argument of the `on_epoch` callback. Its metrics are the same as those in `Model.history`.

    Attributes:
        epoch: The number of the epoch that ended, starting at 1.
        epochs: The number of epochs in the run.
        loss: The mean loss per example, or NaN if subsampling left no example.
        examples: The number of training examples in the epoch.
        holdout_loss: The mean loss on held-out text, or None if there is none.
        top1: The fraction of held-out words that were the top prediction, or None.
        top5: The fraction of held-out words that were among the top five predictions, or None.
        stopped: Whether `stop` was called.
    """

    epoch: int
    epochs: int
    loss: float
    examples: int
    holdout_loss: float | None = None
    top1: float | None = None
    top5: float | None = None
    stopped: bool = False
    copy_matrices: Callable[[], Word2VecMatrices] | None = field(default=None, repr=False)

    def stop(self) -> None:
        """Stop training after this epoch. The model is still finalized, saved and returned."""
        self.stopped = True

    @cached_property
    def matrices(self) -> Word2VecMatrices:
        """A copy of the `words`, `inputs` and `outputs` at the end of this epoch.

        Raises:
            WordkinError: If the method has no such matrices, or the first access is after the callback returned.
        """
        if self.copy_matrices is None:
            raise WordkinError("matrices is available only for blend, cbow and skipgram, and only while on_epoch runs.")
        return self.copy_matrices()


type EpochCallback = Callable[[EpochEnd], object]


@dataclass(frozen=True)
class CallbackRunner:
    """Calls the `on_epoch` callback, if any. Each rank calls its own, and a stop on one rank stops all ranks."""

    callback: EpochCallback | None = None
    process_group: ProcessGroup = SINGLE_PROCESS

    def run_callback(self, epoch_end: EpochEnd) -> bool:
        """Call the callback, and return whether any rank requested a stop."""
        if self.callback is not None:
            self.callback(epoch_end)
        epoch_end.copy_matrices = None  # a later copy would hold another epoch's values
        (stop_count,) = self.process_group.all_reduce_sum(epoch_end.stopped)
        return bool(stop_count)

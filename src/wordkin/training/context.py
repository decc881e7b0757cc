"""The inputs that the pipeline passes to every method besides its settings."""

from dataclasses import dataclass

from wordkin.common.errors import WordkinError, format_option
from wordkin.compute.process_group import ProcessGroup
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.training.callbacks import CallbackRunner
from wordkin.training.checkpoints import CheckpointStore
from wordkin.training.warm_start import WarmStart


@dataclass(frozen=True, kw_only=True)
class TrainingContext:
    """The corpus and the services of one training run."""

    corpus: EncodedCorpus
    checkpoints: CheckpointStore
    warm_start: WarmStart | None
    process_group: ProcessGroup
    callback_runner: CallbackRunner


def make_no_context_error() -> WordkinError:
    """Return the error for a corpus that yields no training example."""
    return WordkinError(
        "No word has another word within its window, so there is nothing to learn. Put a whole document on each "
        f"line instead of one word, lower {format_option('min_count')}, or pass {format_option('sample', 0)}."
    )

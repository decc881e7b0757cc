"""The interface of a training method: its settings, its weights, and how it trains and predicts.

Every query loads the modules that define `Method` subclasses, so they must import their trainers lazily.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordkin.common.errors import format_option
from wordkin.common.options import MethodOptions
from wordkin.embeddings.subwords import Subwords
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.prediction import Predictor


@dataclass(frozen=True, kw_only=True)
class RuntimeSettings:
    """Settings with every default resolved.

    Here and in subclasses, a field's name is both the name of an option and a key in model files.
    """

    seed: int
    threads: int

    def __str__(self) -> str:
        return " ".join(format_option(name, value) for name, value in vars(self).items() if value is not False)


@dataclass(frozen=True, kw_only=True)
class MethodSettings(RuntimeSettings):
    """The base class of each method's settings."""

    dim: int


@dataclass(frozen=True, kw_only=True)
class Weights:
    """What a method learned besides the vectors. By default, each field is an array that is saved under its name."""

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in vars(self).items() if array is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(**arrays)


@dataclass(frozen=True, kw_only=True)
class EpochMetrics:
    """The metrics of one epoch. The field names are keys in model files and checkpoints.

    `holdout_loss` and the accuracies `top1` and `top5` are None unless the method holds out text.
    """

    epoch: int
    loss: float
    holdout_loss: float | None = None
    top1: float | None = None
    top5: float | None = None

    def to_dict(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class TrainingResult[W: Weights]:
    """The output of `Method.train`."""

    vectors: np.ndarray
    counts: np.ndarray
    weights: W
    subwords: Subwords | None = None
    estimates_oov: bool = False
    token_vectors: TokenVectors | None = None
    pretrained_counts: np.ndarray | None = None
    lemma_ids: np.ndarray | None = None
    phrase_vectors: WordVectors | None = None
    history: tuple[EpochMetrics, ...] = ()
    words: list[str] | None = None  # the word of each row, if they differ from the corpus's vocabulary


class Method[S: MethodSettings, W: Weights](ABC):
    """A training algorithm. The pipeline reads these attributes and never branches on the method's name."""

    name: str
    settings_type: type[S]
    weights_type: type[W]
    saved_matrix_count = 1  # matrices of the vectors' size in a model file, to check disk space before training
    supports_prediction = False
    supports_checkpoints = False
    supports_distributed = False
    supports_continued_training = False  # of a model that the same method trained
    supports_pretrained = False  # starting from arbitrary vectors
    learns_phrases = False  # whether its models get `phrase_vectors`
    fixed_options: tuple[str, ...] = ()  # options that continued training cannot change
    inherited_options: tuple[str, ...] = ()  # options that continued training inherits unless the user sets them

    def accepts_option(self, name: str) -> bool:
        return any(field.name == name for field in dataclasses.fields(self.settings_type))

    def prepare_options(self, options: MethodOptions) -> MethodOptions:
        """Validate and resolve the options that do not depend on the corpus, before it is read."""
        return options

    def start_compilation(self, options: MethodOptions) -> AbstractContextManager[None]:
        """Return a context in which kernels that are not cached may compile on a spare CPU while the corpus is read."""
        return nullcontext()

    @abstractmethod
    def get_default_settings(self, options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> S:
        """Return the default settings for a corpus of `token_count` tokens.

        A default may depend on the user's `options`. The caller then overrides the result with those options.
        """

    @abstractmethod
    def train(self, context: TrainingContext, settings: S) -> TrainingResult[W]:
        """Train on `context.corpus`."""

    def build_predictor(self, embeddings: WordVectors, settings: S, weights: W) -> Predictor:
        """Return a predictor of masked words for a trained model. Requires `supports_prediction`."""
        raise NotImplementedError

"""The settings, defaults and weights of the neural method."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordkin.common.options import MethodOptions, Optimizer
from wordkin.common.tensor_file import add_key_prefix, select_key_prefix
from wordkin.training.base import MethodSettings, RuntimeSettings, Weights
from wordkin.training.defaults import choose_dim_by_corpus_size, interpolate_by_corpus_size, round_to_one_digit

# Above this token count, Adam starts from an initialization from counts, which saves epochs.
MAX_SMALL_CORPUS_TOKEN_COUNT = 40_000
NETWORK_KEY_PREFIX = "network."  # in model files and checkpoints

# Defaults by token count. A small corpus needs many small steps, and a large one can afford only a few epochs.
_DIM_BY_SIZE = {1e3: 16, 1e6: 64, 1e8: 128.0}
_SGD_EPOCHS_BY_SIZE = {1e2: 100, 1e4: 8, 1e6: 4, 5e6: 3, 5e7: 1.0}
_ADAM_EPOCHS_BY_SIZE = {1e2: 100, 1e4: 8, MAX_SMALL_CORPUS_TOKEN_COUNT: 6.5, 1e5: 3, 1e6: 3, 5e6: 2, 1e7: 2, 5e7: 1.0}
_BATCH_SIZE_BY_SIZE = {1e2: 8, 1e4: 64, 4e6: 2048.0}

_MIN_TOKEN_COUNT_FOR_HOLDOUT = 1000  # a single paragraph needs all of its tokens for training
_MAX_HOLDOUT_FRACTION = 0.05
_MAX_HOLDOUT_TOKEN_COUNT = 50_000  # enough to measure top-1 accuracy to within 0.004


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(MethodSettings):
    window: int
    hidden: int
    epochs: int
    batch_size: int
    optimizer: Optimizer
    lr: float
    holdout: float
    device: str


@dataclass(frozen=True, kw_only=True)
class NeuralWeights(Weights):
    network: Mapping[str, np.ndarray]  # the network's `state_dict`
    means: np.ndarray  # the mean embedding, which was subtracted to give the word vectors

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"means": self.means, **add_key_prefix(self.network, NETWORK_KEY_PREFIX)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(network=select_key_prefix(arrays, NETWORK_KEY_PREFIX), means=arrays["means"])


def _choose_hidden_width(token_count: int) -> int:
    if token_count < 1e6:
        return 128
    return 240 if token_count < 1e7 else 256


def _choose_holdout_fraction(token_count: int) -> float:
    if token_count < _MIN_TOKEN_COUNT_FOR_HOLDOUT:
        return 0.0
    return round_to_one_digit(min(_MAX_HOLDOUT_FRACTION, _MAX_HOLDOUT_TOKEN_COUNT / token_count))


def get_neural_defaults(options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> NeuralSettings:
    """Return the default settings. The epochs and the learning rate depend on the optimizer in `options`."""
    uses_sgd = options.get("optimizer") == "sgd"
    epochs = interpolate_by_corpus_size(token_count, _SGD_EPOCHS_BY_SIZE if uses_sgd else _ADAM_EPOCHS_BY_SIZE)
    batch_size = interpolate_by_corpus_size(token_count, _BATCH_SIZE_BY_SIZE)
    return NeuralSettings(
        seed=runtime.seed,
        threads=runtime.threads,
        dim=choose_dim_by_corpus_size(token_count, _DIM_BY_SIZE),
        window=2 if token_count < 1e5 else 3,  # a small corpus has too few examples to fit a larger network
        hidden=_choose_hidden_width(token_count),
        epochs=round(epochs),
        batch_size=2 ** round(math.log2(batch_size)),
        optimizer="adamw",
        lr=0.05 if uses_sgd else 0.004,  # Adam scales small gradients up, and SGD does not
        holdout=_choose_holdout_fraction(token_count),
        device="cpu",
    )

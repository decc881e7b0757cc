"""The settings, defaults and weights of GloVe."""

from dataclasses import dataclass

import numpy as np

from wordkin.training.base import MethodSettings, RuntimeSettings, Weights
from wordkin.training.defaults import choose_dim_by_corpus_size, interpolate_by_corpus_size, round_to_one_digit
from wordkin.training.svd.settings import WindowSettings

# Good values by token count, measured on reviews and Wikipedia. Those above 17 million tokens are extrapolated.
_EPOCHS_BY_SIZE = {1e3: 100, 3e4: 30, 1e6: 12, 4e6: 8, 17e6: 7, 1e9: 4.0}
# At a high learning rate, the model fits the biases and the noise of a small corpus before its word similarities.
_LEARNING_RATE_BY_SIZE = {3e4: 0.05, 1e6: 0.25, 4e6: 0.5, 17e6: 1.5}
_DIM_BY_SIZE = {1e3: 16, 3e4: 32, 1e6: 64, 4e6: 128, 17e6: 128, 1e8: 304.0}
# A narrow window gives better neighbor lists, and a wide one better benchmark scores.
_WINDOW_BY_SIZE = {1e2: 3, 3e4: 4, 4e6: 7, 17e6: 15.0}
_SAMPLE_BY_SIZE = {1e5: 1e-2, 1e6: 1e-3, 4e6: 5e-4, 17e6: 1e-4}
_MIN_SUBSAMPLING_TOKEN_COUNT = 100_000


@dataclass(frozen=True, kw_only=True)
class GloveSettings(WindowSettings, MethodSettings):
    epochs: int
    lr: float


@dataclass(frozen=True, kw_only=True)
class GloveWeights(Weights):
    inputs: np.ndarray  # the word vectors
    outputs: np.ndarray  # the context vectors
    biases: np.ndarray  # two rows: the word biases and the context biases


def get_glove_defaults(token_count: int, runtime: RuntimeSettings) -> GloveSettings:
    if token_count < _MIN_SUBSAMPLING_TOKEN_COUNT:
        sample = 0.0
    else:
        sample = round_to_one_digit(interpolate_by_corpus_size(token_count, _SAMPLE_BY_SIZE))
    learning_rate = interpolate_by_corpus_size(token_count, _LEARNING_RATE_BY_SIZE)
    return GloveSettings(
        seed=runtime.seed,
        threads=runtime.threads,
        dim=choose_dim_by_corpus_size(token_count, _DIM_BY_SIZE),
        window=round(interpolate_by_corpus_size(token_count, _WINDOW_BY_SIZE)),
        distance="linear",  # with the paper's 1 / distance, most targets would only encode the distance of one pair
        sample=sample,
        epochs=round(interpolate_by_corpus_size(token_count, _EPOCHS_BY_SIZE)),
        lr=float(f"{learning_rate:.2g}"),
    )

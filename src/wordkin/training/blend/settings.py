"""The settings, defaults and weights of the blend method. benchmarks/ablation.py measures each default's effect."""

from dataclasses import dataclass

import numpy as np

from wordkin.training.base import MethodSettings, RuntimeSettings
from wordkin.training.defaults import interpolate_by_corpus_size, round_to_one_digit
from wordkin.training.svd.settings import get_order_dim
from wordkin.training.word2vec.settings import (
    DEFAULT_NOISE_POWER,
    Word2VecSettings,
    Word2VecWeights,
    get_word2vec_defaults,
)

# The best measured values, by token count. Those above 17 million tokens are extrapolated.
_EPOCHS_BY_SIZE = {1e3: 100, 1e5: 25, 1e6: 16, 5e6: 10, 17e6: 7, 1e8: 5, 1e9: 3.0}
_WINDOW_BY_SIZE = {1e2: 3, 1e4: 10.0}  # wide, because a separate component captures word order
# Word order can be learned from a small corpus and topic only from a large one, so the weight of order decreases.
_ORDER_WEIGHT_BY_SIZE = {2e4: 1, 1e5: 0.8, 1e6: 0.7, 4e6: 0.6, 17e6: 0.45, 1e8: 0.4}
# A factor of CBOW's `sample`. With word order covered, a large corpus tolerates stronger subsampling.
_SAMPLE_FACTOR_BY_SIZE = {5e6: 1, 17e6: 0.5}

# Each dimension leaves a whole number of cache lines for the CBOW component.
_DIM_BY_MAX_TOKEN_COUNT = {10_000: 48, 50_000_000: 192, 500_000_000: 256}
_MAX_DEFAULT_DIM = 368
_LEARNING_RATE = 0.075  # higher than CBOW's, because there are fewer epochs


@dataclass(frozen=True, kw_only=True)
class BlendSettings(MethodSettings):
    window: int
    epochs: int
    negative: int
    sample: float
    lr: float
    order: float
    noise_power: float = DEFAULT_NOISE_POWER

    @property
    def order_dim(self) -> int:
        return get_order_dim(self.dim, self.order)

    def to_cbow_settings(self) -> Word2VecSettings:
        """Return the settings of the CBOW component, which has the dimensions that word order does not use."""
        shared_settings = {name: value for name, value in vars(self).items() if name not in ("dim", "order")}
        return Word2VecSettings(**shared_settings, dim=self.dim - self.order_dim, subwords=False)


@dataclass(frozen=True, kw_only=True)
class BlendWeights(Word2VecWeights):
    """The field names are keys in model files.

    All fields but `prior` cover only the words of the training corpus, which come first in the vocabulary.
    """

    order: np.ndarray  # the word-order vectors, before they were combined with the other components
    near: np.ndarray  # the bigrams, as rows of (first word id, second word id, count)
    far: np.ndarray  # the skip-bigrams, whose words are two positions apart, in the same layout
    spelling: np.ndarray  # a single element: the weight of the spelling component
    prior: np.ndarray | None = None  # the pretrained vectors, with zeros for the words that they lack


def _choose_dim(token_count: int) -> int:
    for max_token_count, dim in _DIM_BY_MAX_TOKEN_COUNT.items():
        if token_count <= max_token_count:
            return dim
    return _MAX_DEFAULT_DIM


def get_blend_defaults(token_count: int, runtime: RuntimeSettings) -> BlendSettings:
    cbow_defaults = get_word2vec_defaults(token_count, runtime, lr=_LEARNING_RATE)
    sample_factor = interpolate_by_corpus_size(token_count, _SAMPLE_FACTOR_BY_SIZE)
    return BlendSettings(
        seed=runtime.seed,
        threads=runtime.threads,
        dim=_choose_dim(token_count),
        window=round(interpolate_by_corpus_size(token_count, _WINDOW_BY_SIZE)),
        epochs=round(interpolate_by_corpus_size(token_count, _EPOCHS_BY_SIZE)),
        negative=cbow_defaults.negative,
        sample=round_to_one_digit(cbow_defaults.sample * sample_factor),
        lr=cbow_defaults.lr,
        order=round(interpolate_by_corpus_size(token_count, _ORDER_WEIGHT_BY_SIZE), 2),
    )

"""The settings, defaults and weights of the count model."""

from dataclasses import dataclass

import numpy as np

from wordkin.common.options import CountingOptions, Distance, MethodOptions, Weighting
from wordkin.training.base import MethodSettings, RuntimeSettings, Weights
from wordkin.training.defaults import choose_dim_by_corpus_size, interpolate_by_corpus_size, round_to_one_digit

# The best measured values, by token count.
_DIM_BY_SIZE = {1e3: 16, 1e5: 64, 1e6: 96, 17e6: 192, 1e8: 304.0}
# A lower weight makes "this" a neighbor of "camera", and a higher one loses topical similarity.
_ORDER_WEIGHT_BY_SIZE = {1e5: 1.1, 1e6: 0.8, 4e6: 0.8, 17e6: 0.6}
_WIDE_WINDOW_SAMPLE_BY_SIZE = {1e5: 1e-3, 1e6: 1e-4}

_NARROW_WINDOW = 3
_WIDE_WINDOW = 5
_MIN_WIDE_WINDOW_TOKEN_COUNT = 10_000_000
_MIN_SUBSAMPLING_TOKEN_COUNT = 100_000
_MAX_ORDER_DIM = 64  # further components carry little information about word order


@dataclass(frozen=True, kw_only=True)
class WindowSettings(RuntimeSettings):
    """The settings that determine which word pairs are counted, and with what weight."""

    window: int
    sample: float
    distance: Distance


@dataclass(frozen=True, kw_only=True)
class CountingSettings(WindowSettings):
    """The settings that determine the weighted co-occurrence matrix."""

    weighting: Weighting
    smoothing: float


@dataclass(frozen=True, kw_only=True)
class SvdSettings(CountingSettings, MethodSettings):
    eigen_power: float
    order: float = 0.0  # model files of format version 1 do not have this setting


@dataclass(frozen=True, kw_only=True)
class SvdWeights(Weights):
    singular_values: np.ndarray


def get_order_dim(dim: int, order_weight: float) -> int:
    """Return how many of `dim` components encode word order: a third up to a limit, or none if its weight is 0."""
    return min(dim // 3, _MAX_ORDER_DIM) if order_weight else 0


def _choose_sample(weighting: Weighting, window: int, token_count: int) -> float:
    """Return the default subsampling threshold."""
    if weighting == "count":  # raw counts are exact by default
        return 0.0
    if token_count < _MIN_SUBSAMPLING_TOKEN_COUNT:
        return 0.0
    if window > _NARROW_WINDOW:  # a wide window scores better without the frequent words
        return round_to_one_digit(interpolate_by_corpus_size(token_count, _WIDE_WINDOW_SAMPLE_BY_SIZE))
    return 1e-3  # in a narrow window, adjacent frequent words are informative


def get_counting_defaults(options: CountingOptions, token_count: int, runtime: RuntimeSettings) -> CountingSettings:
    """Return the default settings of the co-occurrence matrix. Some depend on the user's weighting and window."""
    weighting = options.get("weighting") or "ppmi"
    default_window = _NARROW_WINDOW if token_count < _MIN_WIDE_WINDOW_TOKEN_COUNT else _WIDE_WINDOW
    window = options.get("window") or default_window
    return CountingSettings(
        seed=runtime.seed,
        threads=runtime.threads,
        window=window,
        sample=_choose_sample(weighting, window, token_count),
        weighting=weighting,
        distance="linear" if weighting == "ppmi" else "flat",
        smoothing=0.75,  # Levy, Goldberg and Dagan 2015
    )


def get_svd_defaults(options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> SvdSettings:
    """Return the default settings of the count model. The dimension is larger if it includes word order."""
    counting = get_counting_defaults(options, token_count, runtime)
    if counting.weighting == "ppmi":
        default_order = round(interpolate_by_corpus_size(token_count, _ORDER_WEIGHT_BY_SIZE), 2)
    else:
        default_order = 0.0  # the textbook methods have no word-order component

    user_order = options.get("order")
    order_weight = default_order if user_order is None else user_order
    dim = choose_dim_by_corpus_size(token_count, _DIM_BY_SIZE)
    if order_weight:
        dim += min(dim // 2, _MAX_ORDER_DIM)

    return SvdSettings(
        **vars(counting),
        dim=dim,
        eigen_power=0.25,  # Levy et al. found the powers 0 and 0.5 about equally good, and both far better than 1
        order=default_order,
    )

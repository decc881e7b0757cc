"""The settings of word2vec, their defaults, and the weights that a model stores."""

from dataclasses import dataclass, replace

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import MethodOptions
from wordkin.training.base import MethodSettings, RuntimeSettings, Weights
from wordkin.training.defaults import choose_dim_by_corpus_size, interpolate_by_corpus_size, round_to_one_digit

DEFAULT_NOISE_POWER = 0.75  # as in the original word2vec
MIN_SUBSAMPLING_TOKENS = 1000  # in a shorter corpus, every word exceeds the frequency threshold
_MIN_LR_FRACTION = 0.004  # of the initial learning rate, as in gensim

# The best values for text, by token count. Those beyond 17 million tokens are extrapolated.
_TEXT_EPOCHS = {1e3: 100, 1e5: 40, 1e6: 20, 5e6: 14, 17e6: 10, 1e8: 6, 1e9: 3.0}
_TEXT_DIM = {1e3: 16, 1e5: 64, 1e6: 96, 5e6: 128, 17e6: 192, 1e8: 304.0}
_TEXT_WINDOW = {1e2: 3, 1e5: 12, 1e6: 12, 4e6: 7, 1e9: 7.0}
_TEXT_SAMPLE = {1e3: 1e-2, 1e5: 5e-4, 1e6: 3e-4, 4e6: 7e-4, 17e6: 1e-4, 1e9: 1e-5}

# The best values for sequences of ids, by token count. They were tuned on baskets, a shop's sessions, and random
# walks on Cora and Wikipedia POS. docs/sequences.md has the scores.
_IDS_EPOCHS = {1e3: 200, 4e4: 40, 4e5: 15, 2e6: 4, 4e6: 3.0}
_IDS_DIM = {1e3: 16, 4e4: 32, 4e5: 128, 2e6: 192.0}
_IDS_WINDOW = 5  # a wider window blurs a node's structural role, and a narrower one loses its community
_IDS_LR = {4e5: 0.025, 2e6: 0.0125}  # walks visit each node hundreds of times, and a high rate leaves its vector noisy
_IDS_SAMPLE = 0.0  # unlike a stop word, a hub is informative: subsampling costs 2 points on Wikipedia POS


@dataclass(frozen=True, kw_only=True)
class Word2VecSettings(MethodSettings):
    """The settings of CBOW and skip-gram. A subclass may override the values that are derived from the fields."""

    window: int
    epochs: int
    negative: int
    sample: float
    lr: float
    subwords: bool
    noise_power: float = DEFAULT_NOISE_POWER

    def get_learning_rate(self, progress: float) -> float:
        """Return the linearly decayed learning rate. `progress` is the completed fraction of the run."""
        return self.lr * max(1 - progress, _MIN_LR_FRACTION)

    @property
    def weight_decay(self) -> float:
        """The decay coefficient. It grows with the updates per token, because only long runs overfit.

        Without the upper limit, a very long run would shrink its rows to zero.
        """
        return min(self.epochs * (self.window + 8) / 3000, 0.15)

    @property
    def min_window_radius(self) -> int:
        """The radius of each window is drawn uniformly from this value to `window`."""
        return 1


@dataclass(frozen=True, kw_only=True)
class Word2VecWeights(Weights):
    """What prediction and continued training need. The field names are keys in model files."""

    inputs: np.ndarray
    outputs: np.ndarray
    means: np.ndarray  # row 0 centers the inputs; without subwords, row 1 centers the outputs
    keep: np.ndarray  # the probability that subsampling keeps each word
    bias: np.ndarray  # added to each word's score in prediction
    rotation: np.ndarray | None = None  # aligns the outputs with the inputs; None with subwords


def check_skipgram_options(options: MethodOptions) -> None:
    """Raise an error if `window` and `negative` would draw too many negative samples per token."""
    # An option that is not set counts as 1, because no default comes near the limit.
    window = options.get("window") or 1
    negative = options.get("negative") or 1
    if window * negative > limits.MAX_SKIPGRAM_NEGATIVES:
        raise WordkinError(
            f"{format_option('window')} times {format_option('negative')} is {window * negative:,}, and skip-gram's "
            f"limit is {limits.MAX_SKIPGRAM_NEGATIVES:,}. Lower one of them."
        )


def get_word2vec_defaults(
    token_count: int, runtime: RuntimeSettings, *, lr: float, is_expensive: bool = False
) -> Word2VecSettings:
    """Return the default settings for a text of `token_count` tokens.

    Args:
        token_count: The size of the corpus.
        runtime: The seed and the number of threads.
        lr: The initial learning rate.
        is_expensive: Whether the model does much more work per token than CBOW, as skip-gram and subwords do. It
            then gets fewer epochs, a narrower window and fewer negative samples.
    """
    epochs = interpolate_by_corpus_size(token_count, _TEXT_EPOCHS)
    window = interpolate_by_corpus_size(token_count, _TEXT_WINDOW)
    negative = 10
    if is_expensive:
        epochs = max(epochs / 2, 2)
        window *= 0.7
        negative = 5
    sample = 0.0
    if token_count >= MIN_SUBSAMPLING_TOKENS:
        sample = round_to_one_digit(interpolate_by_corpus_size(token_count, _TEXT_SAMPLE))
    return Word2VecSettings(
        seed=runtime.seed,
        threads=runtime.threads,
        dim=choose_dim_by_corpus_size(token_count, _TEXT_DIM),
        window=round(window),
        epochs=round(epochs),
        negative=negative,
        sample=sample,
        lr=lr,
        subwords=False,
    )


def adjust_defaults_for_ids(text_defaults: Word2VecSettings, token_count: int, *, skipgram: bool) -> Word2VecSettings:
    """Return the default settings for sequences of ids, such as baskets or random walks."""
    epochs = interpolate_by_corpus_size(token_count, _IDS_EPOCHS)
    if not skipgram:
        epochs *= 2  # CBOW makes fewer updates per epoch
    return replace(
        text_defaults,
        dim=choose_dim_by_corpus_size(token_count, _IDS_DIM),
        window=_IDS_WINDOW,
        epochs=round(epochs),
        sample=_IDS_SAMPLE,
        lr=round(interpolate_by_corpus_size(token_count, _IDS_LR), 4),
    )

"""The adapter from a gensim-compatible model to the word2vec trainer.

As in gensim, the vocabulary is fixed during a `train` call, and training starts from the model's current matrices.
"""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from wordkin.common.options import MethodOptions
from wordkin.common.validation import GENSIM_OPTION_NAMES, check_number, get_option_specs
from wordkin.compute.thread_pool import get_cpu_count
from wordkin.corpus.encoded import EncodedText
from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer
from wordkin.corpus.vocabulary import compute_keep_probabilities
from wordkin.gensim.errors import make_unsupported_error
from wordkin.gensim.scanning import ScanResult
from wordkin.training.callbacks import CallbackRunner, EpochCallback, Word2VecMatrices
from wordkin.training.word2vec.settings import Word2VecSettings, check_skipgram_options
lazy from wordkin.training.word2vec.trainer import fit_parameters

# The trainer takes these values unchanged. That includes alpha: on random walks, a rate that is 25% higher or 50%
# lower scores below gensim.
_FORWARDED_PARAMETERS = ("vector_size", "epochs", "negative", "ns_exponent", "alpha")
# A window up to this size is used as it is. The trainer's memory grows with the window, so a larger one, which stands
# for "the whole basket", is reduced to the longest sentence.
_MAX_EXACT_WINDOW = 100
# word2vec's formula starts to subsample a word when its frequency exceeds this multiple of the threshold.
_SUBSAMPLING_ONSET = (3 + 5**0.5) / 2


@dataclass(frozen=True, kw_only=True)
class _GensimSettings(Word2VecSettings):
    """The word2vec settings, with the parameters that only the gensim API has."""

    min_lr: float
    min_radius: int
    skipgram: bool

    def get_learning_rate(self, progress: float) -> float:
        return max(self.lr + (self.min_lr - self.lr) * progress, self.min_lr)

    @property
    def weight_decay(self) -> float:
        """On random walks, CBOW needs weight decay to match gensim's scores, and skip-gram is better without it."""
        return 0.0 if self.skipgram else super().weight_decay

    @property
    def min_window_radius(self) -> int:
        return self.min_radius


def validate_settings(model: Any) -> dict[str, Any]:
    """Return the forwarded parameters of a `Word2Vec` or `FastText` model under wordkin's option names.

    Raises:
        WordkinError: If a parameter is invalid or unsupported. The message uses gensim's name for it.
    """
    if model.hs or not model.negative:
        argument = f"hs={model.hs} with negative={model.negative}"
        raise make_unsupported_error(argument, "training without negative sampling", "Pass hs=0 and negative=5.")
    if not model.sg and not model.cbow_mean:
        raise make_unsupported_error("cbow_mean=0", "the sum of a context instead of its mean")
    if model.null_word:
        raise make_unsupported_error("null_word=1", "a padding word")
    check_number("min_alpha", model.min_alpha, float, -np.inf)
    check_number("sample", model.sample or 0, float, 0)
    check_number("window", model.window, int, 1)
    if model.workers != -1:
        check_number("workers", model.workers, int, 1)

    option_specs = get_option_specs(MethodOptions)
    options = {}
    for gensim_name in _FORWARDED_PARAMETERS:
        option_name = GENSIM_OPTION_NAMES.get(gensim_name, gensim_name)
        spec = option_specs[option_name].with_name(gensim_name)
        options[option_name] = spec.validate(getattr(model, gensim_name))
    return options


def initialize_input_rows(row_count: int, dim: int, seed: int) -> np.ndarray:
    """Return random input rows. Their scale is as small as in gensim, because they remain part of the vectors."""
    uniform_values = np.random.default_rng(seed).random((row_count, dim), np.float32)
    return (2 * uniform_values - 1) * np.float32(1 / dim)


def train_model(model: Any, scan: ScanResult, matrices: Word2VecMatrices, seed: int, on_epoch: EpochCallback) -> int:
    """Train a copy of `matrices`, and return the expected number of tokens per epoch that subsampling keeps.

    Args:
        model: The `Word2Vec` or `FastText` model that provides the parameters and the vocabulary. It is not modified.
        scan: The corpus. Its ids are overwritten with the ids of the model's vocabulary.
        matrices: The initial weights.
        seed: The random seed of this call.
        on_epoch: Receives the trained weights as `EpochEnd.matrices`. gensim's word vectors are the raw inputs, so
            there is no postprocessing.
    """
    counts = np.maximum(model.wv.expandos["count"], 1).astype(np.int64)
    settings = _build_settings(model, scan, counts, seed, has_subwords=matrices.subwords is not None)
    word_ids = np.array([model.wv.key_to_index.get(token, OOV_ID) for token in scan.tokens], int)
    _remap_ids(scan.ids, word_ids)
    fit_parameters(
        EncodedText(matrices.words, counts, scan.ids),
        settings,
        skipgram=settings.skipgram,
        callback_runner=CallbackRunner(on_epoch),
        initial_weights=matrices,
        input_rate_factors=model.wv.vectors_lockf,
    )

    is_in_vocabulary = word_ids != OOV_ID
    keep_probabilities = compute_keep_probabilities(counts, settings.sample)[word_ids[is_in_vocabulary]]
    return round(keep_probabilities @ scan.counts[is_in_vocabulary])


def _compute_radius_range(model: Any, max_sentence_length: int) -> tuple[int, int]:
    """Return the smallest and the largest radius from which a token's window is drawn."""
    max_distance = max(max_sentence_length - 1, 1)
    radius = model.window if model.window <= _MAX_EXACT_WINDOW else min(model.window, max_distance)
    if not model.shrink_windows:
        return radius, radius
    # This range has the mean of min(r, radius) for r from 1 to `window`. If `radius` is `window`, it starts at 1.
    return radius - round(radius * (radius - 1) / model.window), radius


def _build_settings(
    model: Any, scan: ScanResult, counts: np.ndarray, seed: int, *, has_subwords: bool
) -> _GensimSettings:
    options = validate_settings(model)
    min_radius, options["window"] = _compute_radius_range(model, scan.max_sentence_length)
    if model.sg:
        check_skipgram_options(cast(MethodOptions, options))
    options["threads"] = get_cpu_count() if model.workers == -1 else min(model.workers, get_cpu_count())
    return _GensimSettings(
        **options,
        min_lr=max(model.min_alpha, 0),
        skipgram=bool(model.sg),
        min_radius=min_radius,
        sample=_convert_sample(model.sample or 0, counts),
        subwords=has_subwords,
        seed=seed,
    )


def _convert_sample(sample: float, counts: np.ndarray) -> float:
    """Return the frequency threshold. In gensim, a `sample` of 1 or more is the count at which subsampling starts."""
    if sample < 1:
        return float(sample)
    return float(sample * _SUBSAMPLING_ONSET / counts.sum())


def _remap_ids(token_ids: TokenIdBuffer, new_ids: np.ndarray) -> None:
    """Replace each id i with `new_ids[i]` in place, and keep the boundaries."""
    lookup_table = np.r_[new_ids, BOUNDARY_ID].astype(np.int32)  # BOUNDARY_ID is -1, so it maps to itself
    offset = 0
    for block in token_ids.iter_blocks():
        token_ids.write(offset, lookup_table.take(block))
        offset += len(block)

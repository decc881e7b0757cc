"""CBOW and skip-gram with negative sampling.

`trainer` is the entry point. It initializes the `parameters`, divides each epoch into rounds by the `schedule`, and
passes the rounds to the `workers`. In a round, each worker draws a batch of examples (`sampling`) and applies the
`update` kernel to its `replicas` of the rows. After the last epoch, `postprocessing` derives the word vectors.
"""

from wordkin.common.options import MethodOptions
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.base import Method, RuntimeSettings, TrainingResult
from wordkin.training.word2vec.settings import (
    Word2VecSettings,
    Word2VecWeights,
    adjust_defaults_for_ids,
    check_skipgram_options,
    get_word2vec_defaults,
)
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.prediction import Predictor
lazy from wordkin.training.word2vec.predictors import CbowPredictor, SkipgramPredictor
lazy from wordkin.training.word2vec.trainer import train_word2vec


class _Word2VecMethod(Method[Word2VecSettings, Word2VecWeights]):
    settings_type = Word2VecSettings
    weights_type = Word2VecWeights
    saved_matrix_count = 3
    supports_prediction = True
    supports_checkpoints = True
    supports_distributed = True
    supports_continued_training = True
    fixed_options = ("dim", "subwords")
    inherited_options = ("window", "negative", "sample", "noise_power")

    skipgram: bool
    default_lr: float  # the same as in the original C implementation

    def get_default_settings(
        self, options: MethodOptions, token_count: int, runtime: RuntimeSettings
    ) -> Word2VecSettings:
        is_expensive = self.skipgram or options.get("subwords", False)
        defaults = get_word2vec_defaults(token_count, runtime, lr=self.default_lr, is_expensive=is_expensive)
        if options.get("ids"):
            return adjust_defaults_for_ids(defaults, token_count, skipgram=self.skipgram)
        return defaults

    def train(self, context: TrainingContext, settings: Word2VecSettings) -> TrainingResult[Word2VecWeights]:
        return train_word2vec(context, settings, skipgram=self.skipgram)


class CbowMethod(_Word2VecMethod):
    """Continuous bag of words: the mean of a window's input vectors predicts the word at its center."""

    name = "cbow"
    skipgram = False
    default_lr = 0.05

    def build_predictor(
        self, embeddings: WordVectors, settings: Word2VecSettings, weights: Word2VecWeights
    ) -> Predictor:
        return CbowPredictor(embeddings, settings, weights)


class SkipgramMethod(_Word2VecMethod):
    """Skip-gram: a word's input vector predicts each other word in its window."""

    name = "skipgram"
    skipgram = True
    default_lr = 0.025

    def prepare_options(self, options: MethodOptions) -> MethodOptions:
        check_skipgram_options(options)
        return options

    def build_predictor(
        self, embeddings: WordVectors, settings: Word2VecSettings, weights: Word2VecWeights
    ) -> Predictor:
        return SkipgramPredictor(embeddings, settings, weights)

"""The default method: one vector that combines topic (CBOW), word order (positional counts) and spelling (n-grams)."""

from contextlib import AbstractContextManager, nullcontext

from wordkin.common.options import MethodOptions
from wordkin.training.base import Method, RuntimeSettings, TrainingResult
from wordkin.training.blend.settings import BlendSettings, BlendWeights, get_blend_defaults
lazy from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.training.blend.predictor import BigramPredictor
lazy from wordkin.training.blend.trainer import train_blend
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.prediction import Predictor
lazy from wordkin.training.word2vec.warm_up import compile_for_shared_width


class BlendMethod(Method[BlendSettings, BlendWeights]):
    name = "blend"
    settings_type = BlendSettings
    weights_type = BlendWeights
    saved_matrix_count = 3
    supports_prediction = True
    supports_checkpoints = True
    supports_distributed = True
    supports_continued_training = True
    supports_pretrained = True
    learns_phrases = True
    fixed_options = ("dim",)
    inherited_options = ("window", "negative", "sample", "noise_power")

    def get_default_settings(self, options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> BlendSettings:
        return get_blend_defaults(token_count, runtime)

    def start_compilation(self, options: MethodOptions) -> AbstractContextManager[None]:
        return nullcontext() if options.get("dim") else compile_for_shared_width()  # which the default `dim` has

    def train(self, context: TrainingContext, settings: BlendSettings) -> TrainingResult[BlendWeights]:
        return train_blend(context, settings)

    def build_predictor(self, embeddings: WordVectors, settings: BlendSettings, weights: BlendWeights) -> Predictor:
        assert embeddings.counts is not None
        return BigramPredictor(embeddings.counts, weights)

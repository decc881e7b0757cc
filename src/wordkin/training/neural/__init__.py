"""The feed-forward CBOW network. Only `settings` and `batches` can be imported without the `torch` extra."""

from wordkin.common.errors import format_option, import_optional
from wordkin.common.options import MethodOptions
from wordkin.training.base import Method, RuntimeSettings, TrainingResult
from wordkin.training.neural.settings import NeuralSettings, NeuralWeights, get_neural_defaults
lazy from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.neural.predictor import NeuralPredictor
lazy from wordkin.training.neural.runtime import resolve_device
lazy from wordkin.training.neural.trainer import train_neural
lazy from wordkin.training.prediction import Predictor


class NeuralMethod(Method[NeuralSettings, NeuralWeights]):
    name = "neural"
    settings_type = NeuralSettings
    weights_type = NeuralWeights
    supports_prediction = True
    supports_checkpoints = True

    def prepare_options(self, options: MethodOptions) -> MethodOptions:
        import_optional("torch", format_option("method", self.name), "torch")
        return {**options, "device": resolve_device(options.get("device"))}

    def get_default_settings(
        self, options: MethodOptions, token_count: int, runtime: RuntimeSettings
    ) -> NeuralSettings:
        return get_neural_defaults(options, token_count, runtime)

    def train(self, context: TrainingContext, settings: NeuralSettings) -> TrainingResult[NeuralWeights]:
        return train_neural(context, settings)

    def build_predictor(self, embeddings: WordVectors, settings: NeuralSettings, weights: NeuralWeights) -> Predictor:
        import_optional("torch", "A neural model's network", "torch")
        return NeuralPredictor(len(embeddings), settings, weights)

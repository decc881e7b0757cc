"""GloVe (Pennington, Socher and Manning 2014), trained on the co-occurrence counts of the `svd` package."""

from wordkin.common.options import MethodOptions
from wordkin.training.base import Method, RuntimeSettings, TrainingResult
from wordkin.training.glove.settings import GloveSettings, GloveWeights, get_glove_defaults
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.glove.trainer import train_glove


class GloveMethod(Method[GloveSettings, GloveWeights]):
    name = "glove"
    settings_type = GloveSettings
    weights_type = GloveWeights
    saved_matrix_count = 3
    supports_checkpoints = True

    def get_default_settings(self, options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> GloveSettings:
        return get_glove_defaults(token_count, runtime)

    def train(self, context: TrainingContext, settings: GloveSettings) -> TrainingResult[GloveWeights]:
        return train_glove(context, settings)

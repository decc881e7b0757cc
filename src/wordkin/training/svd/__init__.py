"""The count model: a truncated SVD of the weighted co-occurrence matrix."""

from wordkin.common.options import MethodOptions
from wordkin.training.base import Method, RuntimeSettings, TrainingResult
from wordkin.training.svd.settings import SvdSettings, SvdWeights, get_svd_defaults
lazy from wordkin.training.context import TrainingContext
lazy from wordkin.training.svd.trainer import train_svd


class SvdMethod(Method[SvdSettings, SvdWeights]):
    name = "svd"
    settings_type = SvdSettings
    weights_type = SvdWeights

    def get_default_settings(self, options: MethodOptions, token_count: int, runtime: RuntimeSettings) -> SvdSettings:
        return get_svd_defaults(options, token_count, runtime)

    def train(self, context: TrainingContext, settings: SvdSettings) -> TrainingResult[SvdWeights]:
        return train_svd(context.corpus, settings)

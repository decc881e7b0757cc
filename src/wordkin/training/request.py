"""The decisions that precede reading the corpus: the method, its options, and the use of a `start_from` model."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option, format_value, warn
from wordkin.common.options import CheckpointConfig, MethodOptions, TrainOptions
from wordkin.common.validation import apply_overrides, get_option_specs
from wordkin.training.base import MethodSettings, RuntimeSettings
from wordkin.training.callbacks import EpochCallback
from wordkin.training.registry import (
    DEFAULT_METHOD,
    DEFAULT_METHOD_FOR_IDS,
    METHODS,
    AnyMethod,
    format_matching_methods,
    get_method,
)
from wordkin.training.run_record import RunRecord
from wordkin.training.trained_vectors import TrainedVectors
from wordkin.training.warm_start import WarmStart


@dataclass(frozen=True)
class TrainingRequest:
    """Everything about a run that is known before the corpus is read."""

    method: AnyMethod
    options: MethodOptions  # the result of `method.prepare_options`
    output: Path | None = None
    checkpoint_config: CheckpointConfig = field(default_factory=CheckpointConfig)
    warm_start: WarmStart | None = None
    earlier: tuple[RunRecord, ...] = ()  # the runs that produced `warm_start`, oldest first
    on_epoch: EpochCallback | None = None

    def resolve_settings(self, token_count: int, runtime: RuntimeSettings) -> MethodSettings:
        """Return the method's defaults for a corpus of `token_count` tokens, overridden by `options`.

        After a warm start, `epochs` suits the new corpus, and the other defaults suit the old and new text together.
        """
        defaults = self.method.get_default_settings(self.options, token_count, runtime)
        if self.warm_start is not None:
            total_token_count = token_count + sum(self.warm_start.inherited_counts.values())
            total_defaults = self.method.get_default_settings(self.options, total_token_count, runtime)
            defaults = replace(total_defaults, epochs=defaults.epochs)
        return apply_overrides(defaults, self.options)


def build_request(
    method_name: str | None,
    options: TrainOptions,
    *,
    output: Path | None,
    start_model: TrainedVectors | None,
    on_epoch: EpochCallback | None,
    as_pretrained: bool = False,
) -> TrainingRequest:
    """Choose the method, and merge the user's options with those that `start_model` determines.

    With `as_pretrained`, only the vectors of `start_model` are used, even if its training could be continued.

    Raises:
        WordkinError: If the method cannot start from `start_model`, or an option conflicts with that model.
    """
    method = _choose_method(method_name, options, start_model)
    warm_start = None
    earlier: tuple[RunRecord, ...] = ()
    if start_model is not None:
        continues_training = not as_pretrained and _can_continue_training(start_model, method)
        _check_start_model(start_model, method, continues_training)
        options = _inherit_options(options, start_model, method, continues_training)
        warm_start = WarmStart(start_model, start_model.weights if continues_training else None)
        if start_model.run is not None:
            earlier = start_model.run.get_lineage()
    return TrainingRequest(
        method=method,
        options=method.prepare_options(options),
        output=output,
        checkpoint_config=apply_overrides(CheckpointConfig(), options),
        warm_start=warm_start,
        earlier=earlier,
        on_epoch=on_epoch,
    )


def _choose_method(name: str | None, options: TrainOptions, start_model: TrainedVectors | None) -> AnyMethod:
    """Return the named method, else the one that can continue `start_model`, else the first that has all the flags."""
    if name is not None:
        return get_method(name)
    if start_model is not None and start_model.run is not None:
        previous_method = METHODS[start_model.run.method]
        if _can_continue_training(start_model, previous_method):
            return previous_method
    enabled_flags = [option for option in get_option_specs(MethodOptions) if options.get(option) is True]
    default_method = METHODS[DEFAULT_METHOD_FOR_IDS if options.get("ids") else DEFAULT_METHOD]
    candidates = [default_method, *METHODS.values()]
    return next(method for method in candidates if all(map(method.accepts_option, enabled_flags)))


def _can_continue_training(model: TrainedVectors, method: AnyMethod) -> bool:
    if model.run is None or model.weights is None:
        return False
    return method.supports_continued_training and model.run.method == method.name


def _check_start_model(model: TrainedVectors, method: AnyMethod, continues_training: bool) -> None:
    start_option = format_option("start_from")
    if not continues_training and not method.supports_pretrained:
        if method.supports_continued_training:
            restriction = "can start only from a complete .wordkin model of the same method"
        else:
            restriction = "can only train from scratch"
        content = f"is a model of {model.run.method}" if model.run and model.weights else "has only vectors"
        alternatives = format_matching_methods(lambda other: other.supports_pretrained)
        raise WordkinError(
            f"{format_option('method', method.name)} {restriction}, and {start_option} {content}. "
            f"{alternatives} starts from any vectors."
        )
    if model.dim > limits.MAX_TRAINED_DIM:
        raise WordkinError(
            f"The {start_option} vectors have dimension {model.dim:,}, and training supports at most "
            f"{limits.MAX_TRAINED_DIM:,}. Pass vectors of a lower dimension."
        )


def _inherit_options(
    options: TrainOptions, model: TrainedVectors, method: AnyMethod, continues_training: bool
) -> TrainOptions:
    """Return `options`, with the model's values as defaults. Raise an error if one changes a fixed option."""
    fixed_options: dict[str, object] = {"dim": model.dim}
    inherited_options = {}
    if continues_training:
        model_settings = model.settings
        fixed_options = {name: model_settings[name] for name in ("phrases", *method.fixed_options)}
        inherited_options = {name: model_settings[name] for name in method.inherited_options}
    for name, model_value in fixed_options.items():
        user_value = options.get(name, model_value)
        if user_value != model_value:
            raise WordkinError(
                f"{format_option(name)} cannot be {user_value}: the {format_option('start_from')} model has "
                f"{model_value}. Omit the option."
            )
    return cast(TrainOptions, {**fixed_options, **inherited_options, **model.tokenizer.to_options(), **options})


def check_method_support(method: AnyMethod, options: TrainOptions, *, is_distributed: bool) -> None:
    """Raise an error if the run needs a feature that the method does not have."""

    def make_error(feature: str, alternatives: str) -> WordkinError:
        return WordkinError(f"{feature} works with {alternatives}, not with {method.name}.")

    if is_distributed and not method.supports_distributed:
        alternatives = format_matching_methods(lambda other: other.supports_distributed)
        raise make_error("Training on several ranks", alternatives)
    if options.get("resume") and not method.supports_checkpoints:
        alternatives = format_matching_methods(lambda other: other.supports_checkpoints)
        raise make_error(format_option("resume", True), alternatives)
    unsupported_flags = [name for name, value in _get_unused_options(method, options).items() if value is True]
    if unsupported_flags:
        flag = unsupported_flags[0]
        alternatives = format_matching_methods(lambda other: other.accepts_option(flag))
        raise make_error(format_option(flag, True), alternatives)


def check_callback(on_epoch: EpochCallback | None, method: AnyMethod) -> None:
    """Raise an error if `on_epoch` is not callable, or would never be called."""
    if on_epoch is None:
        return
    if not callable(on_epoch):
        raise WordkinError(f"on_epoch cannot be {format_value(on_epoch)}: pass a function of one argument.")
    if not method.accepts_option("epochs"):
        raise WordkinError(f"{format_option('method', method.name)} has no epochs, so on_epoch would never be called.")


def warn_about_unused_options(method: AnyMethod, options: TrainOptions) -> None:
    unused_options = _get_unused_options(method, options)
    if unused_options:
        names = ", ".join(map(format_option, unused_options))
        warn(f"{format_option('method', method.name)} has no use for {names}.")


def _get_unused_options(method: AnyMethod, options: TrainOptions) -> dict[str, object]:
    """Return the options that only other methods accept, except for flags that are off."""
    method_option_specs = get_option_specs(MethodOptions)
    return {
        name: value
        for name, value in options.items()
        if name in method_option_specs and not method.accepts_option(name) and value is not False
    }

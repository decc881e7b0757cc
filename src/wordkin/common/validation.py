"""Validation of the user's arguments.

The `check_*` functions validate a single value. `OptionSpec` applies them to an option that is declared in one of the
TypedDicts of options.py, and the remaining functions handle the `**settings` of a call as a whole.
"""

import codecs
import dataclasses
import inspect
import math
import numbers
import sys
import typing
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, Union, cast
lazy import difflib

from wordkin.common.errors import WordkinError, format_list, format_option, format_value

# Our option for each parameter of gensim that has a different name.
GENSIM_OPTION_NAMES = {
    "vector_size": "dim",
    "size": "dim",
    "workers": "threads",
    "alpha": "lr",
    "ns_exponent": "noise_power",
    "iter": "epochs",
    "sg": "method",
    "max_final_vocab": "max_vocab",
}


# Single values


def is_missing(value: object) -> bool:
    """Return whether `value` is None, NaN, or pandas' NA or NaT."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _describe_range(low: float, high: float, exclude_low: bool) -> str:
    if high == math.inf:
        return f"above {low:,}" if exclude_low else f"of at least {low:,}"
    return f"above {low:,} and at most {high:,}" if exclude_low else f"from {low:,} to {high:,}"


def check_number[N: (int, float)](
    keyword: str,
    value: Any,
    number_type: type[N],
    low: float,
    high: float = math.inf,
    exclude_low: bool = False,
) -> N:
    """Return `value` as a built-in `int` or `float`, or raise a `WordkinError` if it has the wrong type or range.

    Args:
        keyword: The name of the parameter, for the error message.
        value: The user's value. NumPy scalars are accepted, and booleans are not.
        number_type: `int` or `float`.
        low: The minimum.
        high: The maximum, inclusive.
        exclude_low: Whether `low` itself is invalid.
    """
    abstract_type = numbers.Integral if number_type is int else numbers.Real
    if isinstance(value, abstract_type) and not isinstance(value, bool):
        number: Any = value
        is_above_minimum = number > low if exclude_low else number >= low
        if is_above_minimum and number <= high:
            return number_type(number)
    type_description = "an integer" if number_type is int else "a number"
    raise WordkinError(
        f"{format_option(keyword)} cannot be {format_value(value)}: "
        f"it must be {type_description} {_describe_range(low, high, exclude_low)}."
    )


def check_choice(keyword: str, value: Any, choices: Collection[Any]) -> None:
    """Raise a `WordkinError` if `value` is not one of `choices`."""
    if value not in tuple(choices):  # unlike a dict or a set, a tuple accepts an unhashable value
        raise WordkinError(
            f"{format_option(keyword)} cannot be {format_value(value)}: choose one of {format_list(choices)}."
        )


def validate_encoding(name: str) -> str:
    """Return the canonical name of a text encoding, or raise a `WordkinError` if there is no such encoding."""
    try:
        "".encode(name)  # rejects codecs that are not text encodings, such as "hex"
        return codecs.lookup(name).name
    except LookupError, TypeError, UnicodeError:
        raise WordkinError(
            f"{format_option('encoding')} {format_value(name)} is not a text encoding. Try utf-8 or windows-1252."
        ) from None


# Declared options


@dataclass(frozen=True)
class OptionInfo:
    """The metadata in an option's `Annotated` declaration.

    Attributes:
        help: The text for `--help` and the manual.
        low: The minimum of a numeric option.
        high: The maximum of a numeric option, inclusive.
        exclude_low: Whether `low` itself is invalid.
        validator: Validates and converts a value, instead of the default check for the option's type.
    """

    help: str
    low: float = 0
    high: float = math.inf
    exclude_low: bool = False
    validator: Callable[[Any], Any] | None = None


@dataclass(frozen=True)
class OptionSpec:
    """The declaration of one option.

    Attributes:
        name: The Python keyword.
        value_types: The members of the option's union type. The command line accepts only the first.
        info: The help text and the constraints.
    """

    name: str
    value_types: tuple[Any, ...]
    info: OptionInfo

    def with_name(self, name: str) -> Self:
        """Return a copy whose error messages use another name."""
        return dataclasses.replace(self, name=name)

    def validate(self, value: Any) -> Any:
        """Return `value` in its canonical type, or raise a `WordkinError` if it is invalid."""
        if self.info.validator:
            return self.info.validator(value)
        accepts_callable = any(typing.get_origin(value_type) is Callable for value_type in self.value_types)
        if accepts_callable and callable(value):
            return value
        primary_type = self.value_types[0]
        if primary_type in (int, float):
            return check_number(self.name, value, primary_type, self.info.low, self.info.high, self.info.exclude_low)
        if primary_type is bool:
            check_choice(self.name, value, (True, False))
            return bool(value)
        if typing.get_origin(primary_type) is Literal:
            check_choice(self.name, value, typing.get_args(primary_type))
        return value


def get_option_specs(options_type: Any) -> dict[str, OptionSpec]:
    """Return the options that one of the TypedDicts in options.py declares, by name."""
    specs = {}
    for name, annotation in options_type.__annotations__.items():
        value_type, info = typing.get_args(annotation)
        value_types = typing.get_args(value_type) if typing.get_origin(value_type) is Union else (value_type,)
        specs[name] = OptionSpec(name, value_types, info)
    return specs


# The `**settings` of a call


def _make_unknown_option_error(name: str, valid_names: Collection[str]) -> WordkinError:
    if name in GENSIM_OPTION_NAMES:
        hint = f"Did you mean {GENSIM_OPTION_NAMES[name]!r}?"
    elif close_matches := difflib.get_close_matches(name, valid_names, 1):
        hint = f"Did you mean {close_matches[0]!r}?"
    else:
        hint = f"The options are {format_list(valid_names, len(valid_names))}."
    return WordkinError(f"Unknown option {name!r}. {hint}")


def validate_options[Options: Mapping[str, object]](user_options: Options, options_type: type[Options]) -> Options:
    """Return the validated `user_options` without those that are None, which means "use the default"."""
    specs = get_option_specs(options_type)
    for name in user_options:
        if name not in specs:
            raise _make_unknown_option_error(name, specs)
    valid_options = {name: specs[name].validate(value) for name, value in user_options.items() if value is not None}
    return cast(Options, valid_options)


def apply_overrides[Config](defaults: Config, user_options: Mapping[str, object]) -> Config:
    """Return a copy of the dataclass `defaults` with those `user_options` applied that are among its fields."""
    config: Any = defaults
    field_names = {field.name for field in dataclasses.fields(config)}
    overrides = {name: value for name, value in user_options.items() if name in field_names}
    return dataclasses.replace(config, **overrides)


def expand_options_signature[F: Callable[..., Any]](
    function: F, annotate: Callable[[OptionSpec], Any], annotation_format: Format = Format.VALUE
) -> F:
    """Replace `**settings: Unpack[SomeOptions]` in the function's signature with a keyword for each option."""
    signature = inspect.signature(function, annotation_format=annotation_format)
    *named_parameters, settings_parameter = signature.parameters.values()
    if annotation_format is Format.STRING:
        options_name = settings_parameter.annotation.removeprefix("Unpack[").removesuffix("]")
        # Unlike a lookup in `__globals__`, attribute access resolves a lazy import.
        options_type = getattr(sys.modules[function.__module__], options_name)
    else:
        (options_type,) = typing.get_args(settings_parameter.annotation)
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotate(spec))
        for name, spec in get_option_specs(options_type).items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*named_parameters, *keywords])
    return function


def expose_options[F: Callable[..., Any]](function: F) -> F:
    """Make `help` and notebooks list the options of `**settings`.

    The other annotations stay strings, because evaluating them would load lazily imported modules. The function's
    module needs `from __future__ import annotations` for that: `annotationlib` evaluates deferred annotations even to
    return strings.
    """
    return expand_options_signature(function, lambda spec: Union[spec.value_types], Format.STRING)  # noqa: UP007

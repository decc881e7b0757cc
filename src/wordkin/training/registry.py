"""The training methods, by name."""

from collections.abc import Callable
from typing import Any, Literal

from wordkin.common.errors import format_option
from wordkin.common.validation import check_choice
from wordkin.training.base import Method
from wordkin.training.blend import BlendMethod
from wordkin.training.glove import GloveMethod
from wordkin.training.neural import NeuralMethod
from wordkin.training.svd import SvdMethod
from wordkin.training.word2vec import CbowMethod, SkipgramMethod

# Not a `type` statement, because the command reads the choices for --help from it at run time.
MethodName = Literal["blend", "cbow", "svd", "neural", "skipgram", "glove"]
type AnyMethod = Method[Any, Any]

METHODS: dict[str, AnyMethod] = {
    method.name: method
    for method in (BlendMethod(), CbowMethod(), SvdMethod(), NeuralMethod(), SkipgramMethod(), GloveMethod())
}
DEFAULT_METHOD: MethodName = "blend"
DEFAULT_METHOD_FOR_IDS: MethodName = "skipgram"


def get_method(name: str) -> AnyMethod:
    """Return the method with this name, or raise an error that lists the choices."""
    check_choice("method", name, METHODS)
    return METHODS[name]


def format_matching_methods(predicate: Callable[[AnyMethod], bool]) -> str:
    """Return the methods that satisfy `predicate` as alternatives, for an error message."""
    return " or ".join(format_option("method", name) for name, method in METHODS.items() if predicate(method))

"""The errors of the gensim API. Where gensim raises a built-in type, ours is a subclass of that type."""

from wordkin.common.errors import WordkinError


class NotInitializedError(WordkinError, RuntimeError):
    """The model has no vocabulary or no weights yet."""


class InvalidLoadError(WordkinError, AttributeError):
    """`load` was called on an instance, or on a file that does not hold the requested class."""


class UnsupportedImportError(WordkinError, ImportError):
    """A class or function of gensim that wordkin does not have."""


def make_unsupported_error(argument: str, feature: str, hint: str = "Omit the argument.") -> WordkinError:
    """Return the error for an `argument` that requests a `feature` of gensim that wordkin does not implement."""
    return WordkinError(f"{argument} requires {feature}, which wordkin does not support. {hint}")

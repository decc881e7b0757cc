"""The exceptions and warnings of wordkin, and functions that format their messages."""

import contextlib
import importlib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The stack frames between the user's code and a call of `warn`.
_INTERNAL_FILE_PREFIXES = (f"{_PACKAGE_DIRECTORY}{os.sep}", contextlib.__file__)

_FLAG_NAMES = {"start_from": "from"}  # for keywords whose command-line flag has a different name
_ALLOWED_INVISIBLE_CHARACTERS = "\u00a0\u200c\u200d"  # no-break space, zero-width non-joiner and zero-width joiner

_uses_cli_names = ContextVar("uses_cli_names", default=False)


class WordkinError(ValueError):
    """An error that the user can fix. The message states the value, the cause and the fix."""


class UnknownWordError(WordkinError, KeyError):
    """The model has no vector for a word. This is also a `KeyError`, as in gensim."""

    def __str__(self) -> str:
        return str(self.args[0])  # `KeyError` would quote the message


class SaveError(WordkinError):
    """A computation succeeded, but its output file could not be written.

    Attributes:
        result: The model or other result that was to be saved.
        rescued: The path of a copy that was written to another directory, or None if that failed too.
    """

    def __init__(self, message: str, result: Any = None, rescued: Path | None = None) -> None:
        super().__init__(message)
        self.result = result
        self.rescued = rescued


class TruncatedFileError(WordkinError, EOFError):
    """A file has fewer rows than its header declares. This is also an `EOFError`, as in gensim."""


class WordkinWarning(UserWarning):
    """An operation continued, but not exactly as requested."""


class UndecodableWordWarning(WordkinWarning):
    """A vector file has words with bytes that are invalid in its encoding."""


def warn(message: str, category: type[WordkinWarning] = WordkinWarning) -> None:
    """Issue a warning that is attributed to the line of the user's code that called wordkin."""
    warnings.warn(message, category, skip_file_prefixes=_INTERNAL_FILE_PREFIXES)


@contextlib.contextmanager
def translate_errors(error_types: tuple[type[Exception], ...], problem: str, hint: str) -> Iterator[None]:
    """Re-raise errors of `error_types` as a `WordkinError` with the message "{problem} ({error}). {hint}".

    A `WordkinError` passes through unchanged.
    """
    try:
        yield
    except WordkinError:
        raise
    except error_types as error:
        raise WordkinError(f"{problem} ({error}). {hint}") from error


def import_optional(module: str, purpose: str, extra: str, alternative: str = "") -> ModuleType:
    """Import an optional dependency, or raise a `WordkinError` that says how to install it.

    Args:
        module: The module to import.
        purpose: The feature that requires it, as the subject of a sentence.
        extra: The extra of wordkin that installs it.
        alternative: Text that is appended to the message, such as a way to do without the module.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        is_absent = isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] == package
        problem = "is not installed" if is_absent else f"cannot be imported ({error})"
        repository = _PACKAGE_DIRECTORY.parents[1]
        install_path = repository if (repository / "pyproject.toml").exists() else "/path/to/wordkin"
        raise WordkinError(
            f"{purpose} needs {package}, which {problem}. "
            f'Install it with: pip install "{install_path}[{extra}]"{alternative}'
        ) from error


@contextlib.contextmanager
def use_cli_option_names() -> Iterator[None]:
    """Make `format_option` return command-line flags inside the block."""
    with _uses_cli_names.set(True):
        yield


def format_option(keyword: str, value: object = None) -> str:
    """Return an option as the user would write it: `--min-count 2` on the command line, and `min_count=2` in Python."""
    if not _uses_cli_names.get():
        return keyword if value is None else f"{keyword}={value!r}"
    flag = "--" + _FLAG_NAMES.get(keyword, keyword).replace("_", "-")
    return flag if value is None or value is True else f"{flag} {value}"


def format_value(value: object, max_length: int = 60) -> str:
    """Return `repr(value)`, truncated to `max_length` characters. The closing quote or bracket is preserved."""
    text = repr(value)
    if len(text) <= max_length:
        return text
    ending = f"...{text[-1]}"
    return text[: max_length - len(ending)] + ending


def format_list(values: Iterable[object], max_items: int = 12) -> str:
    """Return the first `max_items` values separated by commas, followed by the number of omitted ones."""
    items = [format_value(value) for value in values]
    text = ", ".join(items[:max_items])
    if len(items) > max_items:
        text += f" and {len(items) - max_items:,} more"
    return text


def _escape_character(character: str) -> str:
    if character.isprintable() or character in _ALLOWED_INVISIBLE_CHARACTERS:
        return character
    return character.encode("unicode_escape").decode()


def escape_control_characters(text: str) -> str:
    """Replace control characters with escape sequences, so that they cannot affect a terminal or corrupt an image."""
    if text.isprintable():
        return text
    return "".join(map(_escape_character, text))

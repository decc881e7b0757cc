"""Progress reporting: messages go to the `wordkin` logger, and progress bars to a terminal or a notebook."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar

lazy from rich.console import Console
lazy from rich.progress import Progress

from wordkin.common.errors import WordkinWarning, escape_control_characters
lazy from wordkin.common import notebooks

type ProgressCallback = Callable[[float], None]  # takes the amount of work that is completed so far

_is_logging_suppressed = ContextVar("is_logging_suppressed", default=False)  # set by `suppress_logging`
_are_bars_suppressed = ContextVar("are_bars_suppressed", default=False)  # set by `suppress_logging`
_is_quiet = ContextVar("is_quiet", default=False)  # set by `configure_verbosity`

_logger = logging.getLogger("wordkin")
_logger.addFilter(lambda _: not _is_logging_suppressed.get())
log_info = _logger.info


def print_stderr(line: str) -> None:
    """Print a line to standard error. If that stream is closed or broken, the line is discarded."""
    if sys.stderr:  # looked up on each call, because a progress bar replaces the stream
        with suppress(OSError, ValueError):
            print(line, file=sys.stderr, flush=True)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_stderr(escape_control_characters(record.getMessage()))


_stderr_handler = _StderrHandler()


def _is_verbose() -> bool:
    return _stderr_handler in _logger.handlers


@contextmanager
def _log_to_stderr() -> Iterator[None]:
    previous_level = _logger.level
    previous_propagate = _logger.propagate
    _logger.addHandler(_stderr_handler)
    _logger.setLevel(logging.INFO)
    _logger.propagate = False
    try:
        yield
    finally:
        _logger.removeHandler(_stderr_handler)
        _logger.setLevel(previous_level)
        _logger.propagate = previous_propagate


@contextmanager
def configure_verbosity(verbose: bool | None = True) -> Iterator[None]:
    """Set what is reported inside the block. An enclosing block with `verbose=True` takes precedence.

    Args:
        verbose: True shows log messages and progress bars, and False shows neither. None changes nothing: by default,
            only a notebook shows progress bars.
    """
    if verbose is None or _is_verbose():
        yield
    elif verbose:
        with _log_to_stderr():
            yield
    else:
        with _is_quiet.set(True):
            yield


@contextmanager
def suppress_logging(bars: bool = True) -> Iterator[None]:
    """Discard log messages and warnings inside the block, for a step whose options the user does not control.

    Args:
        bars: Whether to suppress progress bars too.
    """
    with (
        _is_logging_suppressed.set(True),
        _are_bars_suppressed.set(bars),
        warnings.catch_warnings(action="ignore", category=WordkinWarning),
    ):
        yield


def _is_stderr_terminal() -> bool:
    return bool(sys.stderr) and not sys.stderr.closed and sys.stderr.isatty()


@contextmanager
def _show_terminal_bar(title: str, total: float | None) -> Iterator[ProgressCallback]:
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task_id = progress.add_task(title, total=total)
        yield lambda completed: progress.update(task_id, completed=completed)


def show_progress(title: str, total: float | None = None) -> AbstractContextManager[ProgressCallback]:
    """Return a context manager that shows a progress bar, if bars are enabled, and yields a function to update it.

    Args:
        title: The label of the bar.
        total: The amount of work, or None if it is unknown.
    """
    are_bars_enabled = not _are_bars_suppressed.get() and not _is_quiet.get()
    if are_bars_enabled and notebooks.is_notebook():
        return notebooks.show_progress_bar(title, total)
    if are_bars_enabled and _is_verbose() and _is_stderr_terminal():
        return _show_terminal_bar(title, total)
    return nullcontext(lambda _: None)

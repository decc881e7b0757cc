"""The `wordkin` command. It parses arguments, calls the library and prints. A user error is exit status 2."""

import gc
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import CycloptsError, UnusedCliTokensError

from wordkin.cli.app import app as application  # in this namespace, `app` is the submodule
from wordkin.common.errors import WordkinError, WordkinWarning, escape_control_characters, use_cli_option_names
from wordkin.common.limits import use_single_malloc_arena
from wordkin.common.progress import print_stderr
from wordkin.compute.thread_pool import limit_library_threads

_COMMAND_MODULES = (
    "training",
    "demo",
    "queries",
    "evaluation",
    "search",
    "aspects",
    "analysis",
    "classify",
    "visualization",
)
_USER_ERROR_STATUS = 2
_SIGNAL_STATUS_BASE = 128  # a shell reports death by signal n as this plus n
_GC_THRESHOLD = 50_000  # allocations between collections. At the default, importing a library triggers hundreds

# Each module registers its commands on import. An import statement would be skipped under `-X lazy_imports=all`.
for _module_name in _COMMAND_MODULES:
    importlib.import_module(f"wordkin.cli.{_module_name}")


def _print_message(severity: str, message: object) -> None:
    single_line = " ".join(str(message).splitlines())
    print_stderr(f"{severity}: {escape_control_characters(single_line)}")


def _redirect_to_devnull(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _dispatch_command(arguments: list[str]) -> None:
    """Parse and call a command. Cyclopts ends a list of paths or words at an option, so append the later ones."""
    try:
        application(arguments, exit_on_error=False, print_error=False, result_action="return_value")
    except UnusedCliTokensError:
        command, bound, unused_tokens, _ = application.parse_known_args(arguments)
        values = bound.args[-1] if bound.args else None
        has_unknown_option = any(token.startswith("-") and token != "-" for token in unused_tokens)
        if has_unknown_option or not isinstance(values, list):
            raise
        values += map(type(values[0]), unused_tokens)
        command(*bound.args, **bound.kwargs)


@use_cli_option_names()
def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", WordkinWarning)
            warnings.showwarning = lambda message, *_: _print_message("warning", message)
            _dispatch_command(list(arguments))
        sys.stdout.flush()
    except BrokenPipeError:  # as in `wordkin vocab ... | head`
        _redirect_to_devnull(sys.stdout.fileno())
        return 0
    except (WordkinError, OSError) as error:
        _print_message("error", error)
    except CycloptsError as error:
        _print_message("error", f"{str(error).strip()} See --help.")
    except MemoryError:
        hint = "Lower --dim, --max-vocab or --limit, or use a larger machine."
        _print_message("error", f"There is not enough memory. {hint}")
    except KeyboardInterrupt:
        print_stderr("Stopped.")
        return _SIGNAL_STATUS_BASE + signal.SIGINT
    else:
        return 0
    return _USER_ERROR_STATUS


def _configure_streams() -> None:
    # A stream that was closed at startup would pass its descriptor to the next file that is opened.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file or a pipe gets UTF-8 in any locale.
        keeps_encoding = sys.stdout.isatty() and sys.stdout.encoding != "ascii"
        sys.stdout.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")


def main() -> NoReturn:
    """Run the command in `sys.argv`, and exit with its status."""
    # Under `-X lazy_imports=all`, Numba would see unresolved globals, and miss what its modules register on import.
    sys.set_lazy_imports("normal")
    # Raising SystemExit unwinds the stack, which removes temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNAL_STATUS_BASE + number))
    _configure_streams()
    limit_library_threads()
    use_single_malloc_arena()
    gc.set_threshold(_GC_THRESHOLD)
    exit_status = run(sys.argv[1:])
    try:
        sys.stderr.flush()
    except OSError:  # Python would flush again at shutdown, and change the exit status
        _redirect_to_devnull(sys.stderr.fileno())
    gc.freeze()  # skips the final collection, which takes 0.1 s with Numba loaded
    sys.exit(exit_status)

"""Protection against data loss when a result is saved.

An output passes through up to three steps:

1. `check_output`, before a long computation, fails early if the result could not or should not be saved.
2. `check_overwrite` protects the file that would be replaced. It is part of the first step, and a call that writes
   immediately needs only this one.
3. `write_or_rescue`, after the computation, saves a copy elsewhere if the write fails nevertheless.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordkin.common import files
from wordkin.common.errors import SaveError, WordkinError, format_option

type Detector = Callable[[bytes, Path], bool]  # takes the head of a file, and its path
type WriteFunction = Callable[[Path], object]

_WRITE_ERRORS = WordkinError, OSError, MemoryError


class FileType(NamedTuple):
    """A type of output file. Without `force`, an output replaces only a file of the same type.

    Attributes:
        name: A noun phrase that completes "the existing file is not ...".
        detect: Returns whether a file is of this type. If in doubt, it returns False.
    """

    name: str
    detect: Detector

    def matches_file(self, path: Path) -> bool:
        try:
            with files.open_input(path.absolute()) as stream:  # a relative "-" would mean standard input
                return self.detect(stream.peek(), path)
        except WordkinError:
            return False


def _make_signature_detector(*patterns: bytes) -> Detector:
    return lambda head, path: any(re.match(pattern, head, re.DOTALL) for pattern in patterns)


_PNG_SIGNATURE = rb"\x89PNG"
_SVG_SIGNATURE = rb"(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE )?svg\b"
_MATPLOTLIB_PDF_SIGNATURE = rb"%PDF-1\.\d\n%\xac\xdc \xab\xba"  # any other PDF is probably a document
_PAGE_SIGNATURE = rb"<!doctype html>.{0,4000}?wordkin</title>"

IMAGE_FILE_TYPE = FileType(
    "an image", _make_signature_detector(_PNG_SIGNATURE, _SVG_SIGNATURE, _MATPLOTLIB_PDF_SIGNATURE)
)
PAGE_FILE_TYPE = FileType("an HTML page that wordkin wrote", _make_signature_detector(_PAGE_SIGNATURE))


def is_same_file(path: files.PathLike, file_status: os.stat_result) -> bool:
    """Return whether `path` is the file with `file_status`. "-" means the source of standard input."""
    try:
        path_status = os.fstat(sys.stdin.fileno()) if os.fspath(path) == "-" else os.stat(path)
    except OSError, ValueError, AttributeError:  # the path does not exist, or standard input has no descriptor
        return False
    return os.path.samestat(path_status, file_status)


def _make_overwrite_error(path: Path, reason: str) -> WordkinError:
    return WordkinError(
        f"Cannot write {path}: {reason}, and would be lost. "
        f"Choose another path, or pass {format_option('force', True)}."
    )


def check_not_an_input(path: Path, inputs: Iterable[files.PathLike]) -> None:
    """Raise a `WordkinError` if `path` is one of `inputs`, even through a link."""
    if not path.exists():
        return
    output_status = path.stat()
    if any(is_same_file(input_path, output_status) for input_path in inputs):
        raise _make_overwrite_error(path, "it is also an input")


def check_overwrite(
    path: Path, file_type: FileType, inputs: Iterable[files.PathLike] = (), force: bool = False
) -> None:
    """Raise a `WordkinError` if `path` is one of `inputs` or a non-empty file of another type, unless forced."""
    if force or not path.is_file():
        return
    check_not_an_input(path, inputs)
    if path.stat().st_size > 0 and not file_type.matches_file(path):
        raise _make_overwrite_error(path, f"the existing file is not {file_type.name}")


def check_output(path: Path, file_type: FileType, inputs: Iterable[files.PathLike] = (), force: bool = False) -> None:
    """Raise a `WordkinError` if a trial write to `path` fails, or if `check_overwrite` rejects it."""
    files.check_writable(path)
    check_overwrite(path, file_type, inputs, force)


def _iter_fallback_directories(path: Path) -> Iterator[Path]:
    """Yield the output's directory, in case only the file is locked, and then two that are often on other disks."""
    yield path.absolute().parent
    with suppress(RuntimeError):  # the user has no home directory
        yield Path.home()
    with suppress(OSError):
        yield Path(tempfile.gettempdir())


def _write_rescue_copy(write: WriteFunction, path: Path) -> Path | None:
    """Write a file with the name of `path` in the first fallback directory that accepts it, and return its path.

    The file is in a new subdirectory, so it replaces nothing. That is private, because the user did not choose it.
    """
    for parent_directory in _iter_fallback_directories(path):
        directory = parent_directory / f"wordkin-rescued-{os.urandom(4).hex()}"
        try:
            # On Windows, `tempfile.mkdtemp` mistakes a permission error for a name collision, and retries for hours.
            directory.mkdir(0o700)
        except OSError:
            continue
        try:
            write(directory / path.name)
        except _WRITE_ERRORS:
            shutil.rmtree(directory, ignore_errors=True)
        else:
            return directory / path.name
    return None


def write_or_rescue(result: object, write: WriteFunction, path: Path, rescue_suffix: str | None = None) -> None:
    """Call `write(path)`. If that fails, write a copy to another directory and raise a `SaveError`.

    Args:
        result: The object that is being saved, which the error carries.
        write: Writes the result to the path that it receives.
        path: The requested output.
        rescue_suffix: The suffix of the copy. The default is the suffix of `path`.
    """
    try:
        write(path)
    except _WRITE_ERRORS as error:
        cause = str(error) if isinstance(error, WordkinError) else f"Cannot write {path}: {error!r}."
        rescue_path = _write_rescue_copy(write, path.with_suffix(rescue_suffix or path.suffix))
        if rescue_path:
            outcome = f"The result was saved to {rescue_path} instead."
        else:
            outcome = "The result could not be saved to another directory either."
        raise SaveError(f"{cause} {outcome}", result, rescue_path) from error

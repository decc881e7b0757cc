"""File I/O: input with transparent decompression, and atomic output."""

import errno
import glob
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BufferedReader, FileIO, RawIOBase
from pathlib import Path
from typing import IO, Any

lazy import psutil
lazy from xopen import xopen

from wordkin.common import limits
from wordkin.common.errors import WordkinError

PathLike = str | os.PathLike[str]

STDIN_PATH = Path("-")
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
SNIFF_SIZE = 1 << 18  # bytes at the start of a file (its "head") from which its format and encoding are detected

# A zstd file may start with a skippable frame (RFC 8878, section 3.1.2), as pzstd's do. xopen does not detect those.
_ZSTD_SKIPPABLE_SIGNATURES = tuple(bytes([0x50 + variant]) + b"\x2a\x4d\x18" for variant in range(16))
_COMPRESSION_SIGNATURES = b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", *_ZSTD_SKIPPABLE_SIGNATURES
_SPOOL_CHUNK_SIZE = 1 << 20

# Only its owner may access a temporary directory. Windows treats exactly 0o700 as a request for private permissions,
# which the file would keep after it is moved. It ignores any other mode, such as this one with the sticky bit, so the
# file inherits the permissions of the output directory.
_TEMP_DIRECTORY_MODE = 0o1700
_MAX_TEMP_NAME_PREFIX_LENGTH = 50  # characters of the output's name, so that the temporary name is not too long
# Seconds between attempts to replace a file. Virus scanners and queries keep a file open for about their sum.
_REPLACE_RETRY_DELAYS = 0.01, 0.03, 0.1, 0.3, 0.6, 1.0


def expand_path(path: PathLike) -> Path:
    """Return `path` with a leading `~` expanded. Unlike `Path.expanduser`, this never raises."""
    return Path(os.path.expanduser(path))


def _is_stdin(path: PathLike) -> bool:
    return os.fspath(path) == "-"


def get_display_name(path: PathLike) -> str:
    """Return the name of an input for use in messages."""
    return "standard input" if _is_stdin(path) else os.fspath(path)


def get_suffix(path: PathLike) -> str:
    """Return the lowercase file extension, ignoring a compression suffix: ".vec" for "a.VEC.gz"."""
    name = os.fspath(path).lower()
    if name.endswith(COMPRESSED_SUFFIXES):
        name = name.rpartition(".")[0]
    return os.path.splitext(name)[1]


# Input


class _ErrorTranslatingStream(RawIOBase):
    """An unseekable view of a buffered stream. Each read fills its buffer, and a read error names the file."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream = stream
        self._name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))  # type: ignore[attr-defined]
        except MemoryError, WordkinError:
            raise
        except Exception as error:  # each decompressor has its own exception types
            raise WordkinError(f"{self._name} is damaged or truncated ({error}). Copy or download it again.") from error


@contextmanager
def open_decompressed(file: IO[bytes], name: str) -> Iterator[BufferedReader]:
    """Yield the contents of an open file, decompressed if necessary. `peek` returns the first `SNIFF_SIZE` bytes.

    Args:
        file: The file to read. It is not closed.
        name: The name of the file in error messages.
    """
    # Without a file name, xopen detects the compression from the contents. Browsers decompress a .gz and keep its name.
    unnamed_stream: BufferedReader = BufferedReader(_ErrorTranslatingStream(file, name), SNIFF_SIZE)
    has_skippable_frame = unnamed_stream.peek().startswith(_ZSTD_SKIPPABLE_SIGNATURES)
    with xopen(unnamed_stream, "rb", threads=0, format="zst" if has_skippable_frame else None) as stream:
        if stream is unnamed_stream:
            yield unnamed_stream
        else:
            yield BufferedReader(_ErrorTranslatingStream(stream, name), SNIFF_SIZE)


@contextmanager
def _open_decompressed_and_close(file: BufferedReader, name: str) -> Iterator[BufferedReader]:
    with file, open_decompressed(file, name) as stream:
        yield stream


def open_input(path: PathLike) -> AbstractContextManager[BufferedReader]:
    """Open a file, or standard input for "-", like `open_decompressed`.

    An uncompressed regular file is returned directly, which is five times as fast and keeps it seekable.
    """
    name = get_display_name(path)
    if _is_stdin(path):
        return open_decompressed(sys.stdin.buffer, name)
    try:
        file: BufferedReader = BufferedReader(FileIO(path), SNIFF_SIZE)
        is_plain_file = file.seekable() and not file.peek().startswith(_COMPRESSION_SIGNATURES)
    except OSError as error:
        raise WordkinError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return file if is_plain_file else _open_decompressed_and_close(file, name)


@contextmanager
def open_seekable(stream: BufferedReader, name: str) -> Iterator[IO[bytes]]:
    """Yield a stream from `open_input` if it is seekable, or a temporary copy of it if it is compressed or piped."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as temp_file:
        while chunk := stream.read(_SPOOL_CHUNK_SIZE):
            temp_file.write(chunk)
            if temp_file.tell() > limits.MAX_SPOOLED_SIZE:
                raise WordkinError(
                    f"{name} cannot be streamed, and exceeds the limit for a compressed or piped file, "
                    f"{limits.format_size(limits.MAX_SPOOLED_SIZE)}. Decompress it to a file first."
                )
        temp_file.seek(0)
        yield temp_file


def is_uncompressed_file(path: Path, head: bytes) -> bool:
    """Return whether `head`, read through `open_input`, is the raw start of a regular file, which can be mapped."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(head)) == head


# Output


def _check_output_path(path: Path) -> None:
    directory = path.resolve().parent
    if path.is_dir():
        raise WordkinError(f"Cannot write {path}: it is a directory. Specify a file name.")
    if not directory.is_dir():
        raise WordkinError(f"Cannot write {path}: there is no directory {directory}. Create it first.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise WordkinError(f"Cannot write {path}: it is read-only, or not a regular file. Choose another path.")


def _remove_stale_temp_directories(parent_directory: Path, prefix: str) -> None:
    """Remove the temporary directories with this name prefix whose processes were killed."""
    for directory in parent_directory.glob(f"{glob.escape(prefix)}*.part"):
        process_id = directory.name.removeprefix(prefix).partition(".")[0]
        if process_id.isdigit() and not psutil.pid_exists(int(process_id)):
            shutil.rmtree(directory, ignore_errors=True)


def _make_write_error(path: Path, error: OSError) -> WordkinError:
    message = f"Cannot write {path}: {error.strerror or error}. Any existing file at that path is intact."
    if os.strerror(errno.ENOSPC) in str(error):  # some libraries report the text without the error number
        message += " Free some disk space, or write to another disk."
    elif isinstance(error, PermissionError):
        message += " If a program has it open, or a loaded model maps it, close that. Otherwise choose another path."
    return WordkinError(message)


@contextmanager
def _create_temp_file(path: Path) -> Iterator[Path]:
    """Yield an empty file on the same file system as `path`, and translate any `OSError` in the block.

    The file is in a directory of its own, because some libraries create further files next to their output.
    """
    try:
        _check_output_path(path)
        target = path.resolve()
        prefix = f".{target.name[:_MAX_TEMP_NAME_PREFIX_LENGTH]}."
        _remove_stale_temp_directories(target.parent, prefix)
        temp_directory = target.with_name(f"{prefix}{os.getpid()}.{os.urandom(4).hex()}.part")
        temp_directory.mkdir(_TEMP_DIRECTORY_MODE)
        try:
            temp_path = temp_directory / path.name
            temp_path.touch()
            yield temp_path
        finally:
            shutil.rmtree(temp_directory, ignore_errors=True)
    except OSError as error:
        raise _make_write_error(path, error) from error


def _replace_with_retries(source: Path, target: Path) -> None:
    """Call `os.replace`, and retry briefly, because Windows cannot move or replace a file that is open or mapped."""
    for delay in _REPLACE_RETRY_DELAYS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(delay)
    os.replace(source, target)


def check_not_in_use(path: Path) -> None:
    """Raise a `WordkinError` if an existing file cannot be replaced. On Windows, that is so while it is open."""
    target = path.resolve()
    try:
        if target.exists():
            _replace_with_retries(target, target)  # this has no effect if it succeeds
    except OSError as error:
        raise _make_write_error(path, error) from error


def check_writable(path: Path) -> None:
    """Raise a `WordkinError` unless `write_atomically(path)` can succeed.

    This performs a trial write, because `os.access` ignores Windows' permissions, quotas, and files that are in use.
    """
    # With the mode "wb", ext4 would flush the byte to disk, and the removal of the file would wait for that.
    with _create_temp_file(path) as temp_path, temp_path.open("ab") as file:
        file.write(b"\0")
    check_not_in_use(path)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. If the block succeeds, the file is synced to disk and replaces `path`.

    An existing file's permissions are preserved, and a symbolic link is followed.
    """
    with _create_temp_file(path) as temp_path:
        target = path.resolve()
        mode = (target if target.exists() else temp_path).stat().st_mode
        yield temp_path
        with temp_path.open("rb+", buffering=0) as file:
            os.fsync(file.fileno())
        temp_path.chmod(mode)
        _replace_with_retries(temp_path, target)


def _open_compressed_by_suffix(path: Path) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix not in COMPRESSED_SUFFIXES:  # importing xopen takes longer than writing a small file
        return path.open("wb")
    compression: Any = suffix.removeprefix(".")
    return xopen(path, "wb", threads=0, format=compression)


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    """Yield a stream that writes `path` atomically, with the compression that its suffix indicates."""
    with write_atomically(path) as temp_path, _open_compressed_by_suffix(temp_path) as file:
        yield file

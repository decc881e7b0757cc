"""An adapter from a file that the caller opened to the byte stream that the formats read. The file is left open."""

import os
from contextlib import AbstractContextManager
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, Protocol, cast, runtime_checkable

from wordkin.common import files
from wordkin.common.errors import translate_errors

BINARY_MODE_HINT = "Open it with the mode 'rb'."


@runtime_checkable
class OpenFile(Protocol):
    """Any object with a `read` method, in binary or text mode."""

    def read(self, size: int, /) -> bytes | str: ...


def get_stream_label(file: OpenFile) -> Path:
    """Return a placeholder path for messages and format detection.

    It has the suffix of the file's name, but it does not exist, because that name may now refer to another file.
    """
    name = getattr(file, "name", None)  # a descriptor, for a pipe or a temporary file
    base_name = os.path.basename(os.fsdecode(name)) if isinstance(name, str | bytes | os.PathLike) else ""
    return Path(f"the open file {base_name}".rstrip())


def is_text_mode(file: OpenFile) -> bool:
    """Return whether `file` yields strings. Raise a `WordkinError` if it is closed or not readable."""
    with translate_errors((OSError, ValueError), f"Cannot read {get_stream_label(file)}", BINARY_MODE_HINT):
        return isinstance(file.read(0), str)


class _ByteStreamAdapter(RawIOBase):
    """The bytes of an open file, with text encoded as UTF-8. Each read fills its buffer, even from a pipe."""

    def __init__(self, file: OpenFile) -> None:
        self._file = file
        self._pending_bytes = bytearray()

    def _read_chunk(self, size: int) -> bytes:
        with translate_errors((UnicodeError,), f"Cannot read {get_stream_label(self._file)} as text", BINARY_MODE_HINT):
            chunk = self._file.read(size)
        return chunk.encode(errors="surrogateescape") if isinstance(chunk, str) else chunk

    def readinto(self, buffer: Any) -> int:
        while len(self._pending_bytes) < len(buffer):
            chunk = self._read_chunk(len(buffer) - len(self._pending_bytes))
            if not chunk:
                break
            self._pending_bytes += chunk
        size = min(len(buffer), len(self._pending_bytes))
        buffer[:size] = self._pending_bytes[:size]
        del self._pending_bytes[:size]
        return size


def open_byte_stream(file: OpenFile) -> AbstractContextManager[BufferedReader]:
    """Like `files.open_input`, but read an open file from its current position."""
    return files.open_decompressed(cast(Any, _ByteStreamAdapter(file)), str(get_stream_label(file)))

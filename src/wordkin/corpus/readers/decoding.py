"""Detecting the encoding of a file and decoding it. Corpora, evaluation sets and vector files all use this module."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from io import BufferedReader
from typing import IO, Any, NamedTuple

lazy import chardet

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.files import SNIFF_SIZE
from wordkin.corpus.readers.unsupported import UnsupportedFormatError

# The encoding is ambiguous if chardet's best guess leads by less than this factor over a Windows code page that decodes
# the text differently. A threshold on the confidence itself would reject most short tables, which are mostly numbers.
_MIN_CONFIDENCE_RATIO = 1.1
# These prefixes name the encodings whose bytes are often valid UTF-8 too, but decode to another text.
_UTF8_LOOKALIKES = ("utf-7", "utf-16", "utf-32", "iso2022", "hz")
UNKNOWN_MIME_TYPE = "application/octet-stream"
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")  # an invalid byte after decoding
_ERROR_HANDLER = "wordkin-escape"


class NotTextError(UnsupportedFormatError):
    """A file is binary."""

    def __init__(self, name: str, mime_type: str = UNKNOWN_MIME_TYPE) -> None:
        remedy = "Export its text as plain text, CSV, JSON or Parquet."
        super().__init__(name, f"not text (it looks like {mime_type})", remedy)
        self.cause = "as not text"
        self.mime_type = mime_type


class AmbiguousEncodingError(WordkinError):
    """Several encodings fit a file about equally well, and decode it differently."""


class DecodedStream(NamedTuple):
    """A text file with normalized newlines, in which invalid bytes appear as lone surrogates."""

    file: IO[str]
    head: str  # the first `SNIFF_SIZE` bytes, decoded; `file` is still positioned before them


def _escape_invalid_bytes(error: UnicodeError) -> tuple[str, int]:
    """Act like "surrogateescape", but also accept the bytes below 0x80 that occur in UTF-16 and CJK encodings."""
    assert isinstance(error, UnicodeDecodeError)
    invalid_bytes = error.object[error.start : error.end]
    return "".join(chr(0xDC80 | byte) for byte in invalid_bytes), error.end


codecs.register_error(_ERROR_HANDLER, _escape_invalid_bytes)


def _is_mostly_utf8(head: bytes) -> bool:
    """Return whether `head` has no more invalid bytes than valid non-ASCII characters.

    One invalid byte makes chardet confident of Windows-1252, which would corrupt every accent. It also follows a
    charset declaration that a record merely quotes.
    """
    if 100 * head.count(0) > len(head):  # more than 1% NUL bytes indicates UTF-16 or a binary file
        return False
    text, consumed_size = codecs.utf_8_decode(head, "ignore", False)
    invalid_byte_count = consumed_size - len(text.encode())
    non_ascii_count = len(text) - len(text.encode("ascii", "ignore"))
    return invalid_byte_count <= non_ascii_count


def detect_encoding(head: bytes, name: str) -> str:
    """Return the encoding of the file `name` from its first bytes.

    Raises:
        NotTextError: If the file is binary.
        AmbiguousEncodingError: If no encoding is clearly the most likely.
    """
    guesses = chardet.detect_all(
        head, ignore_threshold=True, max_bytes=SNIFF_SIZE, prefer_superset=True, compat_names=False
    )
    best_guess = guesses[0]
    encoding = best_guess["encoding"]
    mime_type = best_guess["mime_type"] or UNKNOWN_MIME_TYPE
    is_certain = encoding.startswith(_UTF8_LOOKALIKES) if encoding else mime_type != UNKNOWN_MIME_TYPE
    if not is_certain and _is_mostly_utf8(head):
        return "utf-8"
    if encoding is None:
        raise NotTextError(name, mime_type)
    for guess in guesses:
        alternative = guess["encoding"]
        is_close = _MIN_CONFIDENCE_RATIO * guess["confidence"] >= best_guess["confidence"]
        if not (is_close and alternative and alternative.startswith("cp125")):
            continue
        if head.decode(alternative, "replace") != head.decode(encoding, "replace"):
            raise AmbiguousEncodingError(
                f"{name} is not UTF-8, and its encoding cannot be detected reliably. "
                f"Specify it, as in {format_option('encoding', 'windows-1252')}, or save the file as UTF-8."
            )
    return encoding


def are_all_utf8(contents: Sequence[bytes]) -> bool:
    """Return whether chardet finds several small files to be UTF-8. A call costs more than reading one such file."""
    joined = b"\n".join(contents)
    encoding = chardet.detect(joined, max_bytes=len(joined), prefer_superset=False, compat_names=False)["encoding"]
    return encoding in ("ascii", "utf-8") and b"\0" not in joined  # it tolerates the NULs of one small binary file


def clear_binary_values(value: Any) -> Any:
    """Return a possibly nested cell with b"" for each byte string that is not UTF-8 text, such as an image."""
    if isinstance(value, bytes):
        is_text = b"\0" not in value and not describe_invalid_byte(value.decode(errors="surrogateescape"))
        return value if is_text else b""
    if isinstance(value, list):
        return list(map(clear_binary_values, value))
    if isinstance(value, dict):
        return {key: clear_binary_values(item) for key, item in value.items()}
    return value


def decode_stream(stream: BufferedReader, name: str, encoding: str) -> DecodedStream:
    """Decode a stream from `files.open_input` that has not been read from yet."""
    head = stream.peek()
    decoded_head = decode_head(head, name, encoding)
    if len(head) < SNIFF_SIZE:
        # The head is the entire file, and creating a second decoder would dominate the time to read it.
        return DecodedStream(io.StringIO(decoded_head), decoded_head)
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    return DecodedStream(io.TextIOWrapper(stream, codec, _ERROR_HANDLER), decoded_head)


def decode_head(head: bytes, name: str, encoding: str) -> str:
    """Decode the first bytes of a file, remove any byte order mark, and normalize the newlines."""
    try:
        text = head.decode(encoding, _ERROR_HANDLER)
    except UnicodeError as error:
        raise WordkinError(
            f"{name} is not {encoding} ({error}). Specify the correct {format_option('encoding')}."
        ) from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def iter_bounded_lines(file: IO[str], name: str) -> Iterator[str]:
    """Yield each line, and raise an error before a line that exceeds `MAX_RECORD_LENGTH` can exhaust memory."""
    line_number = 1
    while line := file.readline(limits.MAX_RECORD_LENGTH + 1):
        if len(line) > limits.MAX_RECORD_LENGTH:
            raise limits.make_record_length_error(f"{name}, line {line_number:,}")
        yield line
        line_number += 1


def describe_invalid_byte(text: str) -> str | None:
    """Return a clause for an error message about the first byte of `text` that failed to decode, or None."""
    match = None if text.isascii() else _ESCAPED_BYTE.search(text)
    if not match:
        return None
    byte = ord(match[0]) & 0xFF
    return f"byte 0x{byte:x} does not decode, so the file mixes encodings or needs another {format_option('encoding')}"

"""Decoding and line-level parsing for the formats that are partly or entirely text."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader

from wordkin.common import limits
from wordkin.embeddings.formats.base import READ_BLOCK_SIZE, ReadRequest
lazy from wordkin.corpus.readers import decoding

# word2vec's first line: the number of words, and the number of dimensions.
HEADER_PATTERN = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|$)")

_NUMBER_PATTERN = re.compile(rb"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d++)?|nan|inf|infinity)", re.IGNORECASE)


def is_number(field: bytes) -> bool:
    return _NUMBER_PATTERN.fullmatch(field) is not None


def count_trailing_numbers(line: bytes) -> int:
    """Return how many numbers are at the end of a line. The first field is the word, and is never counted."""
    fields = line.split()[1:]
    return len(list(itertools.takewhile(_NUMBER_PATTERN.fullmatch, reversed(fields))))


def _detect_unicode_encoding(head: bytes) -> str:
    """Detect only UTF encodings. A few invalid bytes among the numbers probably come from truncated words."""
    with suppress(decoding.NotTextError, decoding.AmbiguousEncodingError):
        encoding = decoding.detect_encoding(head, "")
        if encoding.startswith("utf"):
            return encoding
    return "utf-8"


def transcode_head(head: bytes) -> bytes:
    """Return the head of a text file as UTF-8, with "\\n" line endings."""
    return decoding.decode_head(head, "", _detect_unicode_encoding(head)).encode(errors="replace")


def open_text(stream: BufferedReader, request: ReadRequest) -> decoding.DecodedStream:
    """Decode a stream with the requested encoding, or else with the detected one."""
    encoding = request.encoding or _detect_unicode_encoding(stream.peek())
    return decoding.decode_stream(stream, request.name, encoding)


def iter_line_blocks(stream: BufferedReader, request: ReadRequest) -> Iterator[list[bytes]]:
    """Yield non-empty lists of the non-blank lines of a text file, as UTF-8. Undecodable bytes are preserved."""
    file = open_text(stream, request).file
    partial_line = b""
    is_at_end = False
    while not is_at_end:
        block = file.read(READ_BLOCK_SIZE).encode(errors="surrogateescape")
        is_at_end = not block
        if is_at_end:
            block = b"\n"  # terminates the last line
        *lines, remainder = block.split(b"\n")
        if lines:
            lines[0] = partial_line + lines[0]
            partial_line = b""
        partial_line += remainder
        if len(partial_line) > limits.MAX_RECORD_LENGTH:
            raise request.make_error(f"a row is longer than the limit of {limits.MAX_RECORD_LENGTH:,} bytes")
        lines = [line for line in lines if line and not line.isspace()]
        if lines:
            yield lines

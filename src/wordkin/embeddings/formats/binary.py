"""word2vec's binary format: the line "word_count dim", then for each row the word, a space and little-endian float32s.

The C tool ends each row with a newline, and gensim does not.
"""

import re
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordkin.common import files
from wordkin.common.errors import format_value
from wordkin.embeddings.formats.base import (
    MAX_WORD_SIZE,
    READ_BLOCK_SIZE,
    WHITESPACE_UNSAFE_PATTERN,
    ReadRequest,
    VectorFile,
    VectorFormat,
    check_words_writable,
    split_rows,
)
from wordkin.embeddings.formats.lines import HEADER_PATTERN, count_trailing_numbers
from wordkin.embeddings.word_vectors import WordVectors

_DTYPE = np.dtype("<f4")
_CHUNK_SIZE = 1 << 19  # bytes that are read or written at a time
# The most bytes that are allocated on the basis of the header alone. They use no physical memory until written.
_MAX_PREALLOCATED_SIZE = 1 << 30

_SNIFF_LINE_COUNT = 3  # non-blank lines that detection inspects,
_SNIFF_SEARCH_LINE_COUNT = 8  # among this many lines after the header
_SNIFF_LINE_LENGTH = 2000  # bytes of a long line that detection inspects
_TEXT_ROW_PATTERN = re.compile(rb"\s*\S+[ \t][\t -~]*")  # a word, followed only by printable ASCII

# Text, and floats that are read at a wrong offset, mostly have magnitudes outside this range. Trained values do not.
_MIN_PLAUSIBLE_MAGNITUDE = 1e-15
_MAX_PLAUSIBLE_MAGNITUDE = 1e9
_CHECKED_VALUE_COUNT = 16  # at the start of each row
_TEXT_RUN_PATTERN = re.compile(rb"[^\x00-\x1f]{0,500}")


class _ParsedRows(NamedTuple):
    encoded_words: list[bytes]
    vector_bytes: np.ndarray  # uint8, with one row per word
    remainder: bytes  # the input after the last parsed row


def _ends_with_numbers(line: bytes) -> bool:
    if len(line) > _SNIFF_LINE_LENGTH:
        line = line[:_SNIFF_LINE_LENGTH].rpartition(b" ")[0]
    return count_trailing_numbers(line) > 1


def _detect_format(head: bytes, path: Path) -> bool:
    """Return whether the file has a word2vec header, followed by rows that are not text."""
    header = HEADER_PATTERN.match(head)
    if not header:
        return False
    first_lines = head[header.end() :].splitlines()[:_SNIFF_SEARCH_LINE_COUNT]
    lines = [line for line in first_lines if line.strip()][:_SNIFF_LINE_COUNT]
    dim = int(header[2])
    if dim == 1:  # the four bytes of a single float are often printable
        return not all(map(count_trailing_numbers, lines))
    # The few bytes of a tiny file may all be printable, and then its suffix decides.
    may_be_binary = files.get_suffix(path) == ".bin" or not all(map(_TEXT_ROW_PATTERN.fullmatch, lines))
    return bool(lines) and may_be_binary and not any(map(_ends_with_numbers, lines))


def _are_values_plausible(vector_bytes: np.ndarray) -> np.ndarray:
    """Return, for each row of bytes, whether all of its floats are zero or of an ordinary magnitude."""
    magnitudes = np.abs(vector_bytes.view(_DTYPE))
    with np.errstate(invalid="ignore"):
        is_in_range = (magnitudes > _MIN_PLAUSIBLE_MAGNITUDE) & (magnitudes < _MAX_PLAUSIBLE_MAGNITUDE)
        return np.asarray((is_in_range | (magnitudes == 0)).all(axis=-1))


def _check_no_split_words(rows: _ParsedRows, data: bytes, vector_offsets: np.ndarray, request: ReadRequest) -> None:
    """Raise an error if a word contains a space, which gensim writes although it also ends a word.

    The rest of such a word is parsed as values. They are then implausible, and those after a later space are not.
    """
    checked_size = min(rows.vector_bytes.shape[1], _DTYPE.itemsize * _CHECKED_VALUE_COUNT)
    for row in np.flatnonzero(~_are_values_plausible(rows.vector_bytes[:, :checked_size])):
        start = int(vector_offsets[row])
        text_run = _TEXT_RUN_PATTERN.match(data, start)
        assert text_run  # it also matches no bytes
        for space in re.finditer(b" ", text_run[0]):
            shifted_start = start + space.end()
            shifted_bytes = data[shifted_start : shifted_start + checked_size].ljust(checked_size, b"\0")
            if _are_values_plausible(np.frombuffer(shifted_bytes, np.uint8)):
                word = rows.encoded_words[row] + b" " + text_run[0][: space.start()]
                raise request.make_error(
                    f"the word {format_value(word.decode(errors='replace'))} contains a space, which word2vec's "
                    "binary format cannot delimit",
                    "Export the vectors as text with a header (in gensim, binary=False), or as Parquet.",
                )


def _parse_complete_rows(data: bytes, vector_size: int, max_row_count: int, request: ReadRequest) -> _ParsedRows:
    """Parse up to `max_row_count` complete rows, whose vectors have `vector_size` bytes, from the start of `data`."""
    # A row's prefix is its word, with the previous row's newline and the following space. The second alternative
    # consumes an incomplete last row, and yields an empty prefix.
    row_pattern = re.compile(rb"([^ ]*+ ).{%d}|.+" % vector_size, re.DOTALL)
    prefixes = list(filter(None, row_pattern.findall(data)))[:max_row_count]
    if not prefixes:
        return _ParsedRows([], np.empty((0, vector_size), np.uint8), data)
    row_ends = np.cumsum(np.fromiter(map(len, prefixes), np.intp) + vector_size)
    windows = sliding_window_view(np.frombuffer(data, np.uint8), vector_size)
    encoded_words = [prefix[:-1].lstrip(b"\n") for prefix in prefixes]
    vector_offsets = row_ends - vector_size
    rows = _ParsedRows(encoded_words, windows[vector_offsets], data[row_ends[-1] :])
    _check_no_split_words(rows, data, vector_offsets, request)
    return rows


def _read_rows(stream: BufferedReader, row_count: int, vector_size: int, request: ReadRequest) -> _ParsedRows:
    """Read `row_count` rows, or fewer if the file ends."""
    encoded_words: list[bytes] = []
    initial_capacity = min(row_count, _MAX_PREALLOCATED_SIZE // vector_size)
    vector_bytes = np.empty((initial_capacity, vector_size), np.uint8)
    remainder = b""
    while len(encoded_words) < row_count and (chunk := stream.read(_CHUNK_SIZE)):
        start = len(encoded_words)
        rows = _parse_complete_rows(remainder + chunk, vector_size, row_count - start, request)
        encoded_words += rows.encoded_words
        remainder = rows.remainder
        end = len(encoded_words)
        if end > len(vector_bytes):
            vector_bytes.resize((min(row_count, 2 * end), vector_size), refcheck=False)
        vector_bytes[start:end] = rows.vector_bytes
        if end < row_count and len(remainder) > MAX_WORD_SIZE + vector_size:
            raise request.make_error(f"the word in row {end + 1:,} is longer than the limit of {MAX_WORD_SIZE:,} bytes")
    return _ParsedRows(encoded_words, vector_bytes, remainder)


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    header = HEADER_PATTERN.match(stream.peek())
    assert header  # `_detect_format` has matched it
    stream.read(header.end())
    declared_count, dim = map(int, header.groups())
    request.check_dim(dim)

    row_count = request.apply_limit(declared_count)
    rows = _read_rows(stream, row_count, _DTYPE.itemsize * dim, request)
    request.check_row_count(declared_count, len(rows.encoded_words))
    if row_count == declared_count and (rows.remainder + stream.read(READ_BLOCK_SIZE)).strip():
        raise request.make_error(f"its header declares {declared_count:,} words, but more data follows that row")
    words = request.decode_words(rows.encoded_words, request.encoding)
    return request.build_vector_file(words, rows.vector_bytes.view(_DTYPE))


def _write_vectors(model: WordVectors, path: Path) -> None:
    check_words_writable(model.words, path, "word2vec binary", WHITESPACE_UNSAFE_PATTERN)
    word_count, dim = model.vectors.shape
    vector_size = _DTYPE.itemsize * dim
    with files.open_output(path) as file:
        file.write(b"%d %d\n" % (word_count, dim))
        for rows in split_rows(word_count, dim, _CHUNK_SIZE // _DTYPE.itemsize):
            data = np.ascontiguousarray(model.vectors[rows], _DTYPE).data.cast("B")
            parts: list[bytes | memoryview] = []
            for index, word in enumerate(model.words[rows]):
                parts += word.encode(), b" ", data[index * vector_size : (index + 1) * vector_size], b"\n"
            file.write(b"".join(parts))


FORMAT = VectorFormat(
    name="word2vec-binary",
    suffixes=(".bin",),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_vectors,
    is_compressible=True,
)

"""Text formats with one word and its values per line.

word2vec's text format and fastText's .vec start with the header "word_count dim". GloVe's format has no header.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple
lazy import statistics

import numpy as np

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_value
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.formats.arrow_arrays import format_rows, parse_rows
from wordkin.embeddings.formats.base import (
    WHITESPACE_UNSAFE_PATTERN,
    ReadRequest,
    VectorFile,
    VectorFormat,
    check_words_writable,
)
from wordkin.embeddings.formats.lines import (
    HEADER_PATTERN,
    count_trailing_numbers,
    is_number,
    iter_line_blocks,
    transcode_head,
)
from wordkin.embeddings.word_vectors import WordVectors

_SNIFF_LINE_COUNT = 20  # lines from which the format and the number of dimensions are detected
_MAX_QUOTED_LENGTH = 30  # characters of a field in an error message
_VERSION_PATTERN = re.compile(rb"\d+(?:\.\d\d?)?")  # a number that may end a word, as in "windows 10" or "web 2.0"


def _get_first_lines(head: bytes) -> list[bytes]:
    """Return at least one line. The last line of a full head may be incomplete, so it is used only if it is alone."""
    lines = [line for line in transcode_head(head).split(b"\n") if line.strip()] or [b""]
    if len(head) == files.SNIFF_SIZE and len(lines) > 1:
        lines.pop()
    return lines[:_SNIFF_LINE_COUNT]


def _infer_dim(lines: Iterable[bytes]) -> int:
    return statistics.mode(map(count_trailing_numbers, lines))


def _detect_format(head: bytes, path: Path) -> bool:
    """Return whether the file has a header, or a number in the second field of most lines."""
    lines = _get_first_lines(head)
    rows = [line.split(None, 2) for line in lines]
    numeric_row_count = sum(len(fields) > 1 and is_number(fields[1]) for fields in rows)
    return bool(HEADER_PATTERN.match(lines[0])) or 2 * numeric_row_count > len(rows)


def _detect_word2vec_strict(head: bytes, path: Path) -> bool:
    """Return whether the file has a header, and rows that agree with it."""
    first_line, *rows = _get_first_lines(head)
    header = HEADER_PATTERN.match(first_line)
    if not header:
        return False
    word_count, dim = map(int, header.groups())
    return len(rows) <= word_count and (not rows or _infer_dim(rows) == dim)


def _detect_glove_strict(head: bytes, path: Path) -> bool:
    """Return whether the file certainly contains vectors as text, and not a list with a number or two for each name."""
    if _detect_word2vec_strict(head, path):
        return True
    lines = _get_first_lines(head)
    value_counts = set(map(count_trailing_numbers, lines))
    if files.get_suffix(path) == ".glove" and min(value_counts) > 0:
        return True
    has_decimal_point = any(b"." in (line.partition(b" ")[2] or line) for line in lines)
    has_uniform_rows = max(value_counts) - min(value_counts) <= 1
    return min(value_counts) > 2 and has_decimal_point and has_uniform_rows


class _LineBlock(NamedTuple):
    lines: list[bytes]
    first_row_number: int  # starting at 1


def _iter_numbered_blocks(blocks: Iterable[list[bytes]], limit: int | None) -> Iterator[_LineBlock]:
    """Number the rows of `blocks`, and stop after `limit` rows."""
    row_count = 0
    for block in blocks:
        lines = block[: limit - row_count] if limit else block
        if lines:
            yield _LineBlock(lines, row_count + 1)
        row_count += len(lines)
        if row_count == limit:
            return


def _quote_field(field: bytes) -> str:
    return format_value(field.decode(errors="replace"), _MAX_QUOTED_LENGTH)


@dataclass(frozen=True)
class _RowParser:
    """A parser of lines that each have a word and `dim` values.

    Attributes:
        is_dim_reliable: Whether a header declares `dim` and other rows confirm it. Only then may a word end with a
            number, as "windows 10" does.
    """

    dim: int
    is_dim_reliable: bool
    request: ReadRequest

    def parse_block(self, block: _LineBlock) -> tuple[list[bytes], np.ndarray]:
        """Return the encoded words and the values. Each attempt is slower than the last, and accepts more."""
        words = []
        value_texts = []
        for line in block.lines:
            fields = line.rstrip().split(None, 1)
            words.append(fields[0])
            value_texts.append(fields[1] if len(fields) > 1 else b"")
        values = parse_rows(value_texts, self.dim)

        if values is None:  # some words may contain spaces
            for index, line in enumerate(block.lines):
                if len(value_texts[index].split()) != self.dim:
                    words[index], value_texts[index] = self._split_line(line, block.first_row_number + index)
            values = parse_rows(value_texts, self.dim)

        if values is None:  # a value is invalid, or has a notation that Arrow rejects
            for index, line in enumerate(block.lines):
                words[index], value_texts[index] = self._split_line(line, block.first_row_number + index)
            with np.errstate(over="ignore"):
                values = np.array([text.split() for text in value_texts], np.float64).astype(np.float32)
        return words, values

    def _split_line(self, line: bytes, row_number: int) -> tuple[bytes, bytes]:
        """Split off the last `dim` fields and validate them. The word may contain spaces, or be a single space."""
        fields = line.rsplit(None, self.dim)
        if len(fields) == self.dim and line[:1].isspace() and all(map(is_number, fields)):
            fields.insert(0, line[:1])
        word = fields[0].strip() or fields[0]
        values = fields[1:]

        location = f"row {row_number:,}, {_quote_field(line.split()[0])},"
        number_count = count_trailing_numbers(line)
        extra_numbers = line.split()[-number_count : -self.dim] if number_count > self.dim else []
        are_extras_part_of_word = self.is_dim_reliable and all(map(_VERSION_PATTERN.fullmatch, extra_numbers))
        if len(values) != self.dim or (extra_numbers and not are_extras_part_of_word):
            raise self.request.make_error(f"{location} has {number_count:,} values, but other rows have {self.dim:,}")
        for value in values:
            if not is_number(value):
                raise self.request.make_error(f"{location} has {_quote_field(value)} among its {self.dim:,} numbers")
        return word, b" ".join(values)


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    blocks = iter_line_blocks(stream, request)
    first_block = next(blocks, [b""])
    header = HEADER_PATTERN.match(first_block[0])
    if header:
        dim = int(header[2])
        is_dim_reliable = dim in map(count_trailing_numbers, first_block[1:_SNIFF_LINE_COUNT])
        first_block = first_block[1:]
    else:
        dim = _infer_dim(first_block[:_SNIFF_LINE_COUNT])
        is_dim_reliable = False
    request.check_dim(dim)

    parser = _RowParser(dim, is_dim_reliable, request)
    numbered_blocks = _iter_numbered_blocks(itertools.chain([first_block], blocks), request.limit)
    encoded_words: list[bytes] = []
    data = bytearray()
    with ThreadPool() as pool:
        for block_words, block_values in pool.map_bounded(parser.parse_block, numbered_blocks):
            encoded_words += block_words
            data += block_values.data.cast("B")
    if header:
        request.check_row_count(int(header[1]), len(encoded_words))
    words = request.decode_words(encoded_words, "utf-8")  # `iter_line_blocks` has transcoded them
    return request.build_vector_file(words, np.frombuffer(data, np.float32).reshape(-1, dim))


def _write_text(model: WordVectors, path: Path, format_label: str, header: bytes) -> None:
    check_words_writable(model.words, path, format_label, WHITESPACE_UNSAFE_PATTERN)
    encoded_words = map(str.encode, model.words)
    with files.open_output(path) as file:
        file.write(header)
        for rows in format_rows(model.vectors, " "):
            # `rows` comes first, so that `zip` stops without consuming the next block's first word.
            lines = [b"%b %b\n" % (word, row) for row, word in zip(rows, encoded_words, strict=False)]
            file.write(b"".join(lines))


def _write_word2vec(model: WordVectors, path: Path) -> None:
    _write_text(model, path, "word2vec text", header=b"%d %d\n" % model.vectors.shape)


def _write_glove(model: WordVectors, path: Path) -> None:
    if model.vectors.shape[1] == 1 and model.words[0].isdigit():
        raise WordkinError(
            f"Cannot write {path}: in GloVe's format, the word {format_value(model.words[0])} and its single value "
            "could be mistaken for a header. Save as .vec."
        )
    _write_text(model, path, "GloVe text", header=b"")


WORD2VEC_FORMAT = VectorFormat(
    name="word2vec",
    suffixes=(".vec", ".txt"),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_word2vec,
    is_compressible=True,
    detect_strict=_detect_word2vec_strict,
)
GLOVE_FORMAT = VectorFormat(
    name="glove",
    suffixes=(".glove",),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_glove,
    is_compressible=True,
    detect_strict=_detect_glove_strict,
)

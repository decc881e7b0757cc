"""Delimited tables as R and pandas write them, read-only: an optional header, then a word and its values per row."""

import itertools
import re
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path

import numpy as np

from wordkin.common.errors import format_value
from wordkin.embeddings.formats.base import ReadRequest, VectorFile, VectorFormat
from wordkin.embeddings.formats.lines import HEADER_PATTERN, open_text, transcode_head
lazy from wordkin.corpus.readers.cells import is_range_index, parse_number_candidates
lazy from wordkin.corpus.readers.decoding import describe_invalid_byte
lazy from wordkin.corpus.readers.delimited import DELIMITERS, detect_dialect, read_delimited_rows
lazy from wordkin.corpus.readers.records import MalformedRecord, SourceLocation

_NUMBER = rb"[-+]?[\d.]++(?:e[-+]?\d++)?"
_QUOTED_WORD = rb'"(?:[^"]|"")*+"'
# A word, followed by numbers that are delimited by commas or semicolons.
_CSV_ROW_PATTERN = re.compile(rb'(?:%b|[^,;"]*+)(?:[,;] ?"?%b"?)++\s*' % (_QUOTED_WORD, _NUMBER), re.IGNORECASE)
# A header that is delimited by tabs or spaces: an empty corner cell, quoted names, or numbered names such as V1 and V2.
_WHITESPACE_HEADER_PATTERN = re.compile(rb'\t\S|"[^"\s]*"[ \t]"|[^\t]*(?:\t[A-Za-z_]+\d++)++\s*$')
_TRAILING_DIGIT_PATTERN = re.compile(rb"\d\s*$")


def _detect_format(head: bytes, path: Path) -> bool:
    text = transcode_head(head)
    lines = text.splitlines()
    if len(lines) < 2 or HEADER_PATTERN.match(text):
        return False
    first_line, second_line = lines[:2]
    if _CSV_ROW_PATTERN.fullmatch(second_line):
        return True
    return bool(_WHITESPACE_HEADER_PATTERN.match(first_line) and _TRAILING_DIGIT_PATTERN.search(second_line))


def _is_header(cells: Sequence[str]) -> bool:
    """Return whether a first row has an empty corner cell, column names, or pandas' default column numbers."""
    corner_cell, *names = cells
    if not corner_cell or not any(map(parse_number_candidates, names)):
        return True
    return len(names) > 2 and is_range_index(names)


def _iter_rows(stream: BufferedReader, request: ReadRequest) -> Iterator[tuple[int, Sequence[str]]]:
    """Yield the line number and the cells of each non-blank row."""
    file, head = open_text(stream, request)
    dialect = detect_dialect(head, [*DELIMITERS, " "])
    for line_number, cells in read_delimited_rows(file, SourceLocation(request.name), dialect):
        if isinstance(cells, MalformedRecord):
            raise request.make_error(f"line {line_number:,}: {cells.cause}")
        if "".join(cells).strip():
            yield line_number, cells


def _parse_values(cells: Sequence[str]) -> np.ndarray:
    """Parse numbers that have a decimal point or a decimal comma."""
    with np.errstate(over="ignore"):
        return np.array([cell.replace(",", ".") for cell in cells], np.float32)


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    max_row_count = request.limit + 1 if request.limit else None  # one more for the header
    words: list[str] = []
    data = bytearray()
    dim = 0
    for row_index, (line_number, cells) in enumerate(itertools.islice(_iter_rows(stream, request), max_row_count)):
        if row_index == 0 and _is_header(cells):
            continue
        word, *value_cells = cells
        location = f"line {line_number:,}"
        dim = dim or len(value_cells)
        if len(value_cells) != dim:
            raise request.make_error(f"{location} has {len(value_cells):,} values, but other rows have {dim:,}")
        if cause := describe_invalid_byte(word):
            raise request.make_error(f"{location}: {cause}")
        try:
            data += _parse_values(value_cells).tobytes()
        except ValueError:
            raise request.make_error(f"{location}, {format_value(word)}, has a value that is not a number") from None
        words.append(word)
    request.check_dim(dim)
    return request.build_vector_file(words, np.frombuffer(data, np.float32).reshape(-1, dim))


FORMAT = VectorFormat(name="table", suffixes=(), detect=_detect_format, read=_read_vectors)

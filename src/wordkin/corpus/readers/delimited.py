"""Detecting the dialect of CSV and TSV files, and parsing their rows."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

lazy import clevercsv

from wordkin.common import limits
from wordkin.corpus.readers.cells import is_prose
from wordkin.corpus.readers.decoding import iter_bounded_lines
from wordkin.corpus.readers.headers import is_table
from wordkin.corpus.readers.records import MalformedRecord, Row, SourceLocation

DELIMITERS = (",", ";", "\t", "|")
_MAX_SAMPLE_LENGTH = 1 << 15  # characters; CleverCSV needs about 0.1 s for this many
_SNIFF_ROW_COUNT = 50
_MAX_NAME_LENGTH = 64  # characters in the name of the first column of a table that is detected by its content
_BARE_DELIMITER = re.compile(r"[,;|](?!\s)")  # in prose, a space follows
_LONG_TOKEN = re.compile(r"[\w.+/=-]{100,}")  # CleverCSV's run time is quadratic in the length of a token
_DOUBLE_COLON_ROW = re.compile(r"\d+::.+::")
_SEP_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*\n', re.I)  # Excel's declaration of the delimiter


class Dialect(NamedTuple):
    delimiter: str
    has_backslash_escapes: bool  # whether a quote inside a cell is written as \" rather than ""
    has_sep_line: bool  # whether the first line declares the delimiter, and is not a row
    may_be_punctuation: bool = False  # whether the delimiter is "|", or is always followed by a space
    has_double_colons: bool = False  # whether "::" stands for the delimiter, as in the MovieLens data sets


def detect_dialect(head: str, delimiters: Sequence[str] = DELIMITERS) -> Dialect:
    """Detect the dialect from the start of a file. A single-column table gets the first of `delimiters`."""
    if _DOUBLE_COLON_ROW.match(head):
        return Dialect("\t", has_backslash_escapes=False, has_sep_line=False, has_double_colons=True)
    if sep_line := _SEP_LINE.match(head):
        head = head[sep_line.end() :]
        delimiters = [sep_line[1]]
    sample_end = head.rfind("\n", 0, _MAX_SAMPLE_LENGTH) + 1 or _MAX_SAMPLE_LENGTH
    sample = head[:sample_end].replace("\0", "")
    sample = _LONG_TOKEN.sub("x", sample)
    detected = clevercsv.Detector().detect(sample, delimiters=delimiters)
    if not detected:
        return Dialect(delimiters[0], has_backslash_escapes=False, has_sep_line=bool(sep_line))
    delimiter = detected.delimiter or delimiters[0]
    has_backslash_escapes = detected.escapechar == "\\" and not _has_standard_quoting(sample, delimiter)
    may_be_punctuation = delimiter == "|" or sample.count(delimiter) == sample.count(f"{delimiter} ")
    return Dialect(delimiter, has_backslash_escapes, bool(sep_line), may_be_punctuation)


def find_table_delimiter(head: str) -> str | None:
    """Return the delimiter by which a text is evidently a table, or None. Commas in prose need a header as proof."""
    first_line = head[: head.find("\n") + 1]
    if "\t" in first_line:
        delimiter = "\t"
    elif (match := _BARE_DELIMITER.search(first_line, 0, _MAX_NAME_LENGTH)) and not is_prose(head[: match.start()]):
        delimiter = match[0]
    else:
        return None
    sample = head[:_MAX_SAMPLE_LENGTH]
    has_quoting = delimiter != "\t" or '"\n' in sample
    reader = csv.reader(io.StringIO(sample), delimiter=delimiter, quotechar='"' if has_quoting else None)
    rows = list(itertools.islice((row for row in reader if "".join(row).strip()), _SNIFF_ROW_COUNT))
    complete_rows = rows[:-1] if len(head) > len(sample) else rows
    return delimiter if is_table(complete_rows, needs_header=delimiter != "\t") else None


def _has_standard_quoting(sample: str, delimiter: str) -> bool:
    """Return whether `sample` has quotes and parses without escapes, in which case its backslashes are literal."""
    try:
        for _ in csv.reader(sample.split("\n"), delimiter=delimiter, strict=True):
            pass
    except csv.Error as error:
        return "end of data" in str(error)  # the sample may end inside a quoted cell
    return '"' in sample


def _are_quotes_literal(cells: list[str] | MalformedRecord, lines: Sequence[str]) -> bool:
    """Return whether the `lines` of a TSV file, which were parsed into one row of `cells`, use no quoting.

    Many TSV writers do not quote. That is evident if the quotes are unbalanced, or would merge several complete rows.
    """
    if isinstance(cells, MalformedRecord):
        return True
    return len(lines) > 1 and len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines)


def read_delimited_rows(file: IO[str], location: SourceLocation, dialect: Dialect) -> Iterator[Row]:
    """Yield each row with the number of its first line. A row with invalid quoting is a `MalformedRecord`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_LENGTH))
    escape_or_backslash = re.compile(rf'(\\[\\"\n{re.escape(dialect.delimiter)}])|\\')
    row_lines: list[str] = []  # the unmodified lines of the current row

    def iter_lines() -> Iterator[str]:
        lines = iter_bounded_lines(file, location.name)
        if dialect.has_sep_line:
            next(lines)
            yield "\n"  # an empty row preserves the line numbers
        if dialect.has_double_colons:
            lines = (line.replace("::", "\t") for line in lines)
        for line in lines:
            row_lines.append(line)
            if dialect.has_backslash_escapes:
                # Double each backslash that escapes nothing, or the csv module would turn "\n" into "n".
                line = escape_or_backslash.sub(lambda match: match[1] or "\\\\", line)
            yield line

    reader = csv.reader(
        iter_lines(),
        delimiter=dialect.delimiter,
        escapechar="\\" if dialect.has_backslash_escapes else None,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        first_line_number = reader.line_num + 1
        row_lines.clear()
        cells: list[str] | MalformedRecord
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            extent = f", up to line {reader.line_num:,}" if reader.line_num > first_line_number else ""
            cells = MalformedRecord(f"its quotes are unbalanced{extent} ({error})")
        if dialect.delimiter == "\t" and _are_quotes_literal(cells, row_lines):
            for line_number, line in enumerate(row_lines, first_line_number):
                yield Row(line_number, line.rstrip("\n").split("\t"))
        else:
            yield Row(first_line_number, cells)

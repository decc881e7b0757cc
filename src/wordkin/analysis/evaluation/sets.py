"""Read evaluation sets: word pairs with a similarity rating, or analogies of four words."""

import csv
import itertools
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_list, format_value
lazy from wordkin.corpus.readers.cells import parse_number_candidates
lazy from wordkin.corpus.readers.decoding import (
    decode_stream,
    describe_invalid_byte,
    detect_encoding,
    iter_bounded_lines,
)
lazy from wordkin.corpus.readers.delimited import DELIMITERS, detect_dialect

_DATA_DIRECTORY = Path(__file__).parent / "data"
BUILT_IN_SETS = {
    "wordsim353": _DATA_DIRECTORY / "wordsim353.tsv",
    "google-analogies": _DATA_DIRECTORY / "google-analogies.txt.gz",
}
# Listed because detecting a delimiter takes 0.2 s.
_BUILT_IN_DELIMITERS = {BUILT_IN_SETS["wordsim353"]: "\t", BUILT_IN_SETS["google-analogies"]: " "}
_MAX_PREAMBLE_ROWS = 8  # for a title and a header
_SNIFF_ROW_COUNT = 100  # rows from which the delimiter and the kind of set are detected
_ANALOGY_COLUMN_NAME = re.compile(r"(word\W?)?[a-d1-4]", re.IGNORECASE)

type Analogy = list[str]  # a, b, c and d in "a is to b as c is to d"


class WordPair(NamedTuple):
    first_word: str
    second_word: str
    rating: float


@dataclass(frozen=True)
class EvaluationSet:
    """A similarity set has only `pairs`, and an analogy set only `sections`."""

    name: str
    pairs: list[WordPair] = field(default_factory=list)
    sections: dict[str, list[Analogy]] = field(default_factory=dict)


class _Row(NamedTuple):
    line_number: int
    cells: list[str]  # without empty cells


def _read_lines(path: Path) -> dict[int, str]:
    """Return the lines that are neither blank nor comments, by line number."""
    name = str(path)
    lines = {}
    with files.open_input(path) as stream:
        encoding = detect_encoding(stream.peek(), name)
        text_file = decode_stream(stream, name, encoding).file
        for line_number, line in enumerate(iter_bounded_lines(text_file, name), 1):
            is_comment = line.lstrip('" ').startswith("#")
            if line.strip() and not is_comment:
                lines[line_number] = line.strip(" \n")
    return lines


def _split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def _read_rows(path: Path) -> list[_Row]:
    lines = _read_lines(path)
    sample = "".join(f"{line}\n" for line in itertools.islice(lines.values(), _SNIFF_ROW_COUNT))
    delimiter = _BUILT_IN_DELIMITERS.get(path) or detect_dialect(sample, [" ", *DELIMITERS]).delimiter
    rows = []
    for line_number, line in lines.items():
        if cause := describe_invalid_byte(line):
            raise WordkinError(f"{path}, line {line_number:,}: {cause}. Save the file as UTF-8.")
        if cells := _split_line(line, delimiter):
            rows.append(_Row(line_number, cells))
    return rows


def _parse_pair(cells: list[str]) -> WordPair | None:
    """Return two words and the first number after them, or None if the cells are not a rated pair."""
    starts_with_row_number = len(cells) > 3 and cells[0].isdigit() and not parse_number_candidates(cells[2])
    if starts_with_row_number:
        cells = cells[1:]
    for cell in cells[2:]:
        if candidates := parse_number_candidates(cell):
            rating = float(min(candidates, key=abs))  # no scale reaches thousands, so "7,125" has a decimal comma
            return WordPair(cells[0], cells[1], rating) if math.isfinite(rating) else None
    return None


def _make_line_error(path: Path, line_number: int, expected: str) -> WordkinError:
    return WordkinError(f"{path}, line {line_number:,}: expected {expected}. Fix the line, or comment it out with #.")


def _parse_pairs(path: Path, rows: list[_Row]) -> list[WordPair]:
    """Parse a similarity set. A title and a header may come first; the header is the first row with three cells."""
    pairs = []
    is_below_header = False
    for row_index, (line_number, cells) in enumerate(rows):
        if pair := _parse_pair(cells):
            pairs.append(pair)
        elif is_below_header or row_index >= _MAX_PREAMBLE_ROWS:
            raise _make_line_error(path, line_number, "two words and a score")
        is_below_header |= len(cells) > 2
    return pairs


def _parse_sections(path: Path, rows: list[_Row]) -> dict[str, list[Analogy]]:
    """Parse an analogy set. A line that starts with a colon names the section of the analogies below it."""
    sections: dict[str, list[Analogy]] = {}
    section_name = "all"
    for row_index, (line_number, cells) in enumerate(rows):
        is_header = row_index == 0 and all(map(_ANALOGY_COLUMN_NAME.fullmatch, cells))
        if cells[0].startswith(":"):
            section_name = " ".join(cells).removeprefix(":").strip()
        elif len(cells) != 4:
            raise _make_line_error(path, line_number, "four words, or two words and a score")
        elif not is_header:
            sections.setdefault(section_name, []).append(cells)
    return sections


def read_evaluation_set(source: files.PathLike) -> EvaluationSet:
    """Read a file, or a built-in set by name. Its encoding, delimiter and kind are detected from the content."""
    path = BUILT_IN_SETS[source] if isinstance(source, str) and source in BUILT_IN_SETS else files.expand_path(source)
    if not path.exists():
        raise WordkinError(
            f"The evaluation set {format_value(str(source), 200)} does not exist. "
            f"Pass the path of a file, or one of {format_list(BUILT_IN_SETS)}."
        )
    rows = _read_rows(path)
    if not rows:
        raise WordkinError(f"{path} is empty. Each line must have two words and a score, or four words.")
    name = path.name.partition(".")[0]
    sample_rows = rows[:_SNIFF_ROW_COUNT]
    pair_count = sum(_parse_pair(row.cells) is not None for row in sample_rows)
    if pair_count >= len(sample_rows) / 2:
        return EvaluationSet(name, pairs=_parse_pairs(path, rows))
    return EvaluationSet(name, sections=_parse_sections(path, rows))

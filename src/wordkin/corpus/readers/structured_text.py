"""Reading text formats that mix prose with structure: subtitles, treebanks, chats, logs and notebooks.

Each reader yields the line number and the cells of each record, with the prose in the column "text".
"""

import html
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wordkin.corpus.readers.records import Cells, MalformedRecord

type NumberedCells = Iterator[tuple[int, Cells | MalformedRecord]]

_SNIFF_LENGTH = 4000  # characters
_MIN_MATCHING_LINES = 3  # fewer lines that start with a time or end with a tag may be a coincidence

_CUE_TIME = r"(?:\d+:)?\d\d?:\d\d[,.]\d+"
_CUE_TIMING = re.compile(rf"\s*({_CUE_TIME})(?: *--> *|,){_CUE_TIME}")  # YouTube's SBV has the comma
_SUBTITLES_START = re.compile(rf"\s*+(?:WEBVTT[^\S\n]*+(?:\n|[- ].*\n(?s:.*)-->)|(?:\d+\s*\n)?{_CUE_TIMING.pattern})")
_CUE_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")

_CONLLU_START = re.compile(r"\s*+(?:#.*\n)*+1(?:-\d+)?(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}\n")
_TAGGED_TOKEN = re.compile(r"\S+(?:[ \t]\S+){0,3}[ \t](?:O|[BIES]-[\w-]+)[ \t]*")

_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\b\.?|Z|[-+]\d\d:?\d\d)?"
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|[A-Z][a-z]{2} [ \d]\d)"
_TIMESTAMP = re.compile(rf"\u200e?(?:\[((?:{_DATE},?[\sT])?{_TIME})\]|({_DATE},?[\sT]{_TIME}))(?:\s+[-|])?\s+")
_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LEVEL = r"\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b\]?"
_SOURCE = re.compile(
    rf"(?:(?:\S+ (?:- )?)?{_LEVEL}(?: +\[[^\]]*\]| +[\w.]+(?=:| - ))?|<\S+>|(?:[^\s:]+ ){{0,3}}[^\s:]+(?=: ))[-:| ]+"
)

_NOTEBOOK_START = re.compile(r'\s*\{\s*"cells":\s*\[\s*\{\s*"(?:cell_type|attachments)"')


def _iter_blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of non-empty lines, with the number of its first line."""
    for is_empty, group in itertools.groupby(enumerate(lines, 1), lambda item: item[1] == "\n"):
        if not is_empty:
            numbered_lines = list(group)
            yield numbered_lines[0][0], [line.strip() for _, line in numbered_lines]


def _is_subtitles(head: str, suffix: str) -> bool:
    return bool(_SUBTITLES_START.match(head, 0, _SNIFF_LENGTH))


def _iter_cues(lines: Iterable[str]) -> NumberedCells:
    previous_lines: list[str] = []
    has_word_timings = False  # automatic captions have them, and repeat each line while it scrolls
    for line_number, block in _iter_blocks(lines):
        timings = [(index, match[1]) for index, line in enumerate(block) if (match := _CUE_TIMING.match(line))]
        for (index, start), (next_index, _) in itertools.pairwise([*timings, (len(block) + 1, "")]):
            raw_lines = block[index + 1 : next_index - 1]  # the line before the next timing is that cue's number
            has_word_timings = has_word_timings or any("><c>" in line for line in raw_lines)
            cue_lines = [html.unescape(_CUE_MARKUP.sub("", line)) for line in raw_lines if line]
            new_lines = [line for line in cue_lines if not (has_word_timings and line in previous_lines)]
            previous_lines = cue_lines
            if new_lines:
                yield line_number + index, {"start": start, "text": " ".join(new_lines)}


def _is_conllu(head: str, suffix: str) -> bool:
    return suffix == ".conllu" or bool(_CONLLU_START.match(head))


def _iter_conllu_sentences(lines: Iterable[str]) -> NumberedCells:
    for line_number, block in _iter_blocks(lines):
        rows = [line.split("\t") for line in block if line and not line.startswith("#")]
        if any(len(row) < 2 for row in rows):
            yield line_number, MalformedRecord("a line of this sentence has no tab-separated columns")
            continue
        text = ""
        last_covered_id = 0  # a multiword token, such as "1-2 don't", stands for the words that follow it
        for token_id, form, *annotations in rows:
            last_id = token_id.rpartition("-")[2]
            if last_id.isdecimal() and int(last_id) > last_covered_id:
                last_covered_id = int(last_id)
                text += form if annotations and "SpaceAfter=No" in annotations[-1] else f"{form} "
        if rows:
            yield line_number, {"text": text.rstrip()}


def _is_tagged_tokens(head: str, suffix: str) -> bool:
    if not _TAGGED_TOKEN.fullmatch(head[:_SNIFF_LENGTH].partition("\n")[0]):
        return False
    lines = list(filter(None, head[:_SNIFF_LENGTH].split("\n")[:-1]))
    return len(lines) >= _MIN_MATCHING_LINES and all(map(_TAGGED_TOKEN.fullmatch, lines))


def _iter_tagged_sentences(lines: Iterable[str]) -> NumberedCells:
    for line_number, block in _iter_blocks(lines):
        if tokens := [line.split()[0] for line in block if line and not line.startswith("-DOCSTART-")]:
            yield line_number, {"text": " ".join(tokens)}


def _is_timestamped(head: str, suffix: str) -> bool:
    sample = _COLOR_CODE.sub("", head[:_SNIFF_LENGTH]).lstrip()
    if not _TIMESTAMP.match(sample):
        return False
    lines = list(filter(None, sample.split("\n")))
    timestamp_count = sum(bool(_TIMESTAMP.match(line)) for line in lines)
    return timestamp_count >= max(_MIN_MATCHING_LINES, len(lines) / 2)


def _iter_timestamped_lines(lines: Iterable[str]) -> NumberedCells:
    """Yield a record for each line. One without a timestamp continues a message, and has its time and source."""
    time = source = ""
    for line_number, raw_line in enumerate(lines, 1):
        line = _COLOR_CODE.sub("", raw_line).replace("\N{NO-BREAK SPACE}", " ")
        if timestamp := _TIMESTAMP.match(line):
            time = timestamp[1] or timestamp[2]
            prefix = _SOURCE.match(line, timestamp.end())
            source = prefix[0].strip("<>[]-:| ") if prefix else ""
            line = line[(prefix or timestamp).end() :]
        if text := line.strip():
            yield line_number, {"time": time, "source": source, "text": text}


def _is_notebook(head: str, suffix: str) -> bool:
    return suffix == ".ipynb" or bool(_NOTEBOOK_START.match(head))


def _iter_markdown_cells(lines: Iterable[str]) -> NumberedCells:
    try:
        cells = json.loads("".join(lines))["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    except ValueError, LookupError, TypeError, RecursionError:
        yield 1, MalformedRecord("it is not a valid Jupyter notebook")
        return
    for text in texts:
        yield 1, {"text": text}


class StructuredFormat(NamedTuple):
    description: str
    matches: Callable[[str, str], bool]  # receives the head and the suffix of a file
    iter_cells: Callable[[Iterable[str]], NumberedCells]  # receives its lines
    overrides_table: bool = True  # whether a match is certain even if the file also looks like a table


STRUCTURED_FORMATS = (
    StructuredFormat("subtitles", _is_subtitles, _iter_cues),
    StructuredFormat("CoNLL-U", _is_conllu, _iter_conllu_sentences),
    StructuredFormat("one tagged token per line", _is_tagged_tokens, _iter_tagged_sentences, overrides_table=False),
    StructuredFormat("a chat or a log", _is_timestamped, _iter_timestamped_lines, overrides_table=False),
    StructuredFormat("a Jupyter notebook", _is_notebook, _iter_markdown_cells),
)

"""Detecting JSON, and parsing a file into a stream of values.

JSON Lines is parsed one line at a time, so that a malformed line can be skipped. Any other layout, such as an array or
indented objects, is streamed with ijson.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

lazy import ijson

from wordkin.common import limits
from wordkin.common.errors import WordkinError
from wordkin.corpus.readers.cells import parse_python_literal
from wordkin.corpus.readers.decoding import DecodedStream, describe_invalid_byte, iter_bounded_lines
from wordkin.corpus.readers.records import MalformedRecord, SourceLocation

_CHUNK_LENGTH = 1 << 16  # characters

_KEY = r"""(?:"[^"\n]*"|u?'[^'\n]*')\s*:"""
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SINGLE_LINE_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_JSON_START = re.compile(
    r"[\s\x1e]*+(?:\[\s*+)*+"  # any opening brackets, and then either
    rf"(?:\{{\s*{_KEY}"  # an object's first key, or
    rf"|(?<=[\[\s])(?:[-\d.]+,\s*)*{_SINGLE_LINE_STRING}\s*[,\]])"  # an array's first string
)
_TRAILING_PROSE = re.compile(r"[ \t,]*[^\s,{\[]")
_PYTHON_LITERAL_START = re.compile(r"[{\[]\s*u?'")
_VALUE_SEPARATORS = re.compile(r"[\s,\ufeff\x1e]*")
_SPLITTABLE_PREFIX = re.compile(rf'(?:[^"]*+{_STRING})*+(?:[^"]*[,\[])?')  # ends outside any string or number
_STRING_OR_NON_FINITE = re.compile(rf'({_STRING}|".*)|NaN|-?Infinity')
_START_EVENTS = ("start_map", "start_array")
_END_EVENTS = ("end_map", "end_array")

_raw_decode = json.JSONDecoder().raw_decode

type NumberedValue = tuple[int, Any]  # the number of the line on which a value starts, and the value


def is_json(head: str) -> bool:
    """Return whether a text starts with an object or an array of strings, and is not prose that quotes one."""
    if not _JSON_START.match(head) or head.lstrip().startswith('"'):
        return False
    try:
        _, end = _raw_decode(head, _skip_separators(head, 0))
    except ValueError, RecursionError:  # the value extends past the head, or is malformed and is reported later
        return True
    return not _TRAILING_PROSE.match(head, end)


def iter_json_values(text: DecodedStream, location: SourceLocation) -> Iterator[NumberedValue]:
    """Return an iterator over the top-level values, in which one that can be skipped may be a `MalformedRecord`."""
    if _is_json_lines(text.head):
        return _iter_line_values(text.file, location)
    return _iter_streamed_values(text.file, location)


# JSON Lines


def _skip_separators(text: str, position: int) -> int:
    separators = _VALUE_SEPARATORS.match(text, position)
    assert separators
    return separators.end()


def _parse_python_line(line: str) -> Any:
    try:
        return parse_python_literal(line.strip().removesuffix(","))
    except WordkinError as error:
        return MalformedRecord(str(error))


def _parse_line(line: str) -> Iterator[Any]:
    """Yield each value on a line. A syntax error yields a `MalformedRecord` and ends the line."""
    position = _skip_separators(line, 0)
    if _PYTHON_LITERAL_START.match(line, position):
        yield _parse_python_line(line[position:])
        return
    while position < len(line):
        try:
            value, end = _raw_decode(line, position)
        except RecursionError:
            yield MalformedRecord("it is nested too deeply")
            return
        except ValueError as error:
            # A `JSONDecodeError` message may end with "starting at", which introduces a position.
            cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
            yield MalformedRecord(f"it is not valid JSON ({cause})")
            return
        yield value
        position = _skip_separators(line, end)


def _is_valid_line(line: str) -> bool:
    return not any(isinstance(value, MalformedRecord) for value in _parse_line(line))


def _is_json_lines(head: str) -> bool:
    """Return whether the first line is a complete value or, if it is malformed, the second line is one."""
    first_line, _, remainder = head.strip().partition("\n")
    second_line = remainder.partition("\n")[0]
    if first_line.startswith("["):
        return second_line.startswith("[") and _is_valid_line(first_line)
    if not second_line or _is_valid_line(first_line):
        return True
    is_continued = first_line.rstrip().endswith(("{", "[", ",", ":"))
    return not is_continued and second_line.startswith("{") and _is_valid_line(second_line)


def _iter_line_values(file: IO[str], location: SourceLocation) -> Iterator[NumberedValue]:
    for line_number, line in enumerate(iter_bounded_lines(file, location.name), 1):
        try:
            value, end = _raw_decode(line)
        except ValueError, RecursionError:
            end = 0
        if end and line[end:] == "\n":  # the fast path: exactly one value on the line
            yield line_number, value
        else:
            for value in _parse_line(line):
                yield line_number, value


# Arrays and indented objects


def _iter_chunks(file: IO[str], location: SourceLocation) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. A long line is split into chunks, none of which starts inside a string."""
    line_number = 1
    remainder = ""
    while new_text := file.readline(max(_CHUNK_LENGTH, len(remainder))):
        text = remainder + new_text
        if text.endswith("\n"):
            yield line_number, text
            line_number += 1
            remainder = ""
            continue
        prefix = _SPLITTABLE_PREFIX.match(text)
        assert prefix
        yield line_number, prefix[0]
        remainder = text[prefix.end() :]
        if len(remainder) > limits.MAX_RECORD_LENGTH:
            raise limits.make_record_length_error(location.format_position(line_number))
    yield line_number, remainder


def _replace_non_finite(text: str) -> str:
    """Replace NaN and Infinity, which Python writes although they are not valid JSON, with null."""
    if "NaN" in text or "Infinity" in text:
        return _STRING_OR_NON_FINITE.sub(lambda match: match[1] or "null", text)
    return text


class _ValueBuilder:
    """Builds values from ijson events. Each item of a top-level array is a separate value."""

    def __init__(self) -> None:
        self.depth = 0  # within the current value
        self._in_top_level_array = False
        self._object_builder: Any = None

    def consume_events(self, events: Iterable[tuple[str, Any]]) -> Iterator[Any]:
        """Yield each value that the events complete."""
        for event, value in events:
            if self.depth == 0:
                if event == "end_array" or (event == "start_array" and not self._in_top_level_array):
                    self._in_top_level_array = not self._in_top_level_array
                    continue
                self._object_builder = ijson.ObjectBuilder()
            self._object_builder.event(event, value)
            if event in _START_EVENTS:
                self.depth += 1
            elif event in _END_EVENTS:
                self.depth -= 1
            if self.depth > limits.MAX_JSON_DEPTH:
                raise ValueError(f"nested deeper than the limit of {limits.MAX_JSON_DEPTH:,} levels")
            if self.depth == 0:
                yield self._object_builder.value


def _iter_streamed_values(file: IO[str], location: SourceLocation) -> Iterator[NumberedValue]:
    """Yield each value. A truncated file ends with a `MalformedRecord`, and any other syntax error raises."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    builder = _ValueBuilder()
    line_number = 1
    value_line_number = 1
    value_length = 0
    for line_number, chunk in _iter_chunks(file, location):
        if builder.depth == 0:
            value_line_number = line_number
            value_length = 0
        if cause := describe_invalid_byte(chunk):
            raise WordkinError(f"{location.format_position(line_number)}: {cause}. Fix it.")
        try:
            if chunk:  # an empty chunk would signal the end of the input
                parser.send(_replace_non_finite(chunk).encode())
            values = list(builder.consume_events(events))
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise WordkinError(
                f"{location.format_position(line_number)}: it is not valid JSON ({cause}). "
                "Fix it: only JSON Lines can be read past a syntax error."
            ) from error
        events.clear()
        for value in values:
            yield value_line_number, value
            value_line_number = line_number
            value_length = 0
        value_length += len(chunk)
        if value_length > limits.MAX_RECORD_LENGTH:
            raise limits.make_record_length_error(location.format_position(value_line_number))
    try:
        parser.close()
    except ijson.JSONError:
        yield line_number, MalformedRecord("the JSON is truncated")

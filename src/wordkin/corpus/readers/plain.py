"""Reading plain text in chunks of bounded size, however long its lines are."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from wordkin.common import limits
from wordkin.common.errors import WordkinError
from wordkin.corpus.readers.blocks import BLOCK_SIZE, PARAGRAPH_SEPARATOR
from wordkin.corpus.readers.decoding import describe_invalid_byte
from wordkin.corpus.readers.records import SourceLocation
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.tokenization.markup import find_unclosed_markup

_WORD_WITH_INVALID_BYTE = re.compile(r"(?<!\S)[^\s\udc80-\udcff]*+[\udc80-\udcff]\S*+")
_NUMBER_START = re.compile(r"(?<!\S)[^\w\s]*+\d")
# A log with a date and a time on each line stays below this fraction, and word vectors with 3 dimensions exceed it.
_MAX_NUMBER_FRACTION = 2 / 3


def is_mostly_numbers(head: str) -> bool:
    """Return whether a text consists of numbers rather than words, like a file of features or vectors."""
    tokens = head.split()
    max_number_count = _MAX_NUMBER_FRACTION * len(tokens)
    non_alphabetic_count = len(tokens) - sum(map(str.isalpha, tokens))
    if non_alphabetic_count <= max_number_count:  # this fast check decides for most prose
        return False
    return len(_NUMBER_START.findall(head)) > max_number_count


def _find_split_position(text: str) -> int:
    """Return the position after the last newline, or else after the last space or tab, before any unclosed tag."""
    end = find_unclosed_markup(text)
    separator_position = text.rfind("\n", 0, end)
    if separator_position < 0:
        separator_position = max(text.rfind(" ", 0, end), text.rfind("\t", 0, end))
    return separator_position + 1


def _remove_invalid_words(
    text: str, location: SourceLocation, first_line_number: int, statistics: ReadStatistics
) -> str:
    """Report each word that contains an undecodable byte as malformed, and return the text without those words."""
    line_number = first_line_number
    counted_end = 0  # newlines have been counted up to this position

    def report_word(match: re.Match[str]) -> str:
        nonlocal line_number, counted_end
        line_number += text.count("\n", counted_end, match.start())
        counted_end = match.start()
        statistics.handle_malformed(location.format_position(line_number), describe_invalid_byte(match[0]) or "")
        return ""

    return _WORD_WITH_INVALID_BYTE.sub(report_word, text)


def iter_text_chunks(file: IO[str], name: str, statistics: ReadStatistics) -> Iterator[str]:
    """Yield chunks of about `BLOCK_SIZE` characters that never split a word. The last one ends with a newline."""
    location = SourceLocation(name)
    line_number = 1
    remainder = ""
    is_at_end = False
    while not is_at_end:
        # Without whitespace to split at, the buffer doubles until it exceeds the limit.
        read_length = max(BLOCK_SIZE, min(len(remainder), limits.MAX_RECORD_LENGTH + 1 - len(remainder)))
        new_text = file.read(read_length)
        is_at_end = len(new_text) < read_length
        text = remainder + new_text
        if is_at_end:
            chunk = text.removesuffix("\n") + "\n"
            remainder = ""
        else:
            split_position = _find_split_position(text)
            chunk = text[:split_position]
            remainder = text[split_position:]
        del text  # do not keep a second copy while the chunk is processed
        if len(remainder) > limits.MAX_RECORD_LENGTH:
            raise WordkinError(
                f"{location.format_position(line_number)}: there is no whitespace in "
                f"{limits.MAX_RECORD_LENGTH:,} characters, which is the limit. Check that the file is text."
            )
        if describe_invalid_byte(chunk):
            chunk = _remove_invalid_words(chunk, location, line_number, statistics)
        yield chunk
        line_number += chunk.count("\n")


def unwrap_paragraphs(chunks: Iterable[str]) -> Iterator[str]:
    """Yield hard-wrapped text with each paragraph on one line."""
    # Whitespace at the end of a chunk is carried over, since the next chunk decides whether it ends a paragraph.
    carried_whitespace = ""
    for chunk in chunks:
        text = carried_whitespace + chunk
        content = text.rstrip()
        trailing_whitespace = text[len(content) :]
        newline_count = min(trailing_whitespace.count("\n"), 2)
        carried_whitespace = "\n" * newline_count or trailing_whitespace[:1]
        paragraphs = PARAGRAPH_SEPARATOR.split(content)
        yield "\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)
    yield "\n"


def join_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Yield the entire text as a single line."""
    for chunk in chunks:
        yield chunk.replace("\n", " ")
    yield "\n"

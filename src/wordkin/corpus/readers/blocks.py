"""Batching of documents into blocks, the unit in which text is tokenized and encoded."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from wordkin.corpus.readers.records import Document, LineChunk
from wordkin.corpus.tokenization.splitter import SENTENCE_END, to_single_line

BLOCK_SIZE = 1 << 19  # characters
CHARACTERS_PER_TOKEN = 6  # what one token of a token list counts toward BLOCK_SIZE
PARAGRAPH_SEPARATOR = re.compile(r"\n[^\S\n]*+\n\s*+")

type _Content = str | list[str]


@dataclass(frozen=True)
class TextBlock:
    """About `BLOCK_SIZE` characters of consecutive documents. A document may span several blocks.

    Attributes:
        source: The file or files that the content comes from, for error messages.
        content: Text in which a newline ends each document, or tokens in which `SENTENCE_END` does.
    """

    source: str
    content: str | list[str]


type BlockCallback = Callable[[TextBlock], None]


def _terminate_document(text: _Content, boundary: str) -> _Content:
    """Return the text or tokens of one record, with a terminator after each document in it."""
    if not isinstance(text, str):
        return [*text, SENTENCE_END]
    if boundary == "paragraph":
        return "".join(to_single_line(paragraph) + "\n" for paragraph in PARAGRAPH_SEPARATOR.split(text))
    return to_single_line(text) + "\n"


def _iter_contents(parts: Iterable[Document | LineChunk], boundary: str) -> Iterator[tuple[str, _Content]]:
    """Yield the file of each part, and the content that the part adds to a block."""
    unterminated_file = None  # with boundary="file": the file whose records are being joined into one document
    for part in parts:
        if unterminated_file is not None and unterminated_file != part.file:
            yield part.file, "\n"
            unterminated_file = None
        if isinstance(part, LineChunk):
            yield part.file, part.text
        elif boundary == "file":
            unterminated_file = part.file
            content = to_single_line(part.text) + " " if isinstance(part.text, str) else part.text
            yield part.file, content
        else:
            yield part.file, _terminate_document(part.text, boundary)
    if unterminated_file is not None:
        yield unterminated_file, "\n"


def _build_block(first_file: str, last_file: str, contents: list[_Content]) -> TextBlock:
    """Concatenate `contents`, which are either all strings or all token lists."""
    source = first_file if first_file == last_file else f"One of the files from {first_file} to {last_file}"
    texts = [content for content in contents if isinstance(content, str)]
    if texts:
        return TextBlock(source, "".join(texts))
    return TextBlock(source, list(itertools.chain.from_iterable(contents)))


def batch_into_blocks(parts: Iterable[Document | LineChunk], boundary: str) -> Iterator[TextBlock]:
    """Concatenate `parts` into blocks. Small files share a block, but text and token lists never do.

    Args:
        parts: Documents, and chunks of plain text that already have a newline after each document.
        boundary: The `boundary` option. "file" joins the records of a file into one document, and "paragraph"
            splits each record at its blank lines.
    """
    contents: list[_Content] = []
    block_size = 0
    first_file = last_file = ""
    for file, content in _iter_contents(parts, boundary):
        content_size = len(content) if isinstance(content, str) else CHARACTERS_PER_TOKEN * len(content)
        if contents and (block_size + content_size > BLOCK_SIZE or type(content) is not type(contents[0])):
            yield _build_block(first_file, last_file, contents)
            contents = []
            block_size = 0
        if not contents:
            first_file = file
        contents.append(content)
        block_size += content_size
        last_file = file
    if contents:
        yield _build_block(first_file, last_file, contents)

"""Iterables that read files as lists of whitespace-separated tokens. Each can be iterated repeatedly."""

import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from wordkin.common import files
from wordkin.common.files import PathLike

MAX_WORDS_IN_BATCH = 10_000  # gensim's limit, and so its default length. Our trainer has no such limit


def _split_into_sentences(tokens: Iterable[str], max_length: int) -> Iterator[list[str]]:
    return map(list, itertools.batched(tokens, max_length, strict=False))


def iter_lines(source: PathLike | IO[Any], encoding: str = "utf-8-sig", errors: str = "strict") -> Iterator[str]:
    """Yield the lines of a path, which may be compressed, or of an open file, which is rewound first.

    As in gensim, only a line feed ends a line.
    """
    if isinstance(source, str | os.PathLike):
        with files.open_input(files.expand_path(source)) as stream:
            yield from io.TextIOWrapper(stream, encoding, errors, newline="\n")
        return
    source.seek(0)
    for line in source:
        yield line if isinstance(line, str) else line.decode(encoding, errors)


class LineSentence:
    """Iterate over a UTF-8 file that has one sentence per line. Blank lines are skipped.

    Args:
        source: A path, which may be compressed, or a seekable open file.
        max_sentence_length: A line with more tokens than this is split into several sentences.
        limit: Read only this many lines. None reads all.

    Raises:
        WordkinError: During iteration, if the file cannot be opened.
        UnicodeDecodeError: During iteration, if the file is not UTF-8.
    """

    def __init__(
        self, source: PathLike | IO[Any], max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit

    def __iter__(self) -> Iterator[list[str]]:
        for line in itertools.islice(iter_lines(self.source), self.limit):
            yield from _split_into_sentences(line.split(), self.max_sentence_length)


class PathLineSentences:
    """Iterate over every file of a directory as a `LineSentence`, in the order of the file names.

    Args:
        source: A directory, or a single file.
        max_sentence_length: A line with more tokens than this is split into several sentences.
        limit: Read only this many lines of each file. None reads all.

    Raises:
        WordkinError: During iteration, if a file cannot be opened.
        UnicodeDecodeError: During iteration, if a file is not UTF-8.
    """

    def __init__(
        self, source: PathLike, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        path = files.expand_path(source)
        self.input_files = sorted(map(str, path.iterdir())) if path.is_dir() else [str(path)]

    def __iter__(self) -> Iterator[list[str]]:
        for path in self.input_files:
            yield from LineSentence(path, self.max_sentence_length, self.limit)


class Text8Corpus:
    """Iterate over a UTF-8 file as one token stream, split into sentences of equal length. Line breaks are ignored.

    Args:
        fname: A path, which may be compressed.
        max_sentence_length: The number of tokens in each sentence but the last.

    Raises:
        WordkinError: During iteration, if the file cannot be opened.
        UnicodeDecodeError: During iteration, if the file is not UTF-8.
    """

    def __init__(self, fname: PathLike, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        self.fname = fname
        self.max_sentence_length = max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        # text8 is a single line, for which `str.split` would allocate a gigabyte.
        tokens = (match[0] for line in iter_lines(self.fname) for match in re.finditer(r"\S+", line))
        return _split_into_sentences(tokens, self.max_sentence_length)

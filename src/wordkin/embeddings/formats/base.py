"""The interface that each format implements, and the validation that all readers and writers share."""

import itertools
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkin.common import files, limits
from wordkin.common.errors import (
    TruncatedFileError,
    UndecodableWordWarning,
    WordkinError,
    format_list,
    format_option,
    format_value,
    warn,
)
from wordkin.common.outputs import Detector, FileType
from wordkin.embeddings.subwords import Subwords
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors

READ_BLOCK_SIZE = 1 << 22  # bytes
MAX_WORD_SIZE = 4 * limits.MAX_WORD_LENGTH  # bytes; UTF-8 has at most 4 per character

# The words that a whitespace-delimited format would split, alter or lose.
WHITESPACE_UNSAFE_PATTERN = re.compile(r"[ \t\n\r\v\f]|^\ufeff|^$")

WORD_COLUMN_NAMES = "word", "words", "token", "label", "name"  # of a table, in order of preference

_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")  # UTF-8 cannot encode these code points
_DEFAULT_BLOCK_VALUE_COUNT = 1 << 18
_MAX_EXAMPLE_WORDS = 3  # in a warning


@dataclass(frozen=True)
class VectorFile:
    """The arrays and metadata in a file. Most formats have none of the fields after `subwords`."""

    name: str  # for messages
    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray | None = None
    subwords: Subwords | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    weight_arrays: dict[str, np.ndarray] = field(default_factory=dict)
    estimates_oov: bool = False
    lemma_ids: np.ndarray | None = None
    token_vectors: TokenVectors | None = None
    pretrained_counts: np.ndarray | None = None
    phrase_vectors: WordVectors | None = None
    compact: bool = False


@dataclass(frozen=True)
class ReadRequest:
    """The file to read and the options of `wordkin.load`, with checks whose errors name that file."""

    path: Path
    limit: int | None = None
    encoding: str | None = None
    mmap: bool = False

    @property
    def name(self) -> str:
        return files.get_display_name(self.path)

    def make_error(self, cause: str, hint: str = "Fix the file, or download it again.") -> WordkinError:
        return WordkinError(f"{self.name}: {cause}. {hint}")

    def apply_limit(self, row_count: int) -> int:
        """Return how many rows to read from a file that has `row_count`."""
        return min(row_count, self.limit or row_count)

    def check_dim(self, dim: int) -> None:
        if not 1 <= dim <= limits.MAX_LOADED_DIM:
            raise self.make_error(
                f"its vectors have {dim:,} dimensions, but wordkin supports 1 to {limits.MAX_LOADED_DIM:,}"
            )

    def check_row_count(self, declared_count: int, actual_count: int) -> None:
        """Raise an error unless the number of rows that were read agrees with the header and with `limit`."""
        if actual_count == self.apply_limit(declared_count):
            return
        error = self.make_error(
            f"its header declares {declared_count:,} words, but it has {actual_count:,} complete rows"
        )
        raise TruncatedFileError(*error.args) if actual_count < declared_count else error

    def decode_words(self, encoded_words: Sequence[bytes], encoding: str | None) -> list[str]:
        """Decode words, by default from UTF-8. Invalid bytes become U+FFFD, with a warning.

        The C tools truncate long words in the middle of a character. Each such word keeps its row: if two words become
        equal, further U+FFFD are appended.
        """
        encoding = encoding or "utf-8"
        with suppress(UnicodeError):
            return [encoded_word.decode(encoding) for encoded_word in encoded_words]

        words = [encoded_word.decode(encoding, "replace") for encoded_word in encoded_words]
        invalid_rows = [row for row, word in enumerate(words) if word.encode(encoding, "replace") != encoded_words[row]]
        used_words = set(words) - {words[row] for row in invalid_rows}
        for row in invalid_rows:
            while words[row] in used_words:
                words[row] += "\ufffd"
            used_words.add(words[row])
        examples = format_list((words[row] for row in invalid_rows), _MAX_EXAMPLE_WORDS)
        warn(
            f"{self.name}: bytes that do not decode were replaced with U+FFFD in {examples}. "
            f"If the file has another encoding, pass {format_option('encoding')}.",
            UndecodableWordWarning,
        )
        return words

    def build_vector_file(
        self, words: list[str], vectors: np.ndarray, counts: np.ndarray | None = None, subwords: Subwords | None = None
    ) -> VectorFile:
        """Validate the parsed arrays, apply `limit`, convert the vectors to float32 and remove duplicate words."""
        has_vector_per_word = vectors.ndim == 2 and len(vectors) == len(words)
        has_count_per_word = counts is None or counts.shape == (len(words),)
        if not (words and has_vector_per_word and has_count_per_word):
            raise self.make_error(f"it has {len(words):,} words, and vectors of shape {vectors.shape}")
        self.check_dim(vectors.shape[1])

        words = words[: self.limit]
        with np.errstate(over="ignore", invalid="ignore"):
            vectors = np.asarray(vectors[: self.limit], np.float32)
        self._check_finite(words, vectors)

        selected_rows: slice | list[int] = slice(self.limit)
        if len(set(words)) < len(words):
            selected_rows = self._select_first_occurrences(words)
            words = [words[row] for row in selected_rows]
        vectors = vectors[selected_rows]
        vectors.flags.writeable = False  # so that the model does not need to copy them
        if counts is not None:
            counts = counts[selected_rows].astype(np.int64)
        return VectorFile(self.name, words, vectors, counts, subwords)

    def _check_finite(self, words: list[str], vectors: np.ndarray) -> None:
        if not is_finite(vectors):
            row = int(np.isfinite(vectors).all(axis=1).argmin())
            raise self.make_error(
                f"row {row + 1:,} of {len(words):,}, {format_value(words[row])}, contains NaN or infinity"
            )

    def _select_first_occurrences(self, words: list[str]) -> list[int]:
        """Return the first row of each distinct word, and warn about the duplicates."""
        first_rows: dict[str, int] = {}
        for row, word in enumerate(words):
            first_rows.setdefault(word, row)
        duplicates = dict.fromkeys(word for row, word in enumerate(words) if first_rows[word] != row)
        warn(
            f"{self.name} repeats {format_list(duplicates, _MAX_EXAMPLE_WORDS)}. "
            "Only the first row of a repeated word is used."
        )
        return list(first_rows.values())


class OutputFile(NamedTuple):
    path: Path
    file_type: FileType


@dataclass(frozen=True)
class VectorFormat:
    """A file format.

    Attributes:
        name: The value of the `format` option.
        suffixes: The file name suffixes that select this format for writing.
        detect: Returns whether to read a file in this format, given its head and its path.
        read: Parses a stream that is at the start of the file.
        write: Writes a model atomically, or is None if the format is read-only.
        is_compressible: Whether `write` supports a compression suffix such as ".gz".
        detect_strict: Returns whether an existing file may be overwritten. It is needed where `detect` also accepts
            unrelated files.
        get_companion_file: Returns the second file that `write` creates for a path, if the format has one.
    """

    name: str
    suffixes: tuple[str, ...]
    detect: Detector
    read: Callable[[BufferedReader, ReadRequest], VectorFile]
    write: Callable[[WordVectors, Path], None] | None = None
    is_compressible: bool = False
    detect_strict: Detector | None = None
    get_companion_file: Callable[[Path], OutputFile] | None = None

    @property
    def file_type(self) -> FileType:
        return FileType(f"word vectors in the {self.name} format", self.detect_strict or self.detect)

    def list_output_files(self, path: Path) -> list[OutputFile]:
        """Return the files that `write` creates for `path`."""
        output_files = [OutputFile(path, self.file_type)]
        if self.get_companion_file:
            output_files.append(self.get_companion_file(path))
        return output_files


def is_finite(matrix: np.ndarray) -> bool:
    """Return whether all values are finite, without allocating a mask. `min` and `max` propagate NaN."""
    return bool(np.isfinite([matrix.min(), matrix.max()]).all())


def split_rows(row_count: int, dim: int, block_value_count: int = _DEFAULT_BLOCK_VALUE_COUNT) -> list[slice]:
    """Return slices that divide the rows of a matrix into blocks of about `block_value_count` values."""
    block_row_count = max(1, block_value_count // dim)
    return [slice(start, start + block_row_count) for start in range(0, row_count, block_row_count)]


def check_words_writable(
    words: Sequence[str], path: Path, format_label: str, unsafe_pattern: re.Pattern[str] | None = None
) -> None:
    """Raise a `WordkinError` if a format would lose or alter one of `words`.

    Args:
        words: The vocabulary.
        path: The output, for the error message.
        format_label: The format, for the error message.
        unsafe_pattern: Matches the words that the format cannot store, apart from those with surrogates.
    """
    candidates = list(itertools.filterfalse(str.isalnum, words))  # much faster than searching every word
    for pattern in filter(None, (unsafe_pattern, _SURROGATE_PATTERN)):
        unsafe_word = next(filter(pattern.search, candidates), None)
        if unsafe_word is not None:
            raise WordkinError(
                f"Cannot write {path}: {format_label} cannot store the word {format_value(unsafe_word)}. "
                "Save as .wordkin, which can store any word."
            )

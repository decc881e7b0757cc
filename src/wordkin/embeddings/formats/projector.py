"""The TensorBoard Projector's format: NAME.tsv with the values, and NAME.metadata.tsv with one label per line."""

import dataclasses
import re
from io import BufferedReader
from pathlib import Path

import numpy as np

from wordkin.common import files
from wordkin.common.outputs import FileType
from wordkin.embeddings.formats.arrow_arrays import format_rows, parse_rows
from wordkin.embeddings.formats.base import (
    WORD_COLUMN_NAMES,
    OutputFile,
    ReadRequest,
    VectorFile,
    VectorFormat,
    check_words_writable,
)
from wordkin.embeddings.formats.lines import is_number, iter_line_blocks, transcode_head
from wordkin.embeddings.word_vectors import WordVectors

# TensorFlow's tutorials, TensorBoard and gensim write vectors.tsv, vecs.tsv, tensors.tsv or NAME_tensor.tsv.
_COMMON_VALUES_NAME = re.compile(r"(?P<prefix>.*?)(vectors?|vecs?|tensors?|embeddings?)\.tsv(\.\w+)?", re.I)
_COMMON_LABELS_STEMS = "metadata", "meta", "labels", "words"
_UNSAFE_WORD_PATTERN = re.compile(r"[\t\n\r]|^\ufeff|^\s*$")
_SNIFF_SIZE = 8192  # bytes; less than the whole head, because a binary file is slow to decode
_SNIFF_LINE_COUNT = 20


def _get_labels_path(path: Path) -> Path:
    """Return the path to write the labels to, which has the same compression suffix as `path`."""
    compression_suffix = path.suffix if path.suffix.lower() in files.COMPRESSED_SUFFIXES else ""
    stem = Path(path.name.removesuffix(compression_suffix)).stem
    return path.with_name(f"{stem}.metadata.tsv{compression_suffix}")


def _find_labels_path(path: Path) -> Path | None:
    """Return the path of an existing labels file, with any compression."""
    default_path = _get_labels_path(path)
    names = [default_path.name.rpartition(".tsv")[0] + ".tsv"]
    if match := _COMMON_VALUES_NAME.fullmatch(path.name):
        names += [f"{match['prefix']}{stem}.tsv" for stem in _COMMON_LABELS_STEMS]
    alternatives = [path.with_name(name + suffix) for name in names for suffix in ("", *files.COMPRESSED_SUFFIXES)]
    return next(filter(Path.is_file, [default_path, *alternatives]), None)


def _detect_format(head: bytes, path: Path) -> bool:
    """Return whether each line starts with a number, in a file that has labels or the suffix .tsv.

    A .tsv without labels is detected too. It would otherwise be read as GloVe, with its first column as the words.
    """
    if files.get_suffix(path) != ".tsv" and not _find_labels_path(path):
        return False
    lines = transcode_head(head[:_SNIFF_SIZE]).splitlines()[:_SNIFF_LINE_COUNT]
    if len(lines) > 1:
        lines.pop()  # it may be incomplete
    return bool(lines) and all(is_number(line.partition(b"\t")[0]) for line in lines)


def _detect_format_strict(head: bytes, path: Path) -> bool:
    return _detect_format(head, path) and _get_labels_path(path).is_file()


def _get_labels_output(path: Path) -> OutputFile:
    """Return the labels file. Any list of words looks like one, so it is recognized only next to a file of values."""

    def detect_labels(head: bytes, labels_path: Path) -> bool:
        return b"\t" not in head and FileType("values", _detect_format).matches_file(path)

    return OutputFile(_get_labels_path(path), FileType(f"the word list of {path.name}", detect_labels))


def _find_word_column(column_names: list[str]) -> int | None:
    return next((column_names.index(name) for name in WORD_COLUMN_NAMES if name in column_names), None)


def _read_labels(request: ReadRequest, word_count: int) -> list[str]:
    """Read a labels file. The Projector requires a header for several columns, and we also accept one for a single."""
    with files.open_input(request.path) as stream:
        rows = [line.split(b"\t") for lines in iter_line_blocks(stream, request) for line in lines]
    column = 0
    if len(rows) == word_count + 1:
        column_names = [cell.decode(errors="replace").strip().lower() for cell in rows[0]]
        word_column = _find_word_column(column_names)
        if word_column is not None or len(column_names) > 1:
            rows = rows[1:]
            column = word_column or 0
    if len(rows) != word_count or any(len(row) <= column for row in rows):
        raise request.make_error(f"it does not have exactly one word for each of the {word_count:,} rows of values")
    return request.decode_words([row[column] for row in rows], "utf-8")  # `iter_line_blocks` has transcoded them


def _read_values(stream: BufferedReader, request: ReadRequest) -> np.ndarray:
    data = bytearray()
    dim = 0
    for lines in iter_line_blocks(stream, request):
        dim = dim or len(lines[0].split())
        values = parse_rows([line.strip() for line in lines], dim)
        if values is None:
            raise request.make_error(f"not every row consists of {dim:,} numbers")
        data += values.data.cast("B")
    return np.frombuffer(data, np.float32).reshape(-1, dim)


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    labels_path = _find_labels_path(request.path)
    if labels_path is None:
        if request.path.is_file():
            hint = f"Put the words in {_get_labels_path(request.path)}, one per line."
        else:  # an open file, or a member of an archive
            hint = "Load it by its path, with its .metadata.tsv in the same directory."
        raise request.make_error("it contains values but no words", hint)
    vectors = _read_values(stream, request)
    words = _read_labels(dataclasses.replace(request, path=labels_path), len(vectors))
    return request.build_vector_file(words, vectors)


def _write_vectors(model: WordVectors, path: Path) -> None:
    check_words_writable(model.words, path, "the Projector's TSV", _UNSAFE_WORD_PATTERN)
    labels_path = _get_labels_path(path)
    with files.open_output(labels_path) as labels_file:
        # The labels are replaced last, so any failure to write them must occur before the values are replaced.
        labels_file.write("".join(f"{word}\n" for word in model.words).encode())
        labels_file.flush()
        files.check_not_in_use(labels_path)
        with files.open_output(path) as values_file:
            for rows in format_rows(model.vectors, "\t"):
                values_file.write(b"\n".join(rows) + b"\n")


FORMAT = VectorFormat(
    name="projector",
    suffixes=(".tsv",),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_vectors,
    is_compressible=True,
    detect_strict=_detect_format_strict,
    get_companion_file=_get_labels_output,
)

"""fastText's .bin format, read-only: versions 11 and 12, and older files, which have no magic number.

A file contains the training arguments, the dictionary, and the input matrix, which has a row for each word followed by
a row for each n-gram bucket. The output matrix follows, and is needed only to continue training.
"""

import struct
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkin.common import limits
from wordkin.embeddings.formats.base import (
    MAX_WORD_SIZE,
    READ_BLOCK_SIZE,
    ReadRequest,
    VectorFile,
    VectorFormat,
    is_finite,
)
from wordkin.embeddings.subwords import Subwords

MAGIC = struct.pack("<i", 793712314)
_LEGACY_VERSION = 0  # stands for a file without a magic number and a version
_SUPPORTED_VERSIONS = _LEGACY_VERSION, 11, 12
SUPERVISED_MODEL = 3
_END_OF_SENTENCE = b"</s>"  # it has n-grams only in legacy files
_MAX_NGRAM_LENGTH = 100
_WORD_BUFFER_SIZE = 256  # bytes; small, because `peek` copies the whole buffer for each word

# The plausible arguments of a file without a magic number.
_WINDOW_RANGE = range(1, 10_000)
_LOSS_RANGE = range(1, 5)
_MODEL_RANGE = range(1, 4)

ARGUMENTS_LAYOUT = "<12id"


class Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    bucket_count: int
    min_ngram_length: int
    max_ngram_length: int
    lr_update_rate: int
    sample: float


class Header(NamedTuple):
    version: int
    arguments: Arguments
    entry_count: int  # the words, followed by the labels of a supervised model
    word_count: int
    token_count: int
    is_pruned: bool


def _detect_format(head: bytes, path: Path) -> bool:
    if head.startswith(MAGIC):
        return True
    if len(head) < struct.calcsize(ARGUMENTS_LAYOUT):
        return False
    arguments = Arguments(*struct.unpack_from(ARGUMENTS_LAYOUT, head))
    return (
        0 < arguments.dim <= limits.MAX_LOADED_DIM
        and arguments.window in _WINDOW_RANGE
        and arguments.loss in _LOSS_RANGE
        and arguments.model in _MODEL_RANGE
    )


class Reader:
    """A reader of the sections of a file, in their order."""

    def __init__(self, stream: BufferedReader, request: ReadRequest) -> None:
        self._stream = stream
        self._request = request

    def _read_bytes(self, size: int, section: str) -> bytearray:
        """Read in blocks, so that a corrupt `size` does not allocate more memory than the file has data."""
        data = bytearray()
        while block := self._stream.read(min(READ_BLOCK_SIZE, size - len(data))):
            data += block
        if len(data) < size:
            raise self._request.make_error(f"this fastText file is truncated in its {section}")
        return data

    def _read_struct(self, layout: str, section: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self._read_bytes(struct.calcsize(layout), section))

    def _read_null_terminated_word(self) -> bytes:
        word = b""
        while True:
            buffered = self._stream.peek()[:_WORD_BUFFER_SIZE]
            end = buffered.find(b"\0")
            if end >= 0:
                return word + self._stream.read(end + 1)[:-1]
            if not buffered or len(word) > MAX_WORD_SIZE:
                raise self._request.make_error("this fastText file is truncated in its dictionary")
            word += self._stream.read(len(buffered))

    def read_header(self) -> Header:
        version = _LEGACY_VERSION
        if self._stream.peek().startswith(MAGIC):
            _, version = self._read_struct("<2i", "header")
        if version not in _SUPPORTED_VERSIONS:
            raise self._request.make_error(
                f"it has unsupported version {version} of fastText's format", "Use its .vec."
            )
        arguments = Arguments(*self._read_struct(ARGUMENTS_LAYOUT, "header"))
        entry_count, word_count, _label_count, token_count = self._read_struct("<3iq", "header")
        is_pruned = version != _LEGACY_VERSION and self._read_struct("<q", "header")[0] >= 0

        self._request.check_dim(arguments.dim)
        has_valid_counts = 0 < word_count <= entry_count and arguments.bucket_count >= 0
        has_valid_lengths = arguments.min_ngram_length >= 0 and 0 <= arguments.max_ngram_length <= _MAX_NGRAM_LENGTH
        if not (has_valid_counts and has_valid_lengths):
            raise self._request.make_error("this fastText header is damaged")
        if version == 11 and arguments.model == SUPERVISED_MODEL:  # these have no n-grams, despite their header
            arguments = arguments._replace(max_ngram_length=0)
        return Header(version, arguments, entry_count, word_count, token_count, is_pruned)

    def read_dictionary(self, header: Header) -> tuple[list[bytes], list[int]]:
        """Return the encoded words and their counts, without the labels."""
        self._stream = BufferedReader(self._stream, _WORD_BUFFER_SIZE)
        encoded_words = []
        counts = []
        for _ in range(header.entry_count):
            encoded_words.append(self._read_null_terminated_word())
            count, _entry_type = self._read_struct("<qb", "dictionary")
            counts.append(count)
        return encoded_words[: header.word_count], counts[: header.word_count]

    def read_input_matrix(self, header: Header) -> np.ndarray:
        return self._read_matrix(header, header.word_count + header.arguments.bucket_count)

    def read_output_matrix(self, header: Header) -> np.ndarray:
        """Return the output rows of an unsupervised model."""
        return self._read_matrix(header, header.word_count)

    def _read_matrix(self, header: Header, expected_row_count: int) -> np.ndarray:
        has_quantization_flag = header.version != _LEGACY_VERSION
        if header.is_pruned or (has_quantization_flag and self._read_struct("<?", "matrix")[0]):
            raise self._request.make_error(
                "it is a quantized fastText model", "Use the .bin or .vec that it was made from."
            )
        row_count, dim = self._read_struct("<2q", "matrix")
        if (row_count, dim) != (expected_row_count, header.arguments.dim):
            raise self._request.make_error(
                f"its matrix is {row_count:,} x {dim:,}, "
                f"but its header declares {expected_row_count:,} x {header.arguments.dim:,}"
            )
        dtype = np.dtype("<f4")
        data = self._read_bytes(row_count * dim * dtype.itemsize, "matrix")
        matrix = np.frombuffer(data, dtype).reshape(row_count, dim)
        if not is_finite(matrix):
            raise self._request.make_error("its matrix contains NaN or infinity")
        return matrix


def compose_word_vectors(
    header: Header, encoded_words: list[bytes], word_rows: np.ndarray, subwords: Subwords
) -> np.ndarray:
    """Return the vectors that fastText gives its words. It takes n-grams from their bytes, whatever the encoding."""
    vectors = subwords.compose_vectors(encoded_words, word_rows)
    if header.version != _LEGACY_VERSION and _END_OF_SENTENCE in encoded_words:
        row = encoded_words.index(_END_OF_SENTENCE)
        vectors[row] = word_rows[row]
    return vectors


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    reader = Reader(stream, request)
    header = reader.read_header()
    encoded_words, counts = reader.read_dictionary(header)
    matrix = reader.read_input_matrix(header)

    words = request.decode_words(encoded_words[: request.limit], request.encoding)
    vectors = matrix[: len(words)]
    subwords = None
    arguments = header.arguments
    if arguments.bucket_count and arguments.max_ngram_length:
        subwords = Subwords(arguments.min_ngram_length, arguments.max_ngram_length, matrix[header.word_count :])
        vectors = compose_word_vectors(header, encoded_words[: len(words)], vectors, subwords)
    return request.build_vector_file(words, vectors, np.array(counts[: request.limit]), subwords)


FORMAT = VectorFormat(name="fasttext", suffixes=(), detect=_detect_format, read=_read_vectors)

"""NumPy's .npz format, with the arrays `words`, `vectors` and optionally `counts`."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
lazy import zipfile

import numpy as np

from wordkin.common import files, limits
from wordkin.common.errors import translate_errors
from wordkin.embeddings.formats.base import ReadRequest, VectorFile, VectorFormat, check_words_writable
from wordkin.embeddings.word_vectors import WordVectors

_SIGNATURE_PATTERN = re.compile(rb"PK\x03\x04.{26}[^/\0]{1,200}?\.npy", re.DOTALL)  # a zip whose first member is .npy
_TRAILING_NULL_PATTERN = re.compile("\0\\Z")  # NumPy strips trailing nulls from fixed-width strings
_CHARACTER_SIZE = 4  # bytes in a fixed-width string
_MIN_CHECKED_ARRAY_SIZE = 1 << 24  # bytes; querying the available memory takes longer than writing a smaller array


def _detect_format(head: bytes, path: Path) -> bool:
    return bool(_SIGNATURE_PATTERN.match(head))


def list_members(path: Path) -> set[str]:
    """Return the names in a zip file, or an empty set if it cannot be read as one."""
    try:
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist())
    except zipfile.BadZipFile, OSError:
        return set()


def _detect_format_strict(head: bytes, path: Path) -> bool:
    return {"words.npy", "vectors.npy"} <= list_members(path)


def _read_vectors(stream: io.BufferedReader, request: ReadRequest) -> VectorFile:
    problem = f"{request.name}: this archive cannot be read as word vectors"
    error_types = (Exception,)  # zipfile, zlib and NumPy together raise a dozen types
    with (
        translate_errors(error_types, problem, 'An .npz needs the arrays "words" and "vectors".'),
        files.open_seekable(stream, request.name) as file,
        np.load(file, allow_pickle=False) as archive,
    ):
        decompressed_size = sum(member.file_size for member in archive.zip.infolist())
        compressed_size = file.seek(0, io.SEEK_END)
        limits.check_decompressed_size(decompressed_size, compressed_size, request.name)
        word_array = archive["words"]
        vectors = archive["vectors"]
        counts = archive["counts"].astype(np.int64) if "counts" in archive else None
        if word_array.ndim != 1 or word_array.dtype.kind != "U" or vectors.dtype.kind not in "fiu":
            raise ValueError("the words must be strings, and the vectors must be numbers")
        words = word_array.tolist()
    return request.build_vector_file(words, vectors, counts)


def to_word_array(words: Sequence[str], path: Path) -> np.ndarray:
    """Return `words` as fixed-width strings, which need no pickle. `path` is the output, for error messages."""
    check_words_writable(words, path, "a NumPy array", _TRAILING_NULL_PATTERN)
    max_length = max(map(len, words))
    array_size = _CHARACTER_SIZE * max_length * len(words)
    if array_size > _MIN_CHECKED_ARRAY_SIZE:
        limits.check_memory(array_size, f"An array of words of up to {max_length:,} characters", "Use another format.")
    return np.array(words)


def _write_vectors(model: WordVectors, path: Path) -> None:
    arrays = {"words": to_word_array(model.words, path), "vectors": model.vectors}
    if model.counts is not None:
        arrays["counts"] = model.counts
    with files.write_atomically(path) as temp_path, temp_path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


FORMAT = VectorFormat(
    name="npz",
    suffixes=(".npz",),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_vectors,
    detect_strict=_detect_format_strict,
)

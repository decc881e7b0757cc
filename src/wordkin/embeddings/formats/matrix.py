"""Writing a co-occurrence matrix, as SciPy's sparse .npz with an additional `words` array, or as a dense CSV table."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.outputs import FileType, check_overwrite
from wordkin.common.spreadsheet import write_csv
from wordkin.embeddings.formats.npz import list_members, to_word_array

_MAX_CSV_WORDS = 5_000
# A header with an empty corner cell, whose first word also starts the second line.
_SQUARE_CSV_PATTERN = re.compile(rb'\xef\xbb\xbf"",("(?:[^"]|"")*+")[^\n]*\n\1,')


def _is_sparse_npz(head: bytes, path: Path) -> bool:
    return {"indptr.npy", "words.npy"} <= list_members(path)


def _is_square_csv(head: bytes, path: Path) -> bool:
    return bool(_SQUARE_CSV_PATTERN.match(head))


def get_matrix_file_type(path: Path) -> FileType:
    """Return the type of the file that `write_matrix` writes to `path`, or raise an error for an unsupported suffix."""
    detector = {".npz": _is_sparse_npz, ".csv": _is_square_csv}.get(path.suffix.lower())
    if detector is None:
        raise WordkinError(f"Cannot write a matrix as {path}. Use the suffix .npz or .csv.")
    return FileType("a matrix that wordkin wrote", detector)


def _write_sparse_npz(matrix: Any, words: Sequence[str], path: Path) -> None:
    """Write the arrays of `scipy.sparse.save_npz`, which has no way to add another."""
    word_array = to_word_array(words, path)
    arrays = {name: np.asarray(getattr(matrix, name)) for name in ("data", "indices", "indptr", "shape")}
    with files.write_atomically(path) as temp_path, temp_path.open("wb") as file:
        np.savez(file, allow_pickle=False, format=b"csr", _is_array=True, words=word_array, **arrays)


def _iter_dense_rows(matrix: Any, words: Sequence[str]) -> Iterator[list[object]]:
    for row, word in enumerate(words):
        start, end = matrix.indptr[row : row + 2]
        cells: list[float] = [0] * len(words)
        for column, value in zip(matrix.indices[start:end].tolist(), matrix.data[start:end].tolist(), strict=True):
            cells[column] = value if isinstance(value, int) else float(f"{value:.8g}")  # the precision of float32
        yield [word, *cells]


def _write_dense_csv(matrix: Any, words: Sequence[str], path: Path) -> None:
    if len(words) > _MAX_CSV_WORDS:
        raise WordkinError(
            f"{len(words):,} words are too many for a CSV table, whose limit is {_MAX_CSV_WORDS:,}. "
            f"Write an .npz file, or pass {format_option('max_vocab')}."
        )
    write_csv(path, ["", *words], _iter_dense_rows(matrix, words))


def write_matrix(matrix: Any, words: Sequence[str], path: Path, force: bool = False) -> None:
    """Write a square CSR `matrix`, whose rows and columns are `words`, in the format that the suffix indicates."""
    check_overwrite(path, get_matrix_file_type(path), force=force)
    if path.suffix.lower() == ".npz":
        _write_sparse_npz(matrix, words, path)
    else:
        _write_dense_csv(matrix, words, path)

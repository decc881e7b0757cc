"""Save the objects of the gensim API without pickle, and load them from wordkin's files or from gensim's.

A saved file is an ordinary .wordkin model. State that `WordVectors` cannot hold is stored among the weight arrays,
under a key prefix that other readers ignore.
"""

import json
import os
import shutil
import tempfile
from contextlib import AbstractContextManager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import IO

import numpy as np

from wordkin.common import files
from wordkin.common.errors import WordkinError
from wordkin.common.files import PathLike
from wordkin.common.tensor_file import add_key_prefix, select_key_prefix
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.gensim.state import SavedState
lazy from wordkin.embeddings.formats import load_vector_file, streams, write_vectors
lazy from wordkin.embeddings.formats.base import ReadRequest, VectorFile
lazy from wordkin.embeddings.formats.gensim_objects import is_pickle, read_gensim_object
lazy from wordkin.gensim.pickles import convert_to_state

type PathOrFile = PathLike | IO[bytes]

_KEY_PREFIX = "gensim."
_METADATA_KEY = "facts"  # the array that holds `SavedState.metadata` as JSON


class _VectorsWithWeightArrays(WordVectors):
    """Passes extra arrays to the writer of the .wordkin format."""

    def __init__(self, source: WordVectors, weight_arrays: dict[str, np.ndarray]) -> None:
        super().__init__(source.words, source.vectors, source.counts, source.subwords)
        self._weight_arrays = weight_arrays

    def get_weight_arrays(self) -> dict[str, np.ndarray]:
        return self._weight_arrays


def _convert_numpy_scalar(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise WordkinError(
        f"Cannot save a value of type {type(value).__name__}, because the file format has no pickle. "
        "Use strings and numbers."
    )


def make_read_request(source: PathOrFile, mmap: bool = False) -> ReadRequest:
    if isinstance(source, str | os.PathLike):
        return ReadRequest(files.expand_path(source), mmap=mmap)
    return ReadRequest(streams.get_stream_label(source), mmap=mmap)


def open_source(source: PathOrFile) -> AbstractContextManager[BufferedReader]:
    """Return the decompressed bytes of a path, or of an open file, which is left open."""
    if isinstance(source, str | os.PathLike):
        return files.open_input(files.expand_path(source))
    return streams.open_byte_stream(source)


def open_target(target: PathOrFile) -> AbstractContextManager[IO[bytes]]:
    """Open a path for an atomic write, compressed according to its suffix. An open file is used and left open."""
    if isinstance(target, str | os.PathLike):
        return files.open_output(files.expand_path(target))
    return nullcontext(target)


def write_state(state: SavedState, target: PathOrFile) -> None:
    """Write a .wordkin file. As in gensim, any file name is accepted and an existing file is overwritten."""
    metadata_json = json.dumps(state.metadata, default=_convert_numpy_scalar)
    arrays = state.arrays | {_METADATA_KEY: np.frombuffer(metadata_json.encode(), np.uint8)}
    vectors = _VectorsWithWeightArrays(state.word_vectors, add_key_prefix(arrays, _KEY_PREFIX))
    if isinstance(target, str | os.PathLike) and Path(target).suffix.lower() not in files.COMPRESSED_SUFFIXES:
        write_vectors(vectors, files.expand_path(target), "wordkin", force=True)
        return
    with tempfile.TemporaryDirectory() as directory:  # safetensors writes only to a path
        temp_path = Path(directory, "model.wordkin")
        write_vectors(vectors, temp_path)
        with temp_path.open("rb") as temp_file, open_target(target) as file:
            shutil.copyfileobj(temp_file, file)


def _convert_vector_file(file: VectorFile) -> SavedState:
    word_vectors = WordVectors(file.words, file.vectors, file.counts, file.subwords)
    read_only_arrays = select_key_prefix(file.weight_arrays, _KEY_PREFIX)
    if not read_only_arrays:
        return SavedState(word_vectors)
    metadata = json.loads(read_only_arrays.pop(_METADATA_KEY).tobytes())
    return SavedState(word_vectors, metadata, {name: array.copy() for name, array in read_only_arrays.items()})


def read_state(source: PathOrFile, *, mmap: bool = False, encoding: str | None = None) -> SavedState:
    """Read any file that `wordkin.load` opens. Only files from a `save` have `metadata` and `arrays`."""
    request = make_read_request(source, mmap)
    is_path = isinstance(source, str | os.PathLike)
    if not is_path or request.path.is_file():  # any other path may lead into an archive
        with open_source(source) as stream:
            if is_pickle(stream.peek(), request.path):
                return convert_to_state(read_gensim_object(stream, request))
            if not is_path:
                return _convert_vector_file(load_vector_file(stream, mmap=mmap, encoding=encoding))
    return _convert_vector_file(load_vector_file(source, mmap=mmap, encoding=encoding))

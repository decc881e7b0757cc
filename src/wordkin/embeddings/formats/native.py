"""wordkin's own model format, which docs/formats.md specifies. Files of every released version must remain readable.

A file has two levels of metadata: a small header that describes the file, and the model's own, in the array "facts".
"""

import json
from collections.abc import Mapping
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.common import files
from wordkin.common.errors import format_option
from wordkin.common.tensor_file import (
    SIGNATURE_PATTERN,
    add_key_prefix,
    map_file,
    read_tensors,
    select_key_prefix,
    write_tensors,
)
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.formats.base import ReadRequest, VectorFile, VectorFormat
from wordkin.embeddings.formats.compact import compress_array, decompress_array, dequantize_matrix, quantize_matrix
from wordkin.embeddings.subwords import Subwords
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors

FORMAT_VERSION = 3

_WEIGHTS_PREFIX = "trained."
_SUBWORDS_PREFIX = "subwords."
_PHRASES_PREFIX = "phrases."
_READ_CHUNK_SIZE = 1 << 22  # bytes that one thread reads at a time

# The arrays that a compact file stores differently.
_QUANTIZED_KEYS = {"vectors", "subwords.matrix", "tokens.matrix", "phrases.vectors"}
_COMPRESSED_DTYPES = {
    "words": "u1",
    "facts": "u1",
    "counts": "<i8",
    "lemmas": "<i8",
    "pretrained_counts": "<i8",
    "tokens.tokenizer": "u1",
    "phrases.words": "u1",
}


def _detect_format(head: bytes, path: Path) -> bool:
    return bool(SIGNATURE_PATTERN.match(head))


def _detect_format_strict(head: bytes, path: Path) -> bool:
    """Reject checkpoints, and the safetensors files of other programs."""
    return _detect_format(head, path) and b'"wordkin"' in head and rb"\"kind\": \"model\"" in head


def _encode_json(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8)


def _decode_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def _encode_subwords(subwords: Subwords) -> dict[str, np.ndarray]:
    arrays = {"matrix": subwords.matrix, "keys": subwords.keys, "mean": subwords.mean}
    return {key: array for key, array in arrays.items() if array is not None}


def _decode_subwords(arrays: Mapping[str, np.ndarray], min_length: int, max_length: int) -> Subwords:
    return Subwords(min_length, max_length, arrays["matrix"], arrays.get("keys"), arrays.get("mean"))


def _encode_phrases(phrases: WordVectors) -> dict[str, np.ndarray]:
    return {"words": _encode_json(phrases.words), "vectors": phrases.vectors, "counts": phrases.estimated_counts}


def _decode_phrases(arrays: Mapping[str, np.ndarray]) -> WordVectors:
    return WordVectors(_decode_json(arrays["words"]), arrays["vectors"], arrays["counts"])


def _encode_compact(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    encoded_arrays = {}
    for key, array in arrays.items():
        if key in _QUANTIZED_KEYS:
            encoded_arrays.update(add_key_prefix(quantize_matrix(array), f"{key}."))
        elif key in _COMPRESSED_DTYPES:
            encoded_arrays[key] = compress_array(np.asarray(array, _COMPRESSED_DTYPES[key]))
        else:
            encoded_arrays[key] = array
    return encoded_arrays


def _decode_compact(encoded_arrays: Mapping[str, np.ndarray], request: ReadRequest) -> dict[str, np.ndarray]:
    arrays = {key: array for key, array in encoded_arrays.items() if key.rpartition(".")[0] not in _QUANTIZED_KEYS}
    for key in _QUANTIZED_KEYS:
        if components := select_key_prefix(encoded_arrays, f"{key}."):
            limit = request.limit if key == "vectors" else None
            arrays[key] = dequantize_matrix(components, request.name, limit)
    for key in _COMPRESSED_DTYPES.keys() & encoded_arrays.keys():
        arrays[key] = decompress_array(encoded_arrays[key], _COMPRESSED_DTYPES[key], request.name)
    return arrays


def encode_model(model: WordVectors) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays and the header of a model file, without the training weights."""
    header = {"kind": "model", "version": FORMAT_VERSION, "ngrams": None, "guesses": model.estimates_oov}
    arrays = {"words": _encode_json(model.words), "facts": _encode_json(model.get_metadata()), "vectors": model.vectors}
    if model.counts is not None:
        arrays["counts"] = model.counts
    if model.lemma_ids is not None:
        arrays["lemmas"] = model.lemma_ids.astype(np.int64)  # earlier releases cannot parse a file with int32 arrays
    if model.pretrained_counts is not None:
        arrays["pretrained_counts"] = model.pretrained_counts
    if model.token_vectors:
        header["pretrained"] = model.token_vectors.describe_source()
        arrays["tokens.tokenizer"] = model.token_vectors.tokenizer_json
        arrays["tokens.matrix"] = model.token_vectors.matrix
    if model.phrase_vectors:
        arrays |= add_key_prefix(_encode_phrases(model.phrase_vectors), _PHRASES_PREFIX)
    if model.subwords:
        header["ngrams"] = [model.subwords.min_length, model.subwords.max_length]
        arrays |= add_key_prefix(_encode_subwords(model.subwords), _SUBWORDS_PREFIX)
    return arrays, header


def write_vectors(model: WordVectors, path: Path, compact: bool = False) -> None:
    """Write a model file. A `compact` file omits the training weights, and its matrices are quantized."""
    arrays, header = encode_model(model)
    if compact:
        header["compact"] = True
        arrays = _encode_compact(arrays)
    else:
        arrays |= add_key_prefix(model.get_weight_arrays(), _WEIGHTS_PREFIX)
    write_tensors(path, arrays, header)


def _read_file_in_parallel(path: Path) -> np.ndarray:
    """Return the bytes of a file. Copying from the page cache dominates the time, so all CPUs are used.

    If the file changes meanwhile, its checksums fail.
    """
    data = np.empty(path.stat().st_size, np.uint8)

    def read_chunk(start: int) -> None:
        chunk = data[start : start + _READ_CHUNK_SIZE]
        with path.open("rb") as file:
            file.seek(start)
            byte_count = file.readinto(chunk.data)
        chunk[byte_count:] = 0

    with ThreadPool() as pool:
        list(pool.map_bounded(read_chunk, range(0, len(data), _READ_CHUNK_SIZE)))
    return data


def _read_contents(stream: BufferedReader, request: ReadRequest) -> Any:
    """Return a buffer with the whole file, which is memory-mapped if that is requested and possible."""
    if not files.is_uncompressed_file(request.path, stream.peek()):
        return stream.read()
    return map_file(request.path) if request.mmap else _read_file_in_parallel(request.path)


def _check_header(header: Mapping[str, Any], request: ReadRequest) -> None:
    if header.get("kind") == "index":
        raise request.make_error("it is a search index, not a model", "Pass the model that it was built with.")
    if header.get("kind") != "model":
        raise request.make_error(
            "it is the checkpoint of an unfinished run", f"Finish the run with {format_option('resume', True)}."
        )
    if header["version"] > FORMAT_VERSION:
        raise request.make_error(
            f"it has format version {header['version']}, but this wordkin reads only up to version {FORMAT_VERSION}",
            "Upgrade wordkin.",
        )


def _read_vectors(stream: BufferedReader, request: ReadRequest) -> VectorFile:
    arrays, header = read_tensors(_read_contents(stream, request), request.name)
    return decode_model(arrays, header, request)


def decode_model(arrays: Mapping[str, np.ndarray], header: Mapping[str, Any], request: ReadRequest) -> VectorFile:
    """Parse the arrays and the header of a model file."""
    _check_header(header, request)
    is_compact = header.get("compact", False)
    if is_compact:
        arrays = _decode_compact(arrays, request)

    words = _decode_json(arrays["words"])
    vectors = arrays["vectors"]
    counts = arrays.get("counts")
    weight_arrays = select_key_prefix(arrays, _WEIGHTS_PREFIX)
    phrase_arrays = select_key_prefix(arrays, _PHRASES_PREFIX)
    if request.limit and request.limit < len(words):
        words = words[: request.limit]
        vectors = vectors[: request.limit].copy()  # a view would keep the whole file in memory
        counts = None if counts is None else counts[: request.limit].copy()
        weight_arrays = phrase_arrays = {}  # they are valid only for the full vocabulary

    subwords = None
    if header["ngrams"]:
        subwords = _decode_subwords(select_key_prefix(arrays, _SUBWORDS_PREFIX), *header["ngrams"])
    token_vectors = None
    if "pretrained" in header:
        token_vectors = TokenVectors(arrays["tokens.tokenizer"], arrays["tokens.matrix"], **header["pretrained"])
    return VectorFile(
        name=request.name,
        words=words,
        vectors=vectors,
        counts=counts,
        subwords=subwords,
        metadata=_decode_json(arrays["facts"]),
        weight_arrays=weight_arrays,
        estimates_oov=header.get("guesses", False),
        lemma_ids=arrays["lemmas"][: len(words)].astype(np.int32) if "lemmas" in arrays else None,
        token_vectors=token_vectors,
        pretrained_counts=arrays["pretrained_counts"][: len(words)].copy() if "pretrained_counts" in arrays else None,
        phrase_vectors=_decode_phrases(phrase_arrays) if phrase_arrays else None,
        compact=is_compact,
    )


FORMAT = VectorFormat(
    name="wordkin",
    suffixes=(".wordkin",),
    detect=_detect_format,
    read=_read_vectors,
    write=write_vectors,
    detect_strict=_detect_format_strict,
)

"""Named arrays and JSON metadata in one checksummed safetensors file. Models and checkpoints use this container.

The safetensors library writes the files. It can read them only by copying, so this module parses the header itself:
an 8-byte length, followed by JSON with the dtype, shape and offsets of each array.
"""

import json
import mmap
import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng.zlib_ng import crc32  # several times as fast as zlib's
lazy from safetensors import SafetensorError
lazy from safetensors.numpy import save_file

from wordkin.common import files
from wordkin.common.errors import WordkinError, translate_errors

SIGNATURE_PATTERN = re.compile(rb'.{4}\0{4}\{"', re.DOTALL)

_HEADER_LENGTH = struct.Struct("<Q")
_NUMPY_DTYPES = {"F32": "<f4", "F64": "<f8", "I64": "<i8", "U32": "<u4", "U8": "u1"}
_ENVELOPE_KEY = "wordkin"  # in safetensors' metadata; its value is {"note": our metadata, "checksum": ...} as JSON
_CHECKSUMS_KEY = "checksums"  # in our metadata; version 1 of the model format lacks it
_PARSE_ERRORS = ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError, struct.error


def add_key_prefix(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {prefix + key: array for key, array in arrays.items()}


def select_key_prefix(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """Return the arrays whose keys start with `prefix`, with the prefix removed."""
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}


def _compute_array_checksum(array: np.ndarray) -> int:
    return crc32(array.reshape(-1).view(np.uint8).data)


def _compute_envelope_checksum(metadata: Any, arrays: Mapping[str, np.ndarray]) -> int:
    """Return the checksum of the metadata, which includes each array's checksum, the layout and the byte arrays."""
    layout = [(key, array.dtype.str, array.shape) for key, array in sorted(arrays.items())]
    checksum = crc32(json.dumps([metadata, layout]).encode())
    for key in sorted(arrays):
        if arrays[key].dtype == np.uint8:
            checksum = crc32(arrays[key].data, checksum)
    return checksum


def write_tensors(path: Path, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> None:
    """Write `arrays` and JSON-serializable `metadata` atomically, with checksums."""
    contiguous_arrays = {key: np.asarray(array, order="C") for key, array in sorted(arrays.items())}
    array_checksums = {key: _compute_array_checksum(array) for key, array in contiguous_arrays.items()}
    metadata = {**metadata, _CHECKSUMS_KEY: array_checksums}
    envelope = {"note": metadata, "checksum": _compute_envelope_checksum(metadata, contiguous_arrays)}
    with files.write_atomically(path) as temp_path:
        try:
            save_file(contiguous_arrays, temp_path, {_ENVELOPE_KEY: json.dumps(envelope)})
        except SafetensorError as error:
            raise OSError(str(error)) from error  # `write_atomically` adds the path and a hint


def map_file(path: Path) -> mmap.mmap:
    """Return a read-only memory map of a file."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _create_array_views(entries: Mapping[str, Any], body: np.ndarray) -> dict[str, np.ndarray]:
    arrays = {}
    expected_start = 0
    for key, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        start, end = entry["data_offsets"]
        if start != expected_start or end > len(body):
            raise ValueError(f"the data of {key!r} is incomplete")
        arrays[key] = body[start:end].view(_NUMPY_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        expected_start = end
    return arrays


def _verify_checksums(arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any], envelope_checksum: int) -> None:
    if envelope_checksum != _compute_envelope_checksum(metadata, arrays):
        raise ValueError("its checksum does not match")
    for key, expected_checksum in metadata.get(_CHECKSUMS_KEY, {}).items():
        if _compute_array_checksum(arrays[key]) != expected_checksum:
            raise ValueError(f"the checksum of {key!r} does not match")


def read_tensors(data: Any, name: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Parse the contents of a file and verify all of its checksums.

    Args:
        data: The contents, as any object that supports the buffer protocol and slicing.
        name: The name of the file in error messages.

    Returns:
        The arrays, as read-only views of `data`, and the metadata.
    """
    with translate_errors(_PARSE_ERRORS, f"{name} is damaged or truncated", "Copy it again, or train again."):
        body_offset = _HEADER_LENGTH.size + _HEADER_LENGTH.unpack_from(data)[0]
        header = json.loads(bytes(data[_HEADER_LENGTH.size : body_offset]))
        if _ENVELOPE_KEY not in header.get("__metadata__", ()):
            raise WordkinError(f"{name} is a safetensors file that wordkin did not write. Pass a file of word vectors.")
        envelope = json.loads(header.pop("__metadata__")[_ENVELOPE_KEY])
        body = np.frombuffer(data, np.uint8, offset=body_offset)
        body.flags.writeable = False
        arrays = _create_array_views(header, body)
        _verify_checksums(arrays, envelope["note"], envelope["checksum"])
        return arrays, envelope["note"]

"""The list of formats, and the selection of one from a file's contents or from its name."""

import re
from pathlib import Path
from typing import Literal, get_args
lazy import mimetypes

from wordkin.common import files
from wordkin.common.errors import WordkinError, format_list
from wordkin.common.validation import check_choice
from wordkin.embeddings.formats import binary, fasttext, gensim, native, npz, parquet, projector, table, text
from wordkin.embeddings.formats.base import VectorFormat

FORMATS = (  # in the order of detection: the most specific signatures come first
    native.FORMAT,
    parquet.FORMAT,
    npz.FORMAT,
    gensim.FORMAT,
    fasttext.FORMAT,
    projector.FORMAT,
    binary.FORMAT,
    table.FORMAT,
    text.WORD2VEC_FORMAT,
    text.GLOVE_FORMAT,
)
TEXT_FORMATS = projector.FORMAT, table.FORMAT, text.WORD2VEC_FORMAT, text.GLOVE_FORMAT

# The names of the writable formats, for type checkers and for --help. "model2vec" is a directory, not a file.
FormatName = Literal["wordkin", "word2vec", "word2vec-binary", "glove", "npz", "parquet", "projector", "model2vec"]

_WRITABLE_FORMATS_BY_NAME = {vector_format.name: vector_format for vector_format in FORMATS if vector_format.write}
_FORMATS_BY_SUFFIX = {suffix: vector_format for vector_format in FORMATS for suffix in vector_format.suffixes}
# Formats of models and data that have no media type in Python's table.
_FOREIGN_SUFFIX_PATTERN = re.compile(
    r"\.(ann|arrow|avro|ckpt|db|duckdb|faiss|feather|fifu|ftz|ggml|gguf|h5|hdf5?|index|ipc|joblib|jsonl|keras|kv|lance"
    r"|lz4|magnitude|mar|mat|mlmodel|mlpackage|msgpack|ndjson|npy|onnx|orc|ort|pb|pickle|pkl|pmml|pq|pt|pt2|pth|rda"
    r"|rdata|rds|sav|spacy|sql|sqlite3?|tflite|tfrecords?|tgz|toml|xlsb|xlsm|zarr)"
)


def detect_format(head: bytes, path: Path) -> VectorFormat | None:
    """Return the format of a file that starts with `head`, or None if it does not contain vectors."""
    for vector_format in FORMATS:
        if vector_format.detect(head, path):
            return vector_format
    return None


def _is_foreign_suffix(suffix: str) -> bool:
    """Return whether a suffix names a format that wordkin cannot write, unlike ".model" or ".v2"."""
    if suffix in _FORMATS_BY_SUFFIX:
        return False
    builtin_media_types = mimetypes.MimeTypes().types_map  # without the system's table, which varies
    return any(suffix in table for table in builtin_media_types) or bool(_FOREIGN_SUFFIX_PATTERN.fullmatch(suffix))


def get_output_format(path: Path, format_name: FormatName | None = None) -> VectorFormat:
    """Return the format named `format_name`, or by default the one for the suffix of `path`."""
    suffix = files.get_suffix(path)
    if format_name is not None:
        check_choice("format", format_name, get_args(FormatName))
        vector_format = _WRITABLE_FORMATS_BY_NAME[format_name]
    elif _is_foreign_suffix(suffix):
        raise WordkinError(
            f"Vectors cannot be written as {suffix}. Use one of the suffixes {format_list(_FORMATS_BY_SUFFIX)}."
        )
    else:
        vector_format = _FORMATS_BY_SUFFIX.get(suffix, native.FORMAT)
    if path.suffix.lower() in files.COMPRESSED_SUFFIXES and not vector_format.is_compressible:
        raise WordkinError(
            f"{path}: the {vector_format.name} format cannot be written compressed. Remove the suffix {path.suffix}."
        )
    return vector_format

"""The Parquet format, with the columns `word`, `vector` (a list of float32) and optionally `count`.

Other column names, pandas' column for each dimension, and Spark's vectors and directories of parts are also read.
"""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from wordkin.common import files, limits
from wordkin.common.errors import translate_errors
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.formats.arrow_arrays import to_arrow_array, to_arrow_strings
from wordkin.embeddings.formats.base import (
    WORD_COLUMN_NAMES,
    ReadRequest,
    VectorFile,
    VectorFormat,
    check_words_writable,
)
from wordkin.embeddings.word_vectors import WordVectors
lazy from wordkin.corpus.readers.parquet import MAGIC, get_column_chunks, read_batches

_FLOAT_SIZE = 4  # bytes
_ROW_GROUP_VALUE_COUNT = 1 << 20  # a row group is one task of a reading thread, and all that the writer buffers
_BATCH_VALUE_COUNT = 1 << 16  # values that are decoded or encoded at a time, so that they stay in the CPU cache
_READ_BUFFER_SIZE = 1 << 20  # bytes
_SPARK_VECTOR_FIELDS = {"type", "size", "indices", "values"}
_SPARK_DENSE_TYPE = 1
_DIMENSION_NAME = re.compile(r"(?P<prefix>\D*)\d+")
_PANDAS_INDEX_PREFIX = "__index_level_"


class _Layout(NamedTuple):
    word_column: str
    vector_columns: list[str]  # one column of vectors, or a column of numbers for each dimension


class _Arrays(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray | None


def _is_string_type(data_type: Any) -> bool:
    return "string" in str(data_type) and not pa.types.is_nested(data_type)


def _select_column(names: list[str], preferred_names: Iterable[str], content: str) -> str:
    preferred_name = next((name for name in preferred_names if name in names), None)
    if preferred_name is None and len(names) != 1:
        raise ValueError(f"it has {len(names)} columns that may hold the {content}")
    return preferred_name or names[0]


def _detect_layout(schema: Any) -> _Layout:
    word_names = [field.name for field in schema if field.name == "word" or _is_string_type(field.type)]
    word_column = _select_column(word_names, WORD_COLUMN_NAMES, "words")
    nested_names = [field.name for field in schema if pa.types.is_nested(field.type)]
    if nested_names:
        return _Layout(word_column, [_select_column(nested_names, ["vector"], "vectors")])
    number_names = [
        name
        for name in schema.names
        if name not in (*word_names, "count") and not name.startswith(_PANDAS_INDEX_PREFIX)
    ]
    prefixes = {match and match["prefix"] for match in map(_DIMENSION_NAME.fullmatch, number_names)}
    if len(prefixes) != 1 or None in prefixes:
        raise ValueError("it has no column of lists, and its other columns are not numbered dimensions")
    return _Layout(word_column, number_names)


def _detect_format(head: bytes, path: Path) -> bool:
    return head.startswith(MAGIC)


def _detect_format_strict(head: bytes, path: Path) -> bool:
    try:
        column_names = set(pq.read_schema(path).names)
    except pa.ArrowException, OSError:
        return False
    return column_names - {"count"} == {"word", "vector"}


def _check_no_nulls(column: Any) -> None:
    if column.null_count:
        raise ValueError("a value is null")


def _cast_column(column: Any, arrow_type: Any) -> Any:
    """Return `column` as `arrow_type`, or raise a `ValueError` if it has nulls."""
    if column.type != arrow_type:  # even a no-op cast imports Arrow's kernels, which is slower than a small file
        column = column.cast(arrow_type)
    _check_no_nulls(column)
    return column


def _convert_to_matrix(column: Any, dim: int) -> np.ndarray:
    """Return a column of lists, each of which must have `dim` numbers, as a float32 matrix."""
    if not (pa.types.is_fixed_size_list(column.type) and column.type.list_size == dim):
        column = column.cast(pa.list_(pa.float32(), dim))
    _check_no_nulls(column)
    values = column.values.slice(column.offset * dim, len(column) * dim)
    return np.from_dlpack(_cast_column(values, pa.float32())).reshape(-1, dim)


def _convert_to_lists(batch: Any) -> Any:
    """Return the vector columns in a batch as one column of lists."""
    column = batch.column(0)
    if not pa.types.is_nested(column.type):
        matrix = np.column_stack([np.from_dlpack(_cast_column(values, pa.float32())) for values in batch.columns])
        return pa.FixedSizeListArray.from_arrays(to_arrow_array(matrix), batch.num_columns)
    if pa.types.is_struct(column.type) and set(column.type.names) == _SPARK_VECTOR_FIELDS:
        if set(column.field("type").to_pylist()) != {_SPARK_DENSE_TYPE}:
            raise ValueError("a Spark vector is sparse or null")
        return column.field("values")
    return column


def _iter_vector_batches(reader: Any, columns: list[str], group_index: int, batch_row_count: int) -> Iterator[Any]:
    return map(_convert_to_lists, reader.iter_batches(batch_row_count, [group_index], columns, use_threads=False))


def _read_dim(reader: Any, columns: list[str], group_index: int) -> int:
    """Return the length of the first vector in a row group."""
    column = next(_iter_vector_batches(reader, columns, group_index, 1))
    _check_no_nulls(column)
    return len(column[0])


def _read_row_group(reader: Any, columns: list[str], group_index: int, destination: np.ndarray) -> None:
    dim = destination.shape[1]
    row_count = 0
    for column in _iter_vector_batches(reader, columns, group_index, max(1, _BATCH_VALUE_COUNT // dim)):
        destination[row_count : row_count + len(column)] = _convert_to_matrix(column, dim)
        row_count += len(column)
    if row_count != len(destination):
        raise ValueError("a row group has fewer rows than its metadata declares")


def _read_vector_columns(file: IO[bytes], columns: list[str], request: ReadRequest) -> np.ndarray:
    """Decode the row groups that contain the first `request.limit` rows, in parallel and directly into one matrix."""
    source = pa.PythonFile(file, "r")
    metadata = pq.read_metadata(file)
    open_reader = partial(
        pq.ParquetFile,
        source,
        metadata=metadata,
        pre_buffer=False,
        buffer_size=_READ_BUFFER_SIZE,
        page_checksum_verification=True,
    )
    group_sizes = np.array([metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)])
    group_starts = group_sizes.cumsum() - group_sizes
    total_row_count = int(group_sizes.sum())
    is_selected = (group_sizes > 0) & (group_starts < request.apply_limit(total_row_count))
    group_indices = np.flatnonzero(is_selected).tolist()

    dim = _read_dim(open_reader(), columns, group_indices[0])
    request.check_dim(dim)
    limits.check_decompressed_size(_FLOAT_SIZE * dim * total_row_count, source.size(), request.name)
    matrix = np.empty((group_sizes[group_indices].sum(), dim), np.float32)

    with ThreadPool(len(group_indices)) as pool:
        # All readers are opened before any thread reads, because reading locks the source but opening does not.
        readers = [open_reader() for _ in range(pool.thread_count)]

        def read_assigned_groups(thread_index: int) -> None:
            for index in group_indices[thread_index :: pool.thread_count]:
                start = group_starts[index]
                _read_row_group(readers[thread_index], columns, index, matrix[start : start + group_sizes[index]])

        pool.run_on_all_threads(read_assigned_groups)
    return matrix


def _read_words_and_counts(file: IO[bytes], word_column: str, name: str) -> tuple[list[str], np.ndarray | None]:
    has_counts = "count" in pq.read_schema(file).names
    words = []
    count_batches = []
    for batch in read_batches(file, name, [word_column, "count"] if has_counts else [word_column]):
        words += _cast_column(batch[word_column], pa.string()).to_pylist()
        if has_counts:
            count_batches.append(np.from_dlpack(_cast_column(batch["count"], pa.int64())))
    return words, np.concatenate(count_batches) if count_batches else None


def _translate_read_errors(request: ReadRequest) -> AbstractContextManager[None]:
    problem = f"{request.name}: this Parquet file cannot be read as word vectors"
    error_types = pa.ArrowException, OSError, LookupError, TypeError, ValueError, StopIteration
    return translate_errors(error_types, problem, 'Give it the columns "word" and "vector".')


def _read_arrays(stream: io.BufferedReader, request: ReadRequest) -> _Arrays:
    with _translate_read_errors(request), files.open_seekable(stream, request.name) as file:
        layout = _detect_layout(pq.read_schema(file))
        get_column_chunks(file, request.name, layout.vector_columns)  # checks their decompressed size
        words, counts = _read_words_and_counts(file, layout.word_column, request.name)
        vectors = _read_vector_columns(file, layout.vector_columns, request)
    return _Arrays(
        words[: request.limit], vectors[: request.limit], None if counts is None else counts[: request.limit]
    )


def _read_vectors(stream: io.BufferedReader, request: ReadRequest) -> VectorFile:
    return request.build_vector_file(*_read_arrays(stream, request))


def find_part_files(directory: Path) -> list[Path]:
    """Return the Parquet files of a table that Spark or Dask wrote, or of a saved Spark model, in their order."""
    return sorted(directory.glob("part*.parquet")) or sorted(directory.glob("data/part*.parquet"))


def read_part_files(paths: list[Path], request: ReadRequest) -> VectorFile:
    """Read the result of `find_part_files` as one table."""
    parts = []
    with _translate_read_errors(request):
        for path in paths:
            if pq.read_metadata(path).num_rows:  # Spark writes a file even for an empty partition
                with files.open_input(path) as stream:
                    parts.append(_read_arrays(stream, replace(request, path=path)))
        vectors = np.concatenate([part.vectors for part in parts])
    words = [word for part in parts for word in part.words]
    count_parts = [part.counts for part in parts if part.counts is not None]
    return request.build_vector_file(words, vectors, np.concatenate(count_parts) if count_parts else None)


def _write_vectors(model: WordVectors, path: Path) -> None:
    check_words_writable(model.words, path, "Parquet")
    element = pa.field("element", pa.float32(), nullable=False)  # nullable elements would take a third longer
    columns = {
        "word": to_arrow_strings(list(map(str.encode, model.words))),
        "vector": pa.FixedSizeListArray.from_arrays(to_arrow_array(model.vectors), type=pa.list_(element, model.dim)),
    }
    if model.counts is not None:
        columns["count"] = to_arrow_array(model.counts)
    schema = pa.schema([pa.field(name, column.type, nullable=False) for name, column in columns.items()])
    table = pa.Table.from_arrays(list(columns.values()), schema=schema)
    with files.write_atomically(path) as temp_path, temp_path.open("wb") as file:
        pq.write_table(
            table,
            file,
            row_group_size=max(1, _ROW_GROUP_VALUE_COUNT // model.dim),
            write_batch_size=_BATCH_VALUE_COUNT,
            data_page_size=_FLOAT_SIZE * _BATCH_VALUE_COUNT,
            use_dictionary=False,
            compression={"word": "zstd"},
            write_statistics=False,
            write_page_checksum=True,
        )


FORMAT = VectorFormat(
    name="parquet",
    suffixes=(".parquet",),
    detect=_detect_format,
    read=_read_vectors,
    write=_write_vectors,
    detect_strict=_detect_format_strict,
)

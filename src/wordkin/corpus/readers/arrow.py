"""Converting Arrow batches to records, and reading Arrow's own file and stream formats."""

import itertools
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc  # importing it takes longer than reading a small file, which rarely needs it

from wordkin.common import limits
from wordkin.common.errors import translate_errors
from wordkin.corpus.readers.columns import is_common_text_name
from wordkin.corpus.readers.decoding import clear_binary_values
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, Record, SourceLocation, Table

MAX_BATCH_ROWS = 1024
_FILE_MAGIC = b"ARROW1\0\0"  # Feather 2 is the same format
_STREAM_MAGIC = b"\xff\xff\xff\xff"
_STREAM_HEADER_SIZE = 8  # the magic, and the length of the schema as a little-endian int32

type BatchReader = Callable[[Collection[str]], Iterable[pa.RecordBatch]]  # reads the specified top-level columns


def is_arrow(head: bytes) -> bool:
    is_stream = head.startswith(_STREAM_MAGIC) and head[_STREAM_HEADER_SIZE - 1 : _STREAM_HEADER_SIZE] == b"\0"
    return is_stream or head.startswith(_FILE_MAGIC)


def _is_text_type(data_type: pa.DataType) -> bool:
    if pa.types.is_dictionary(data_type):
        data_type = data_type.value_type
    return "string" in str(data_type) or "binary" in str(data_type)


def compute_decoded_size(array: pa.Array) -> int:
    """Return the size of an array in bytes after its dictionary-encoded values have been expanded."""
    if pa.types.is_dictionary(array.type) and _is_text_type(array.type):
        value_sizes = pc.binary_length(array.dictionary).take(array.indices)
        return int(pc.sum(value_sizes).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(compute_decoded_size, array.flatten()))
    if hasattr(array, "values"):  # a list or a map
        return compute_decoded_size(array.values)
    return int(array.nbytes)


def _array_to_list(array: pa.Array) -> list[Any]:
    """Convert an array to Python values, with timestamps and floats as strings.

    Python's `datetime` has no nanoseconds, and its `float` would turn the float32 value 4.1 into 4.0999999.
    """
    if pa.types.is_struct(array.type):
        field_names = [field.name for field in array.type]
        field_values = map(_array_to_list, array.flatten())
        return [dict(zip(field_names, row, strict=True)) for row in zip(*field_values, strict=True)]
    if pa.types.is_temporal(array.type) or pa.types.is_floating(array.type):
        return [None if value == "nan" else value for value in array.cast(pa.string()).to_pylist()]
    values = list(array.to_pylist())
    return clear_binary_values(values) if "binary" in str(array.type) else values


def translate_arrow_errors(name: str, format_name: str) -> AbstractContextManager[None]:
    error_types = (pa.ArrowException, OSError, ValueError, OverflowError)
    return translate_errors(error_types, f"{name} is not a readable {format_name} file", "Copy or export it again.")


def build_columnar_table(name: str, format_name: str, schema: pa.Schema, read_batches: BatchReader) -> Table:
    """Return a table whose records are only a sample, and whose `read_columns` reads the entire file."""
    location = SourceLocation(name, "row")

    def iter_records(columns: Collection[str]) -> Iterator[Record]:
        row_numbers = itertools.count(1)
        with translate_arrow_errors(name, format_name):
            for batch in read_batches(columns):
                column_names = batch.schema.names
                for row in zip(*map(_array_to_list, batch.columns), strict=True):
                    yield Record(location, next(row_numbers), dict(zip(column_names, row, strict=True)))

    def iter_sample() -> Iterator[Record]:
        """Yield the first records, with None in each column whose type and name both rule out text."""
        empty_cells = dict.fromkeys(schema.names)
        sampled_columns = [
            field.name
            for field in schema
            if _is_text_type(field.type) or field.type.num_fields or is_common_text_name(field.name)
        ]
        records = iter_records(sampled_columns or schema.names[:1])
        for _, row_number, cells in itertools.islice(records, SCHEMA_SAMPLE_SIZE):
            assert isinstance(cells, dict)
            yield Record(location, row_number, empty_cells | cells)

    return Table(location, iter_sample(), schema_key=location, read_columns=iter_records)


def _open_batches(file: IO[bytes]) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    file.seek(0)
    is_stream = file.read(len(_STREAM_MAGIC)) == _STREAM_MAGIC
    file.seek(0)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if is_stream:
        stream_reader = pa.ipc.open_stream(file, options=options)
        return stream_reader.schema, stream_reader
    reader = pa.ipc.open_file(file, options=options)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def read_arrow_table(file: IO[bytes], name: str) -> Table:
    """Return the table in an Arrow or Feather file, or in an Arrow stream such as a saved Hugging Face data set."""
    file_size = file.seek(0, os.SEEK_END)
    with translate_arrow_errors(name, "Arrow"):
        schema, _ = _open_batches(file)

    def read_batches(columns: Collection[str]) -> Iterator[pa.RecordBatch]:
        decoded_size = 0
        for full_batch in _open_batches(file)[1]:
            batch = full_batch.select(list(columns))
            batch.validate(full=True)  # Arrow trusts the offsets in a file, so a corrupt one would crash the process
            decoded_size += sum(map(compute_decoded_size, batch.columns))
            limits.check_decompressed_size(decoded_size, file_size, name)
            for start in range(0, batch.num_rows, MAX_BATCH_ROWS):
                yield batch.slice(start, MAX_BATCH_ROWS)

    return build_columnar_table(name, "Arrow", schema, read_batches)

"""Reading selected columns of a Parquet file, within the limit on decompressed size."""

import dataclasses
import io
import os
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import IO

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from wordkin.common import limits
from wordkin.corpus.readers.arrow import (
    MAX_BATCH_ROWS,
    build_columnar_table,
    compute_decoded_size,
    translate_arrow_errors,
)
from wordkin.corpus.readers.records import Record, Table

MAGIC = b"PAR1\x15"
_MIN_BATCH_BUDGET = 50_000_000  # bytes that a batch may occupy, however small the file is
_READ_BUFFER_SIZE = 1 << 20  # bytes
_ROW_OVERHEAD = 100  # bytes that even an empty row occupies in Python
_VALUE_OVERHEAD = 8  # bytes that even an empty value occupies in Python


def _get_file_size(file: IO[bytes]) -> int:
    return file.seek(0, os.SEEK_END)


class _EmptyFileStub(io.BytesIO):
    """A file without content that reports `size` when Arrow seeks to its end."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def tell(self) -> int:
        return self._size


def _validate_chunk_metadata(metadata: pq.FileMetaData, file_size: int) -> None:
    """Raise an error if the footer describes a corrupt column chunk.

    As of PyArrow 27, `RowGroupMetaData.column` aborts the process on such a chunk, because it does not catch the C++
    exception. Planning a buffered read inspects the same metadata and raises properly. This function therefore plans
    a read of all chunks from a closed stub, which then fails before it reads any data.
    """
    with _EmptyFileStub(file_size) as stub:
        reader = pq.ParquetFile(stub, metadata=metadata, pre_buffer=True)
    try:
        reader.read(use_threads=False)
    except ValueError as error:
        if "closed" not in str(error):
            raise


def get_column_chunks(file: IO[bytes], name: str, columns: Collection[str]) -> list[pq.ColumnChunkMetaData]:
    """Return the metadata of each chunk of the top-level `columns`.

    Raises:
        WordkinError: If the declared size of those chunks exceeds the limit on decompressed size.
    """
    metadata = pq.read_metadata(file)
    file_size = _get_file_size(file)
    _validate_chunk_metadata(metadata, file_size)
    prefixes = tuple(f"{column}." for column in columns)
    chunks = []
    for group_index in range(metadata.num_row_groups):
        row_group = metadata.row_group(group_index)
        for column_index in range(row_group.num_columns):
            chunk = row_group.column(column_index)
            if f"{chunk.path_in_schema}.".startswith(prefixes):
                chunks.append(chunk)
    declared_size = sum(chunk.total_uncompressed_size + _VALUE_OVERHEAD * chunk.num_values for chunk in chunks)
    limits.check_decompressed_size(declared_size + _ROW_OVERHEAD * metadata.num_rows, file_size, name)
    return chunks


def read_batches(file: IO[bytes], name: str, columns: Collection[str]) -> Iterator[pa.RecordBatch]:
    """Yield batches of the top-level `columns`. The caller translates Arrow's exceptions.

    Raises:
        WordkinError: If the batches exceed the limit on decompressed size.
    """
    chunks = get_column_chunks(file, name, columns)
    metadata = pq.read_metadata(file)
    file_size = _get_file_size(file)

    # A dictionary can repeat a value as large as its chunk in every row, so the budget limits the rows per batch.
    max_chunk_size = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
    batch_budget = max(_MIN_BATCH_BUDGET, limits.MAX_COMPRESSION_RATIO * file_size)
    batch_rows = max(1, min(MAX_BATCH_ROWS, batch_budget // (max_chunk_size + 1)))

    # A list can repeat such a value within a single row, so lists stay dictionary-encoded until they are measured.
    repeated_paths = {leaf.path for leaf in metadata.schema if leaf.max_repetition_level}
    dictionary_paths = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    reader = pq.ParquetFile(
        file,
        metadata=metadata,
        read_dictionary=sorted(repeated_paths & dictionary_paths),
        pre_buffer=False,
        buffer_size=_READ_BUFFER_SIZE,
        page_checksum_verification=True,
    )
    decoded_size = 0
    for group_index in range(metadata.num_row_groups):
        for batch in reader.iter_batches(batch_rows, [group_index], list(columns), use_threads=False):
            decoded_size += sum(map(compute_decoded_size, batch.columns))
            limits.check_decompressed_size(decoded_size, file_size, name)
            yield batch


def read_parquet_table(file: IO[bytes], name: str) -> Table:
    """Return a table whose records are only a sample, and whose `read_columns` reads the entire file."""
    with translate_arrow_errors(name, "Parquet"):
        schema = pq.read_schema(file)
    table = build_columnar_table(name, "Parquet", schema, partial(read_batches, file, name))

    def read_columns(columns: Collection[str]) -> Iterable[Record]:
        is_small_file = limits.get_decompressed_size_limit(_get_file_size(file)) == limits.MAX_DECOMPRESSED_SIZE
        if is_small_file:
            # Check the size of all batches first, which is much faster than tokenizing up to the limit.
            with translate_arrow_errors(name, "Parquet"):
                for _ in read_batches(file, name, columns):
                    pass
        assert table.read_columns
        return table.read_columns(columns)

    return dataclasses.replace(table, read_columns=read_columns)

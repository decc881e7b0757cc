"""What the other files and the path of a table in a directory imply: its text column and its partition columns."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any
lazy from urllib.parse import unquote

from wordkin.common.errors import WordkinError, format_option
from wordkin.corpus.readers.columns import (
    Column,
    MissingColumnError,
    TableSchema,
    is_common_text_name,
    normalize_column_name,
)
from wordkin.corpus.readers.records import MalformedRecord, Record, Table
from wordkin.corpus.readers.statistics import ReadStatistics

_PARTITION = re.compile(r"(?<![^/\\])(\w[^/\\=]*)=([^/\\]*)(?=[/\\])")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def select_table_columns(table: Table, schema: TableSchema, statistics: ReadStatistics) -> list[Column]:
    """Return the columns that hold the text or the ids of `table`, or an empty list if it is to be skipped.

    Raises:
        WordkinError: If a required table lacks them, or the tables of a directory disagree about them.
    """
    config = statistics.config
    fields = table.fields or config.field
    try:
        columns = schema.select_columns(fields, config.ids)
    except MissingColumnError:
        if table.in_directory and not fields:  # a small shard may have only short texts in the others' text column
            return [column for column in schema.columns if column.name in statistics.inferred_sources][:1]
        has_other_text = any(is_common_text_name(column.name) for column in schema.find_text_candidates())
        if table.is_optional or (table.in_directory and not has_other_text):
            return []
        raise
    if table.in_directory and not config.field and not config.ids:
        _check_same_text_column(columns[0].name, schema.source_name, statistics)
    return columns


def _check_same_text_column(column_name: str, source_name: str, statistics: ReadStatistics) -> None:
    """Raise `WordkinError` if another table had a different text column, so that one of them may be metadata."""
    for other_name, other_source in statistics.inferred_sources.items():
        are_common_names = is_common_text_name(column_name) and is_common_text_name(other_name)
        if not are_common_names and normalize_column_name(column_name) != normalize_column_name(other_name):
            raise WordkinError(
                f"{other_source} has its text in {other_name!r}, but {source_name} in {column_name!r}. "
                f"Select one column with {format_option('field')}, or pass the files instead of their directory."
            )
    statistics.inferred_sources.setdefault(column_name, source_name)


def add_partition_columns(table: Table) -> Table:
    """Return `table` with a column for each directory such as "lang=en" in its path, as Spark and Arrow write."""
    if "=" not in table.location.file:
        return table
    partitions = {
        unquote(key): None if value == _NULL_PARTITION else unquote(value)
        for key, value in _PARTITION.findall(table.location.file)
    }
    if not partitions:
        return table
    stored_partitions: set[str] = set()  # some writers keep these columns in the files too

    def extend_records(records: Iterable[Record]) -> Iterator[Record]:
        for location, position, cells in records:
            if not isinstance(cells, MalformedRecord):
                stored_partitions.update(partitions.keys() & cells.keys())
                cells = {**partitions, **cells}
            yield Record(location, position, cells)

    def read_columns(columns: Collection[Any]) -> Iterator[Record]:
        assert table.read_columns
        stored_columns = [column for column in columns if column not in partitions or column in stored_partitions]
        return extend_records(table.read_columns(stored_columns))

    return dataclasses.replace(
        table, records=extend_records(table.records), read_columns=read_columns if table.read_columns else None
    )

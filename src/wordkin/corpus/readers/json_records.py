"""Interpreting the values of a JSON file as records: objects, texts, token lists, rows or a serialized data frame."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from wordkin.common import files
from wordkin.corpus.readers.cells import extract_list_items
from wordkin.corpus.readers.decoding import DecodedStream
from wordkin.corpus.readers.json_values import NumberedValue, iter_json_values
from wordkin.corpus.readers.records import Cells, MalformedRecord, Record, SourceLocation, Table

# Small files that each hold one object form one table, even if their keys differ. The size is limited because the
# sample of that table keeps up to a thousand files in memory.
_SINGLE_OBJECT_SCHEMA_KEY = "one object per file"
_MAX_SINGLE_OBJECT_LENGTH = files.SNIFF_SIZE // 4  # characters


def read_json_table(text: DecodedStream, name: str, ids: bool) -> Table:
    """Return the records of a JSON file. With `ids`, a list is a sequence of ids rather than a row or a column."""
    location = SourceLocation(name)
    values = iter_json_values(text, location)
    first_values = list(itertools.islice(values, 2))
    first_value = next((value for _, value in first_values if value is not None), "")
    if len(first_values) != 1 or not isinstance(first_value, dict):
        records = _values_to_records(itertools.chain(first_values, values), first_value, location, ids)
        return Table.from_records(location, records)

    line_number, _ = first_values[0]
    frame_rows = _extract_frame_rows(first_value, ids)
    if frame_rows is not None:
        return Table(location, [Record(location, line_number, row) for row in frame_rows], location)
    schema_key = _SINGLE_OBJECT_SCHEMA_KEY if len(text.head) < _MAX_SINGLE_OBJECT_LENGTH else location
    return Table(location, [Record(location, line_number, first_value)], schema_key)


def _has_list_of_records(mapping: dict[str, Any]) -> bool:
    return any(isinstance(value, list) and value and isinstance(value[0], dict) for value in mapping.values())


def _extract_frame_rows(root: dict[str, Any], ids: bool) -> list[Cells] | None:
    """Return the rows of a data frame that is serialized as one object, or None for any other object."""
    if isinstance(root.get("columns"), list) and isinstance(root.get("data"), list):  # pandas' orient="split"
        column_names = [str(name) for name in root["columns"]]
        return [dict(zip(column_names, row, strict=False)) for row in root["data"] if isinstance(row, list)]
    values = list(root.values())
    if not values:
        return None
    first = values[0]

    if all(isinstance(value, dict) for value in values):
        if first and all(str(key).isdigit() for key in first):  # orient="columns"
            return [{name: column.get(key) for name, column in root.items()} for key in first]
        if len(values) > 1 and first.keys() & values[1].keys() and not _has_list_of_records(first):  # orient="index"
            return values

    has_equal_length_lists = all(isinstance(value, list) and len(value) == len(first) for value in values)
    if not has_equal_length_lists or _has_list_of_records(root):
        return None
    if ids and not any(extract_list_items(cell) for column in values for cell in column):
        return None  # each list is a sequence of ids, not a column
    return [dict(zip(root, row, strict=True)) for row in zip(*values, strict=True)]


def _is_token_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and " " not in item for item in value)


def _values_to_records(
    values: Iterable[NumberedValue], first_value: Any, location: SourceLocation, ids: bool
) -> Iterator[Record]:
    """Yield a record for each value. `first_value` decides whether lists are documents or rows of unnamed cells."""
    is_first_list = isinstance(first_value, list)
    are_documents = isinstance(first_value, str) or _is_token_list(first_value) or (ids and is_first_list)
    for line_number, value in values:
        cells: Cells | MalformedRecord
        if isinstance(value, (dict, MalformedRecord)):
            cells = value
        elif value is None:
            cells = {}
        elif are_documents:
            cells = {"text": value}
        elif is_first_list and isinstance(value, list):
            cells = {str(number): cell for number, cell in enumerate(value, 1)}
        else:
            cells = MalformedRecord("it is not a JSON object")
        yield Record(location, line_number, cells)

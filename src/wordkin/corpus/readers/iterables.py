"""Reading in-memory sources: iterables of texts, token lists or records, and data frames."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.common.validation import is_missing
from wordkin.corpus.readers.cells import cell_to_text, detect_id_separator, is_list, parse_ids
from wordkin.corpus.readers.records import (
    SCHEMA_SAMPLE_SIZE,
    Cells,
    Document,
    MalformedRecord,
    Record,
    SourceLocation,
    Table,
)
from wordkin.corpus.readers.statistics import ReadStatistics
lazy from wordkin.corpus.readers.documents import iter_table_documents

IN_MEMORY_LOCATION = SourceLocation("the corpus", "item")


def _get_frame_records(frame: Any) -> Iterable[Any] | None:
    """Return the records of a data frame, which would otherwise iterate over its columns, or None for other types."""
    if hasattr(frame, "itertuples"):  # pandas
        column_names = list(frame.columns)
        rows = frame.itertuples(index=False, name=None)
        return (dict(zip(column_names, row, strict=True)) for row in rows)
    if hasattr(frame, "iter_rows"):  # Polars
        return frame.iter_rows(named=True)
    if hasattr(frame, "to_pylist") and hasattr(frame, "schema"):  # Arrow
        return frame.to_pylist()
    return None


def iter_items(source: Any) -> Iterator[Any]:
    """Yield the items of a source. A data frame, or an iterable of data frames, yields its records."""
    if hasattr(source, "collect_batches"):  # a Polars LazyFrame
        source = source.collect_batches()
    elif hasattr(source, "to_batches"):  # an Arrow table or dataset
        source = source.to_batches()
    elif _get_frame_records(source) is not None:
        source = [source]
    elif hasattr(source, "to_pylist"):  # an Arrow array
        source = source.to_pylist()
    is_iterable = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    if not is_iterable or isinstance(source, Mapping | bytes):
        raise WordkinError(
            f"A value of type {type(source).__name__} is not a corpus. Pass a path, or an iterable of texts, token "
            "lists or records. For a dict or a dataset with splits, pass one of its values."
        )
    for item in source:
        records = None if isinstance(item, str | list | dict) else _get_frame_records(item)
        if records is None:
            yield item
        else:
            yield from records


def is_blank(item: Any) -> bool:
    """Return whether `item` is a missing value, or a string of only whitespace."""
    if isinstance(item, str):
        return not item or item.isspace()
    return is_missing(item)


def _item_to_cells(item: Any) -> Cells | MalformedRecord:
    if isinstance(item, Mapping):
        return item
    return {} if is_blank(item) else MalformedRecord("it is not a record, although the first item is")


def iter_item_documents(source: Any, statistics: ReadStatistics) -> Iterator[Document]:
    """Return an iterator over the documents of a source. The first non-blank item decides whether it is a table."""
    if statistics.config.boundary == "file":
        raise WordkinError(
            f"{format_option('boundary', 'file')} requires files, and this corpus has none. Remove the option."
        )
    remaining = iter_items(source)
    consumed = []
    for item in remaining:
        consumed.append(item)
        if not is_blank(item):
            break
    numbered_items = enumerate(itertools.chain(consumed, remaining), 1)
    if consumed and isinstance(consumed[-1], Mapping):
        records = (Record(IN_MEMORY_LOCATION, position, _item_to_cells(item)) for position, item in numbered_items)
        table = Table(IN_MEMORY_LOCATION, records, schema_key=IN_MEMORY_LOCATION)
        return iter_table_documents([table], statistics)
    statistics.check_no_where(IN_MEMORY_LOCATION.name)
    if statistics.config.ids:
        return iter_sequence_documents(numbered_items, statistics)
    return _iter_text_documents(numbered_items, statistics)


def iter_sequence_documents(
    numbered_items: Iterator[tuple[int, Any]], statistics: ReadStatistics
) -> Iterator[Document]:
    """Yield a document of ids for each pair of a one-based position and a sequence."""
    sample = list(itertools.islice(numbered_items, 1))
    if not sample:
        return
    _, first_item = sample[0]
    if not is_list(first_item):  # lists are never buffered, because a generator may reuse one list object
        sample += itertools.islice(numbered_items, SCHEMA_SAMPLE_SIZE)
    separator = detect_id_separator((item for _, item in sample), statistics.config)
    for position, item in itertools.chain(sample, numbered_items):
        try:
            ids = parse_ids(item, separator)
        except WordkinError as error:
            statistics.handle_malformed(IN_MEMORY_LOCATION.format_position(position), str(error))
            continue
        if ids:
            yield Document(ids, IN_MEMORY_LOCATION.file, position - 1, {})


def _iter_text_documents(numbered_items: Iterable[tuple[int, Any]], statistics: ReadStatistics) -> Iterator[Document]:
    for position, item in numbered_items:
        if is_blank(item):
            statistics.empty_count += 1
            continue
        if isinstance(item, str | list):
            content = item
        elif isinstance(item, int | float):  # a spreadsheet cell that holds only a number
            content = cell_to_text(item)
        elif is_list(item):
            content = list(item)
        else:
            cause = f"{format_value(item)} is neither text nor a list of tokens"
            statistics.handle_malformed(IN_MEMORY_LOCATION.format_position(position), cause)
            continue
        yield Document(content, IN_MEMORY_LOCATION.file, position - 1, {})

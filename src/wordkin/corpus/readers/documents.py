"""Extracting documents from tables: the text columns of the records that satisfy `where`."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from wordkin.common.errors import WordkinError, format_list, format_option, format_value
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.cells import (
    cell_to_text,
    detect_id_separator,
    extract_document_text,
    extract_list_items,
    is_missing_text,
    parse_event_ids,
    parse_ids,
)
from wordkin.corpus.readers.columns import Column, KeyPath, TableSchema, explode_record
from wordkin.corpus.readers.conditions import Condition
from wordkin.corpus.readers.dates import DateParser
from wordkin.corpus.readers.decoding import describe_invalid_byte
from wordkin.corpus.readers.directory_tables import select_table_columns
from wordkin.corpus.readers.events import GROUP_KEY, ORDER_KEY, Event, encode_group_key, sort_event_ids
from wordkin.corpus.readers.records import (
    SCHEMA_SAMPLE_SIZE,
    Cells,
    Document,
    MalformedRecord,
    Record,
    Table,
    sample_records,
)
from wordkin.corpus.readers.statistics import ReadStatistics

_DIGIT = re.compile(r"\d")

type _CellParser = Callable[[Any], str | list[str]]  # converts a cell to text or to tokens


class _Extractor(NamedTuple):
    column: Column
    parse_cell: _CellParser


class _Filter(NamedTuple):
    column: Column
    condition: Condition


class _FlatRecord(NamedTuple):
    """A record, or one item of its nested lists."""

    record: Record
    number: int  # see `Document.number`
    cells: Cells


class _EventColumns(NamedTuple):
    groups: list[Column]  # empty if each nested list is a sequence
    order: Column | None


def iter_table_documents(
    tables: Iterable[Table], statistics: ReadStatistics, all_columns: bool = False
) -> Iterator[Document]:
    """Yield the documents of one or more tables, which are treated as a single table.

    With `group_by`, each document is one event, for `group_events`.

    Args:
        tables: Consecutive tables with equal schema keys.
        statistics: The configuration and the counters of this pass over the source.
        all_columns: Whether `Document.cells` must be complete. Otherwise a columnar format reads only the text columns
            and the columns that the options name.
    """
    config = statistics.config
    conditions = [Condition(expression) for expression in config.where]
    remaining_tables = iter(tables)
    first_table = next(remaining_tables)
    table_names = [first_table.location.name]

    def iter_all_records() -> Iterator[Record]:
        yield from first_table.records
        for table in remaining_tables:
            table_names.append(table.location.name)
            yield from table.records

    # Advancing to the next table closes the current file, which `read_columns` still needs.
    sample, records = sample_records(first_table.records if first_table.read_columns else iter_all_records())
    if not sample:
        _report_malformed_records(records, statistics)
        return

    schema = TableSchema(sample, first_table.location.name)
    text_columns = select_table_columns(first_table, schema, statistics)
    if not text_columns:
        table_names.extend(table.location.name for table in remaining_tables)
        for name in table_names:
            statistics.skip_file(name, "for lack of a text column")
        return

    filters = []
    for condition in conditions:
        column = schema.find_column(condition.column, format_option("where"), relative_to=text_columns[0])
        filters.append(_Filter(column, condition))
    _report_text_columns(text_columns, schema, statistics)
    event_columns = _select_event_columns(text_columns[0], schema, sample, config)
    extractors = []
    for column in text_columns:
        parser = parse_event_ids if event_columns else _select_cell_parser(column, sample, schema, statistics)
        extractors.append(_Extractor(column, parser))
    if first_table.read_columns:
        required_columns = text_columns + [column for column, _ in filters]
        if event_columns:
            required_columns += filter(None, [*event_columns.groups, event_columns.order])
        top_level_keys = dict.fromkeys(
            column.key_path[0] for column in (schema.columns if all_columns else required_columns)
        )
        records = iter(first_table.read_columns(top_level_keys))

    has_nested_sequences = bool(event_columns and not event_columns.groups)
    flat_records = _flatten_records(records, text_columns[0].list_paths, has_nested_sequences, statistics)
    for column, condition in filters:  # before any filter, which may exclude the dates that decide the format
        if condition.has_date_operand:
            flat_records = _scan_dates(flat_records, column, condition.date_parser)
    for column, condition in filters:
        flat_records = _filter_records(flat_records, column, condition, statistics)
    if not event_columns:
        yield from _extract_documents(flat_records, extractors, statistics)
    elif event_columns.groups:
        yield from _extract_events(flat_records, extractors, event_columns, statistics)
    else:
        yield from _extract_nested_sequences(flat_records, extractors, event_columns, statistics)


def _report_malformed_records(records: Iterable[Record], statistics: ReadStatistics) -> None:
    """Consume a table whose sample has no well-formed record, so that no text column can be inferred."""
    for record in records:
        if not isinstance(record.cells, MalformedRecord):
            raise WordkinError(
                f"{record.location.name}: its first {SCHEMA_SAMPLE_SIZE:,} records are all malformed. Check its format."
            )
        statistics.handle_malformed(record.format_position(), record.cells.cause)


def _report_text_columns(text_columns: Sequence[Column], schema: TableSchema, statistics: ReadStatistics) -> None:
    names = [column.name for column in text_columns]
    statistics.fields += [name for name in names if name not in statistics.fields]
    ids = statistics.config.ids
    if ids and len(schema.columns) <= 1:
        return
    subject = "the ids are" if ids else "the text is"
    formatted_names = format_list(names)
    statistics.log_once(formatted_names, f"{schema.source_name}: {subject} in {formatted_names}.")


def _parse_tokens_or_text(cell: Any) -> str | list[str]:
    items = extract_list_items(cell)
    if items is None:
        return extract_document_text(cell)
    return [item for item in items if isinstance(item, str) and item]


def _get_sample_cells(column: Column, sample: Sequence[Cells]) -> list[Any]:
    return [column.get_cell(cells) for record in sample for cells in explode_record(record, column.list_paths)]


def _has_sequence_cells(column: Column, sample: Sequence[Cells], config: CorpusConfig) -> bool:
    """Return whether most cells are lists, or lines of ids with digits, unlike a single id such as "whole milk"."""
    if column.has_lists:
        return True
    texts = [cell_to_text(cell) for cell in _get_sample_cells(column, sample)]
    separator = detect_id_separator(texts, config)
    lines = (text.split(separator) for text in texts)
    sequence_count = sum(len(ids) > 1 and all(map(_DIGIT.search, ids)) for ids in lines)
    return sequence_count > len(texts) / 2


def _select_event_columns(
    id_column: Column, schema: TableSchema, sample: Sequence[Cells], config: CorpusConfig
) -> _EventColumns | None:
    """Return the columns that arrange events into sequences, or None if each cell is an entire document."""
    has_nested_events = config.ids and id_column.list_paths and not _has_sequence_cells(id_column, sample, config)
    if not config.group_by and not has_nested_events:
        if config.order_by:
            raise WordkinError(
                f"{format_option('order_by')} sorts the events within each sequence. "
                f"Name the column that identifies a sequence with {format_option('group_by')}."
            )
        return None
    groups = [schema.find_column(name, format_option("group_by"), id_column) for name in config.group_by]
    order = schema.find_column(config.order_by, format_option("order_by"), id_column) if config.order_by else None
    return _EventColumns(groups, order)


def _select_cell_parser(
    column: Column, sample: Sequence[Cells], schema: TableSchema, statistics: ReadStatistics
) -> _CellParser:
    source_name = schema.source_name
    if statistics.config.ids:
        return partial(parse_ids, separator=detect_id_separator(_get_sample_cells(column, sample), statistics.config))
    if not column.has_identifier_lists:
        return extract_document_text
    ids_option = format_option("ids", True)
    if column.item_counts["number"]:
        raise WordkinError(
            f"{source_name}: the lists in {column.name!r} contain numbers. For sequences of ids, pass {ids_option}."
        )
    statistics.log_once(
        "tokens", f"{source_name}: the items of its lists are not tokenized. If they are ids, pass {ids_option}."
    )
    return _parse_tokens_or_text


def _flatten_records(
    records: Iterable[Record], list_paths: Sequence[KeyPath], has_nested_sequences: bool, statistics: ReadStatistics
) -> Iterator[_FlatRecord]:
    """Number the records, or the items of their lists at `list_paths`, and report malformed records.

    With `has_nested_sequences`, the items of each innermost list form one document, and so share one number.
    """
    record_numbers = statistics.record_numbers
    for record in records:
        if isinstance(record.cells, MalformedRecord):
            next(record_numbers)
            statistics.handle_malformed(record.format_position(), record.cells.cause)
        elif not list_paths:
            yield _FlatRecord(record, next(record_numbers), record.cells)
        else:
            for parent_cells in explode_record(record.cells, list_paths[:-1]):
                numbers = itertools.repeat(next(record_numbers)) if has_nested_sequences else record_numbers
                for cells in explode_record(parent_cells, list_paths[-1:]):
                    yield _FlatRecord(record, next(numbers), cells)


def _filter_records(
    records: Iterable[_FlatRecord], column: Column, condition: Condition, statistics: ReadStatistics
) -> Iterator[_FlatRecord]:
    for record in records:
        try:
            is_match = condition.matches(column.get_cell(record.cells))
        except WordkinError as error:
            raise WordkinError(f"{record.record.format_position()}: {error}") from None
        if is_match:
            yield record
        else:
            statistics.unmatched_count += 1
    if number_format := condition.date_parser.number_format:
        statistics.log_once(f"dates in {column.name}", f"Compared {format_value(column.name)} as {number_format}.")


def _scan_dates(records: Iterable[_FlatRecord], column: Column, date_parser: DateParser) -> Iterator[_FlatRecord]:
    return date_parser.scan(records, lambda record: column.get_cell(record.cells))


def _parse_and_validate(parse_cell: _CellParser, cell: Any) -> str | list[str] | MalformedRecord:
    """Return the text or the tokens of a cell. A cell that holds only whitespace is empty."""
    try:
        content = parse_cell(cell)
    except WordkinError as error:
        return MalformedRecord(str(error))
    text = content if isinstance(content, str) else "".join(content)
    if cause := describe_invalid_byte(text):
        return MalformedRecord(cause)
    return "" if text.isspace() else content


def _extract_documents(
    records: Iterable[_FlatRecord], extractors: Sequence[_Extractor], statistics: ReadStatistics
) -> Iterator[Document]:
    for record, record_number, cells in records:
        is_empty = True
        for column, parse_cell in extractors:
            content = _parse_and_validate(parse_cell, column.get_cell(cells))
            if isinstance(content, MalformedRecord):
                is_empty = False
                statistics.handle_malformed(record.format_position(), content.cause)
            elif content:
                is_empty = False
                yield Document(content, record.location.file, record_number, cells)
        if is_empty:
            statistics.empty_count += 1


def _read_key_cell(column: Column, cells: Cells) -> str:
    """Return the text of a cell that groups or orders an event.

    Raises:
        WordkinError: If it is missing or undecodable. The message is the cause of a malformed record.
    """
    text = cell_to_text(column.get_cell(cells)).strip()
    if is_missing_text(text):
        raise WordkinError(f"it has no value in {format_value(column.name)}")
    if cause := describe_invalid_byte(text):
        raise WordkinError(cause)
    return text


def _extract_events(
    records: Iterable[_FlatRecord], extractors: Sequence[_Extractor], columns: _EventColumns, statistics: ReadStatistics
) -> Iterator[Document]:
    """Yield a document for each event, whose cells are `GROUP_KEY` and `ORDER_KEY`."""
    for record in records:
        for ids, file, record_number, cells in _extract_documents([record], extractors, statistics):
            try:
                group_key = encode_group_key([_read_key_cell(column, cells) for column in columns.groups])
                order_cell = _read_key_cell(columns.order, cells) if columns.order else ""
            except WordkinError as error:
                statistics.handle_malformed(record.record.format_position(), str(error))
                continue
            yield Document(ids, file, record_number, {GROUP_KEY: group_key, ORDER_KEY: order_cell})


def _extract_nested_sequences(
    records: Iterable[_FlatRecord], extractors: Sequence[_Extractor], columns: _EventColumns, statistics: ReadStatistics
) -> Iterator[Document]:
    """Yield a sequence for each list of events. It has the cells of its first event."""
    date_parser = DateParser()
    if columns.order:
        records = _scan_dates(records, columns.order, date_parser)
    for _, group in itertools.groupby(records, lambda record: record.number):
        list_records = list(group)
        documents = _extract_events(list_records, extractors, columns, statistics)
        events = [Event(document.cells[ORDER_KEY], event_id) for document in documents for event_id in document.text]
        ids = sort_event_ids(events, date_parser) if columns.order else [event.id for event in events]
        if ids:
            first = list_records[0]
            yield Document(ids, first.record.location.file, first.number, first.cells)

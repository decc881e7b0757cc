"""Building sequences of ids from a log with one record for each event, for the `group_by` and `order_by` options."""

import itertools
import json
import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple
lazy import sqlite3

from wordkin.common.errors import WordkinError, format_option, format_value, translate_errors
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.cells import parse_number_candidates
from wordkin.corpus.readers.dates import DateParser, make_day_order_error
from wordkin.corpus.readers.records import Document, LineChunk
from wordkin.corpus.token_index import TokenIndex

MAX_SEQUENCE_EVENTS = 1_000_000  # a sequence is sorted in memory, at about 500 bytes for each event

# The `cells` of an event's `Document` have only these two keys.
GROUP_KEY = "group"
ORDER_KEY = "order"

_CREATE_TABLE = "CREATE TABLE events (group_key, order_cell, id, record_number, file_index)"
_INSERT_EVENT = "INSERT INTO events VALUES (?, ?, ?, ?, ?)"
# Sequences are in the order of their first records. SQLite sorts in temporary files.
_SELECT_EVENTS = "SELECT * FROM events ORDER BY min(rowid) OVER (PARTITION BY group_key), rowid"


class Event(NamedTuple):
    """One id, with the cell of the `order_by` column."""

    order_cell: str
    id: str


def check_event_options(config: CorpusConfig) -> None:
    """Raise `WordkinError` if `group_by` or `order_by` is set without the options that it depends on."""
    if (config.group_by or config.order_by) and not (config.ids and config.field):
        option = format_option("group_by" if config.group_by else "order_by")
        raise WordkinError(
            f"{option} builds sequences of ids from a log of events. "
            f"Also pass {format_option('ids', True)}, and name the column of ids with {format_option('field')}."
        )


def make_no_columns_error(source_name: str) -> WordkinError:
    return WordkinError(
        f"{source_name} has no columns for {format_option('group_by')} or {format_option('order_by')}. "
        "Pass a table, a data frame or JSON records."
    )


def _parse_sort_keys(cell: str, date_parser: DateParser) -> Sequence[Decimal | datetime]:
    """Return each number or time that `cell` may denote. A time without a zone is taken as UTC."""
    if cell.isdecimal():  # the most common case, which is ten times as fast
        return [Decimal(cell)]
    numbers = parse_number_candidates(cell)
    if len(numbers) == 1:
        return list(numbers)
    dates = date_parser.parse_candidates(cell)
    if not dates:
        raise WordkinError(
            f"{format_option('order_by')} cannot sort by the value {format_value(cell)}. "
            "Format the column as plain numbers, or as dates such as 2024-01-31 10:00."
        )
    return [date if date.tzinfo else date.replace(tzinfo=UTC) for date in dates]


def sort_event_ids(events: Sequence[Event], date_parser: DateParser) -> list[str]:
    """Return the ids of `events` in ascending order of their cells. Ties keep their order.

    Raises:
        WordkinError: If the cells cannot be compared, or their order depends on whether the day or the month is first.
    """
    keys: list[Any] = [_parse_sort_keys(event.order_cell, date_parser) for event in events]
    try:
        order = sorted(range(len(events)), key=lambda index: keys[index][0])
    except TypeError:
        raise WordkinError(
            f"The column of {format_option('order_by')} has both numbers and dates. Format it in one way."
        ) from None
    ambiguous_index = next((index for index, candidates in enumerate(keys) if len(candidates) > 1), None)
    if ambiguous_index is not None and order != sorted(range(len(events)), key=lambda index: keys[index][-1]):
        raise make_day_order_error(events[ambiguous_index].order_cell)
    return [events[index].id for index in order]


def group_events(parts: Iterable[Document | LineChunk], config: CorpusConfig) -> Iterator[Document]:
    """Yield one document for each group of events, in memory that does not grow with the length of the log.

    Args:
        parts: A document for each event, whose cells are `GROUP_KEY` and `ORDER_KEY`.
        config: The options for reading.
    """
    date_parser = DateParser()
    file_index = TokenIndex[str]()

    def iter_rows() -> Iterator[tuple[str, str, str, int, int]]:
        for part in parts:
            if isinstance(part, LineChunk) or not part.cells:
                raise make_no_columns_error(part.file)
            order_cell = part.cells[ORDER_KEY]
            date_parser.update_day_order(order_cell)
            for event_id in part.text:
                yield part.cells[GROUP_KEY], order_cell, event_id, part.number, file_index.add(part.file)

    with (
        translate_errors(
            (sqlite3.OperationalError,), "Cannot sort the events", "Set TMPDIR to a directory with more free space."
        ),
        # An empty name opens a temporary file, which is deleted even if the process is killed.
        closing(sqlite3.connect("", check_same_thread=False)) as database,
    ):
        database.execute(_CREATE_TABLE)
        database.executemany(_INSERT_EVENT, iter_rows())
        for group_key, group in itertools.groupby(database.execute(_SELECT_EVENTS), operator.itemgetter(0)):
            rows = list(itertools.islice(group, MAX_SEQUENCE_EVENTS + 1))
            cells = dict(zip(config.group_by, decode_group_key(group_key, len(config.group_by)), strict=True))
            if len(rows) > MAX_SEQUENCE_EVENTS:
                raise WordkinError(
                    f"The group {format_value(cells)} has over {MAX_SEQUENCE_EVENTS:,} events, which is the limit. "
                    f"Exclude it with {format_option('where')}, or add a column to {format_option('group_by')}."
                )
            events = [Event(order_cell, event_id) for _, order_cell, event_id, _, _ in rows]
            ids = sort_event_ids(events, date_parser) if config.order_by else [event.id for event in events]
            *_, record_number, first_file_index = rows[0]
            yield Document(ids, file_index.tokens[first_file_index], record_number, cells)


def encode_group_key(cells: Sequence[str]) -> str:
    return cells[0] if len(cells) == 1 else json.dumps(cells)


def decode_group_key(key: str, column_count: int) -> list[str]:
    return [key] if column_count == 1 else json.loads(key)

"""Selecting one text column for all sheets of a workbook, or all tables of a database."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from wordkin.common.errors import WordkinError, format_list, format_option
from wordkin.corpus.readers.columns import (
    MissingColumnError,
    TableSchema,
    is_common_text_name,
    normalize_column_name,
    select_text_column_name,
)
from wordkin.corpus.readers.records import Record, SourceLocation, Table, sample_records
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.readers.tables import SEQUENCE_COLUMN


class Sheet(NamedTuple):
    location: SourceLocation
    records: Iterator[Record]
    schema: TableSchema


def sample_sheets(sheet_records: Iterable[tuple[SourceLocation, Iterator[Record]]]) -> list[Sheet]:
    """Return each sheet that has records, with the columns in its sample."""
    sheets = []
    for location, all_records in sheet_records:
        sample, records = sample_records(all_records)
        if sample:
            sheets.append(Sheet(location, records, TableSchema(sample, location.name)))
    return sheets


def select_sheet_tables(
    sheets: Sequence[Sheet], name: str, statistics: ReadStatistics, fields: tuple[str, ...]
) -> Iterator[Table]:
    """Yield a table for each sheet. If any sheet has the text column, sheets of notes or totals may lack it."""
    ids = statistics.config.ids
    if not fields:
        fields = _infer_list_fields(sheets, name) if ids else _infer_text_fields(sheets, name)
    is_optional = has_text_columns(sheets, fields, ids)
    for sheet in sheets:
        yield Table(sheet.location, sheet.records, schema_key=sheet.location, is_optional=is_optional, fields=fields)


def _make_column_conflict_error(name: str, column_kind: str, column_names: Iterable[str]) -> WordkinError:
    return WordkinError(
        f"The tables in {name} have different {column_kind} columns: {format_list(sorted(column_names))}. "
        f"Select one with {format_option('field')}."
    )


def _infer_list_fields(sheets: Sequence[Sheet], name: str) -> tuple[str, ...]:
    """Return the name of the column of id lists, if any. It keeps a sheet of totals from being read as sequences."""
    column_names = {column.name for sheet in sheets for column in sheet.schema.columns if column.has_lists}
    column_names.discard(SEQUENCE_COLUMN)
    if len(column_names) > 1:
        raise _make_column_conflict_error(name, "list", column_names)
    return tuple(column_names)


def _infer_text_fields(sheets: Sequence[Sheet], name: str) -> tuple[str, ...]:
    """Return the name of the text column, if any, inferred as if all sheets were one table."""
    first_spellings: dict[str, str] = {}  # by normalized name
    prose_lengths: Counter[str] = Counter()
    preferred_names: set[str] = set()  # each sheet's largest candidate, if it has a common text name
    for sheet in sheets:
        candidates = sheet.schema.find_text_candidates()
        for column in candidates:
            spelling = first_spellings.setdefault(normalize_column_name(column.name), column.name)
            prose_lengths[spelling] += column.prose_length
        largest = max(candidates, key=lambda column: column.prose_length, default=None)
        if largest and is_common_text_name(largest.name):
            preferred_names.add(first_spellings[normalize_column_name(largest.name)])
    if len(preferred_names) > 1:
        raise _make_column_conflict_error(name, "text", preferred_names)
    return (select_text_column_name(prose_lengths, name),) if prose_lengths else ()


def has_text_columns(sheets: Iterable[Sheet], fields: tuple[str, ...], ids: bool) -> bool:
    """Return whether any sheet has the `fields` or, without them, a candidate for the text or the ids."""
    for sheet in sheets:
        with suppress(MissingColumnError):
            if sheet.schema.select_columns(fields, ids) if fields or ids else sheet.schema.find_text_candidates():
                return True
    return False

"""Converting the rows of a delimited file or a sheet into records with named columns."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.cells import cell_to_text, is_list_literal, is_numeric
from wordkin.corpus.readers.delimited import Dialect
from wordkin.corpus.readers.headers import (
    TextRow,
    detect_layout,
    find_sequence_header,
    is_single_column,
    is_split_text_column,
)
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, MalformedRecord, Record, Row, SourceLocation
from wordkin.corpus.readers.statistics import ReadStatistics

SEQUENCE_COLUMN = "ids"  # the only column of a table in which each row is a sequence of ids
_LAYOUT_SAMPLE_SIZE = 60  # rows that are searched for the header


def rows_to_records(
    rows: Iterable[Row], location: SourceLocation, statistics: ReadStatistics, dialect: Dialect | None = None
) -> Iterator[Record]:
    """Yield a record for each row that is not blank, a title or a header.

    Without a header, the columns are named "1", "2", "3" and so on.

    Args:
        rows: All rows of the table.
        location: The file or sheet that holds the table.
        statistics: The configuration and the counters of this pass over the source.
        dialect: The dialect by which the lines were split, or None for a sheet.
    """
    sample, all_rows = _sample_rows(filter(_has_content, rows), _LAYOUT_SAMPLE_SIZE)
    if _has_sequence_rows(sample.values(), statistics.config):
        yield from _iter_sequence_records(all_rows, location, statistics)
        return
    if dialect and sample and is_split_text_column(list(sample.values()), dialect.may_be_punctuation):
        joined_rows = (_join_cells(row, dialect.delimiter) for row in all_rows)
        sample, all_rows = _sample_rows(joined_rows, _LAYOUT_SAMPLE_SIZE)
    yield from _iter_named_records(sample, all_rows, location, statistics)


def _has_content(row: Row) -> bool:
    return isinstance(row.cells, MalformedRecord) or any(cell_to_text(cell).strip() for cell in row.cells)


def _sample_rows(rows: Iterator[Row], row_count: int) -> tuple[dict[int, list[str]], Iterator[Row]]:
    """Return the first well-formed rows as text by line number, and an iterator over all rows from the start."""
    first_rows = list(itertools.islice(rows, row_count))
    sample = {
        line_number: [cell_to_text(cell) for cell in cells]
        for line_number, cells in first_rows
        if not isinstance(cells, MalformedRecord)
    }
    return sample, itertools.chain(first_rows, rows)


def _strip_cells(cells: Iterable[Any]) -> list[str]:
    return [cell_to_text(cell).strip() for cell in cells]


def _join_cells(row: Row, delimiter: str) -> Row:
    if isinstance(row.cells, MalformedRecord):
        return row
    return Row(row.line_number, [f"{delimiter} ".join(row.cells)])


def _make_column_names(header: TextRow) -> list[str]:
    """Return unique names: an unnamed column is named by its number, and a duplicate name gets it appended."""
    names: dict[str, None] = {}  # an ordered set
    for number, cell in enumerate(header, 1):
        name = cell or str(number)
        if name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _is_continuation_line(cells: Sequence[Any]) -> bool:
    """Return whether a short row continues a cell with an unquoted line break, rather than omitting empty cells."""
    if len(cells) != 1:
        return False
    text = cell_to_text(cells[0])
    return not is_numeric(text) and not text.startswith("#")


def _iter_named_records(
    sample: dict[int, list[str]], rows: Iterable[Row], location: SourceLocation, statistics: ReadStatistics
) -> Iterator[Record]:
    column_names: list[str] = []
    header_rows: list[list[str]] = []
    preamble_lines: list[int] = []  # the line numbers of titles and headers
    if sample:
        stripped_rows = [_strip_cells(row) for row in sample.values()]
        layout = detect_layout(stripped_rows, statistics.config.field)
        first_full_row = stripped_rows[layout.first_full_index]
        preamble_lines = list(sample)[: layout.first_record_index]
        if layout.has_header:
            column_names = _make_column_names(first_full_row)
            header_rows = [sample[line_number] for line_number in preamble_lines[layout.first_full_index :]]
            statistics.skipped_header_count += len(preamble_lines) - 1
        else:
            column_names = _make_column_names([""] * len(first_full_row))
            statistics.skipped_header_count += len(preamble_lines)

    column_count = len(column_names)
    skipped_lines = set(preamble_lines)
    for line_number, cells in rows:
        if line_number in skipped_lines:
            continue
        if isinstance(cells, MalformedRecord):
            yield Record(location, line_number, cells)
        elif cells in header_rows:  # the header recurs in concatenated files
            statistics.skipped_header_count += 1
        elif any(cells[column_count:]) or (len(cells) < column_count and _is_continuation_line(cells)):
            cause = f"it has {len(cells)} cells but the table has {column_count} columns; check its quoting"
            yield Record(location, line_number, MalformedRecord(cause))
        else:
            yield Record(location, line_number, dict(zip(column_names, cells, strict=False)))


def _has_sequence_rows(rows: Iterable[TextRow], config: CorpusConfig) -> bool:
    """Return whether each row is a sequence of ids, as opposed to a record with a column of sequences."""
    if not config.ids or config.field or config.where:
        return False
    return not any(is_list_literal(cell) for row in rows for cell in row)


def _iter_sequence_records(
    rows: Iterator[Row], location: SourceLocation, statistics: ReadStatistics
) -> Iterator[Record]:
    """Yield each row, of any length, as a record whose only column is `SEQUENCE_COLUMN`."""
    raw_sample, all_rows = _sample_rows(rows, SCHEMA_SAMPLE_SIZE)
    sample = {line_number: _strip_cells(row) for line_number, row in raw_sample.items()}
    header_line = find_sequence_header(sample, location, statistics.config)
    has_unnamed_index = header_line is not None and not sample[header_line][0]  # as written by pandas and R
    first_id_column = 1 if has_unnamed_index else 0
    has_single_column = is_single_column(sample.values())
    for line_number, cells in all_rows:
        if isinstance(cells, MalformedRecord):
            yield Record(location, line_number, cells)
        elif header_line is not None and line_number <= header_line:
            statistics.skipped_header_count += 1
        elif has_single_column and len(cells) == 1:  # the cell is a line of ids, which is split later
            yield Record(location, line_number, {SEQUENCE_COLUMN: cell_to_text(cells[0]).strip()})
        else:
            yield Record(location, line_number, {SEQUENCE_COLUMN: _strip_cells(cells)[first_id_column:]})
